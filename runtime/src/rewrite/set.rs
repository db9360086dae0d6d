//! What a driver runs: sets of rules, from a macro or written by hand.

use drr_compiler::Word;
use drr_compiler::pattern::Checks;
use drr_compiler::summary::{Path, Question, Summary, Variant};

use super::{Linker, Machine, Origin, RewriteError, Rewriter, Tables};
use crate::OpId;
use crate::ir::Ix;

/// Rules for a driver to run: a struct from [`rules!`](crate::rules), a [`Rule`], or a tuple or `Vec` of sets.
///
/// The highest benefit wins across all of them, and then the earlier set.
pub trait RuleSet: Sync {
    /// Appends the parts of this set, in order.
    #[doc(hidden)]
    fn matchers<'a>(&'a self, into: &mut Vec<&'a dyn Matcher>);

    /// Appends where each part comes from. Only a program that calls this, or has a `dyn RuleSet`, holds descriptions.
    #[doc(hidden)]
    fn origins<'a>(&'a self, into: &mut Vec<Origin<'a>>) {
        into.push(Origin::Other(std::any::type_name::<Self>()));
    }
}

/// Rules that share a frame of constants and registers.
pub trait Matcher: Sync {
    /// Describes the rules, and fills the frame.
    ///
    /// # Errors
    /// If they cannot work in the linker's context.
    fn link(&self, linker: &mut Linker<'_>) -> Result<(), RewriteError>;

    /// For a macro's set, all that `link` depends on.
    fn static_tables(&self) -> Option<&'static Tables> {
        None
    }

    /// Tries the rule that starts at `entry`. False if it does not match; true if it committed or recorded an error.
    fn apply(&self, entry: Word, machine: &mut Machine<'_>, frame: &mut [Word], root: Word)
    -> bool;
}

/// A rule written in plain Rust. It is a [`RuleSet`], and so mixes with those of [`rules!`](crate::rules).
///
/// ```
/// use drr::{Context, Greedy, Module, OpId, Rewriter, Rule};
///
/// struct DropIdentity;
///
/// impl Rule for DropIdentity {
///     fn root(&self) -> Option<&str> {
///         Some("demo.identity")
///     }
///
///     fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()> {
///         let input = rw.op(op).ok()?.operand(0)?.id();
///         rw.replace_op(op, [input]);
///         Some(())
///     }
/// }
///
/// let text = r#"
///     %0 = "demo.source"() : () -> i32
///     %1 = "demo.identity"(%0) : (i32) -> i32
///     "demo.sink"(%1) : (i32) -> ()"#;
/// let mut module = Module::parse(&Context::new(), text)?;
/// assert_eq!(Greedy::new(DropIdentity).run(&mut module)?.rewrites(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Rule: Sync {
    /// Its name in reports and errors. By default, that of its type.
    fn name(&self) -> &str {
        std::any::type_name::<Self>()
    }

    /// The name of the op at which it starts, or `None` for any op.
    fn root(&self) -> Option<&str>;

    /// The highest wins. A macro's rule has one for each op that it matches.
    fn benefit(&self) -> i32 {
        1
    }

    /// Rewrites at `op`. If it returns `None`, or changes nothing, all that it did is undone and it did not match.
    fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()>;
}

impl<R: Rule> Matcher for R {
    fn link(&self, linker: &mut Linker<'_>) -> Result<(), RewriteError> {
        let mut keys = Variant::new();
        if let Some(root) = self.root() {
            linker.op_named(root);
            keys.push(((Path::ROOT, Question::Kind), 0));
        }
        let variants = [keys].into();
        linker.rule(
            self.name(),
            Summary { benefit: self.benefit(), looks_around: true, variants, ..Summary::default() },
        );
        Ok(())
    }

    fn apply(&self, _: Word, machine: &mut Machine<'_>, _: &mut [Word], root: Word) -> bool {
        let op = machine.op_at(Ix(root)).id();
        let checks = Checks::VERIFY.and(Checks::TYPES).and(Checks::DOMINANCE).and(Checks::STRICT);
        (self.rewrite(op, &mut machine.rewriter()).is_some() && machine.commit(checks.0))
            || !machine.roll_back()
    }
}

impl<R: Rule> RuleSet for R {
    fn matchers<'a>(&'a self, into: &mut Vec<&'a dyn Matcher>) {
        into.push(self);
    }

    fn origins<'a>(&'a self, into: &mut Vec<Origin<'a>>) {
        into.push(Origin::Other(self.name()));
    }
}

impl<S: RuleSet> RuleSet for Vec<S> {
    fn matchers<'a>(&'a self, into: &mut Vec<&'a dyn Matcher>) {
        self.iter().for_each(|set| set.matchers(into));
    }

    fn origins<'a>(&'a self, into: &mut Vec<Origin<'a>>) {
        self.iter().for_each(|set| set.origins(into));
    }
}

impl<S: RuleSet> RuleSet for Option<S> {
    fn matchers<'a>(&'a self, into: &mut Vec<&'a dyn Matcher>) {
        self.iter().for_each(|set| set.matchers(into));
    }

    fn origins<'a>(&'a self, into: &mut Vec<Origin<'a>>) {
        self.iter().for_each(|set| set.origins(into));
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl RuleSet for $pointer {
            fn matchers<'a>(&'a self, into: &mut Vec<&'a dyn Matcher>) {
                (**self).matchers(into);
            }

            fn origins<'a>(&'a self, into: &mut Vec<Origin<'a>>) {
                (**self).origins(into);
            }
        }
    )*};
}

pointers!(&(dyn RuleSet + '_), Box<dyn RuleSet + '_>);

macro_rules! tuples {
    () => {
        impl RuleSet for () {
            fn matchers<'a>(&'a self, _: &mut Vec<&'a dyn Matcher>) {}

            fn origins<'a>(&'a self, _: &mut Vec<Origin<'a>>) {}
        }
    };
    ($first:ident $($rest:ident)*) => {
        impl<$first: RuleSet, $($rest: RuleSet),*> RuleSet for ($first, $($rest,)*) {
            #[allow(non_snake_case, reason = "each set is named after its type")]
            fn matchers<'a>(&'a self, into: &mut Vec<&'a dyn Matcher>) {
                let ($first, $($rest,)*) = self;
                $first.matchers(into);
                $($rest.matchers(into);)*
            }

            #[allow(non_snake_case, reason = "each set is named after its type")]
            fn origins<'a>(&'a self, into: &mut Vec<Origin<'a>>) {
                let ($first, $($rest,)*) = self;
                $first.origins(into);
                $($rest.origins(into);)*
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
