//! The numbers, strings and types that a rule mentions, which are where it is likeliest to go wrong.

use drr::inspect::TrialRule;
use drr::{Context, FloatKind, Int, TypeId};
use drr_compiler::pattern::{Constant, Pat};

/// A rule with Rust code, which may ask for any width, is tried at each up to this.
const SWEPT_WIDTHS: u32 = 65;
/// Lists and variadic groups of up to this many are always tried,
pub const USUAL_LENGTH: usize = 3;
/// and of up to this many if the rule suggests it.
const MOST_LENGTH: usize = 17;

#[derive(Default)]
pub struct Hints {
    pub ints: Vec<i128>,
    pub floats: Vec<f64>,
    pub strings: Vec<String>,
    pub types: Vec<TypeId>,
    /// Integer widths, beyond those of `types`.
    pub widths: Vec<u32>,
    /// Lengths above [`USUAL_LENGTH`].
    pub lengths: Vec<usize>,
    /// The rule has code of which the pattern tells nothing.
    pub has_code: bool,
}

impl Hints {
    pub fn of(cx: &Context, rule: TrialRule<'_>) -> Hints {
        let has_code = rule.written.is_none_or(|(_, written)| !written.natives.is_empty());
        let mut hints = Hints { has_code, ..Hints::default() };
        if let Some((source, written)) = rule.written {
            let mut pending: Vec<&Pat> = written.rule.roots.iter().collect();
            while let Some(pat) = pending.pop() {
                pending.extend(pat.children());
                match pat {
                    Pat::Int(Some(value)) => hints.add_int(*value),
                    Pat::Float(Some(value)) => hints.floats.push(*value),
                    Pat::Satisfies(id)
                        if let Constant::Constraint(text) = &source.constants[id.0 as usize] =>
                    {
                        hints.types.extend(types_named(cx, text));
                    }
                    _ => {}
                }
            }
            written.natives.iter().for_each(|(_, code)| hints.read(cx, code));
        }
        hints.widths.extend((1..=SWEPT_WIDTHS).filter(|_| has_code));
        hints.widths.retain(|width| (1..=Int::MAX_WIDTH).contains(width));
        hints.widths.sort_unstable();
        hints.widths.dedup();
        hints.lengths.retain(|length| (USUAL_LENGTH + 1..=MOST_LENGTH).contains(length));
        hints.lengths.sort_unstable();
        hints.lengths.dedup();
        hints
    }

    fn read(&mut self, cx: &Context, code: &str) {
        self.strings.extend(code.split('"').skip(1).step_by(2).map(str::to_owned));
        for word in words(code) {
            if let Some(value) = integer(word) {
                self.add_int(value);
                let length = u8::try_from(value).ok().filter(|_| code.contains("len"));
                self.lengths
                    .extend(length.map(usize::from).into_iter().flat_map(|it| [it, it + 1]));
                let shift = u32::try_from(value).ok();
                self.ints.extend(
                    shift.filter(|_| code.contains("<<")).and_then(|it| 1_i128.checked_shl(it)),
                );
                let width = shift
                    .filter(|width| code.contains("width") && (1..=Int::MAX_WIDTH).contains(width));
                self.types.extend(width.and_then(|width| cx.int_type(width)).map(TypeId::from));
            } else {
                self.floats.extend(float(word));
                self.types.extend(type_named(cx, word));
            }
        }
    }

    /// An integer reads as negative at the least width that holds it, and shifts all out at its own.
    fn add_int(&mut self, value: i128) {
        let digits = value.unsigned_abs().bit_width();
        self.ints.push(value);
        self.floats.push(value as f64);
        self.widths.extend([digits, digits + 1]);
        self.widths.extend(
            u8::try_from(value).into_iter().flat_map(|it| [0, 1].map(|more| u32::from(it) + more)),
        );
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_' && c != '.';
    text.split(is_separator).flat_map(|word| word.split(".."))
}

/// The scalar types that a constraint names.
pub fn types_named(cx: &Context, text: &str) -> impl Iterator<Item = TypeId> {
    words(text).filter_map(|word| type_named(cx, word))
}

/// The scalar type of that name, in text or as a Rust constant.
fn type_named(cx: &Context, word: &str) -> Option<TypeId> {
    let mut floats = FloatKind::ALL.into_iter().map(TypeId::float);
    let other = || cx.parse_type(&word.to_lowercase()).ok().filter(|ty| ty.is_integer());
    let float = floats.find(|ty| cx.ty(*ty).to_string().eq_ignore_ascii_case(word));
    float.or_else(|| other().map(TypeId::from))
}

/// The value of a Rust integer literal.
fn integer(word: &str) -> Option<i128> {
    let digits = word.split(['i', 'u']).next()?.replace('_', "");
    let radixes = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)];
    let (digits, radix) =
        radixes.iter().find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, *radix)))?;
    u128::from_str_radix(digits, radix).ok().map(u128::cast_signed)
}

/// The value of a Rust float literal.
fn float(word: &str) -> Option<f64> {
    word.split('f').next()?.replace('_', "").parse().ok().filter(|value: &f64| value.is_finite())
}
