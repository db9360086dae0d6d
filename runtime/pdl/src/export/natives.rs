//! The native functions that exported patterns call.

use rustc_hash::FxHashMap;

use drr_compiler::description::SourceRule;

/// A native function that exported patterns call, and that has to be registered wherever they run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NativeUse {
    /// Its name in the patterns. [`Natives::standard`](crate::Natives::standard) has those that start with `drr.`.
    pub name: String,
    /// It is called as a rewrite, and not as a constraint.
    pub is_rewrite: bool,
    /// The types of its arguments and results. A constraint with results has no use for its last argument.
    pub signature: String,
    /// If it stands for Rust code, what that calls each argument: a name, or `_`.
    pub arguments: Vec<String>,
    /// The Rust code that it stands for, or else what it does.
    pub meaning: String,
}

impl NativeUse {
    /// Whether it is a constraint with results. MLIR 22 miscompiles one that two patterns call with the same arguments,
    /// so each passes its own number last.
    pub(super) fn takes_number(&self) -> bool {
        !self.is_rewrite && !self.signature.ends_with("()")
    }
}

/// The place of a rule and all its Rust code. The same code may mean something else in another rule.
type Owner<'a> = (&'a str, u32, u32, &'a [(u32, String)]);

/// Gives functions that differ different names.
#[derive(Default)]
pub(super) struct Names<'a> {
    variants: FxHashMap<(NativeUse, Option<Owner<'a>>), usize>,
    counts: FxHashMap<String, usize>,
}

impl<'a> Names<'a> {
    /// `owner` is the rule whose Rust code the function stands for.
    pub(super) fn unique(&mut self, native: NativeUse, owner: Option<&'a SourceRule>) -> NativeUse {
        let owner = owner.map(|it| (it.file.as_str(), it.line, it.column, &it.natives[..]));
        let variant = *self.variants.entry((native.clone(), owner)).or_insert_with(|| {
            *self.counts.entry(native.name.clone()).and_modify(|count| *count += 1).or_insert(1)
        });
        match variant {
            1 => native,
            _ => NativeUse { name: format!("{}.v{variant}", native.name), ..native },
        }
    }
}
