//! What a driver needs to know of a rule without running it: at which ops it may match, and how far it looks.

use smallvec::SmallVec;

use crate::Word;
use crate::pattern::{AttrKey, ConstId, OpPat, Part, Pat, Rule, Var};

/// The way from the root op to a value: an operand index for each op on the way. Empty for the root's first result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(Word);

impl Path {
    /// The root op.
    pub const ROOT: Path = Path(0);

    /// The way on to that operand, unless it is too long to store.
    pub const fn operand(self, index: u32) -> Option<Path> {
        let depth = self.0.bit_width().div_ceil(8);
        if depth < 4 && index < 255 {
            Some(Path(self.0 | (index + 1) << (8 * depth)))
        } else {
            None
        }
    }

    /// The operand indices, from the root down.
    pub fn steps(self) -> impl Iterator<Item = usize> {
        self.0.to_le_bytes().into_iter().map_while(|byte| usize::from(byte).checked_sub(1))
    }
}

/// Something to ask about the value at a path, with a word for an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Question {
    /// The kind of its op.
    Kind,
    /// One if it is a constant. Linking turns this into a `Kind` for each constant op.
    IsConstant,
    /// Of the root only: the [`traits`] of its first two operands. The key's are among those of the op.
    Traits,
    /// Its type.
    Type,
    /// A declared field of its op.
    Field(Word),
    /// The attribute of its op with the name that is that constant.
    Attribute(Word),
    /// The low word of its value, read as signed, if it is an integer constant.
    Integer,
}

/// What most peepholes need of an op's first two operands, and most ops lack. A driver finds them with no branch.
pub mod traits {
    use crate::Word;

    /// They are one value.
    pub const SAME: Word = 1;
    /// One is among the first two operands of the other.
    pub const NESTED: Word = 2;
    /// One is a constant that may be -1, 0 or 1.
    pub const UNIT: Word = 4;
    /// How many combinations there are.
    pub const COUNT: Word = 8;
}

/// A question about the value at a path.
pub type Probe = (Path, Question);

/// A probe and the answer that it must give.
///
/// Until linking, the answer to `Kind`, `Type`, `Field` and `Attribute` is the id of a constant.
pub type Key = (Probe, Word);

/// Keys that all hold of one way in which a rule matches.
pub type Variant = SmallVec<Key, 4>;

/// How many ways to match one pattern are told apart. Past that, fewer keys are used.
const MAX_VARIANTS: usize = 16;

/// What a driver needs to know of a rule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Where its back end starts it.
    pub entry: Word,
    /// The highest wins.
    pub benefit: i32,
    /// How far below the root the deepest op lies whose operands it reads.
    pub reach: u32,
    /// Whether it matches depends on how many uses a value has.
    pub counts_uses: bool,
    /// Whether it matches may depend on any of the IR.
    pub looks_around: bool,
    /// It can only match where one of these holds.
    pub variants: SmallVec<Variant, 1>,
}

impl Summary {
    /// Summarises a rule.
    pub fn new(rule: &Rule, entry: Word) -> Summary {
        let counts_uses = |pat: &Pat| matches!(pat, Pat::OneUser | Pat::Unused);
        Summary {
            entry,
            benefit: rule.benefit,
            reach: rule.roots.first().map_or(0, depth).saturating_sub(1),
            counts_uses: rule.roots.iter().any(|root| root.contains(&counts_uses)),
            looks_around: rule.looks_around || rule.roots.len() > 1,
            variants: rule
                .roots
                .first()
                .map_or_else(Vec::new, |root| variants(root, Path::ROOT))
                .into(),
        }
    }

    /// Appends it to `bytes`, for a macro to emit.
    pub fn encode(&self, bytes: &mut Vec<u8>) {
        let mut put =
            |words: &[Word]| bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        let flags = Word::from(self.counts_uses) | Word::from(self.looks_around) << 1;
        put(&[
            self.entry,
            self.benefit.cast_unsigned(),
            self.reach << 2 | flags,
            self.variants.len() as Word,
        ]);
        for variant in &self.variants {
            put(&[variant.len() as Word]);
            for &((path, question), answer) in variant {
                let question = match question {
                    Question::Kind => 0,
                    Question::IsConstant => 1,
                    Question::Traits => 2,
                    Question::Type => 3,
                    Question::Integer => 4,
                    Question::Field(index) => index << 3 | 5,
                    Question::Attribute(name) => name << 3 | 6,
                };
                put(&[path.0, question, answer]);
            }
        }
    }

    /// Reads all that `encode` wrote.
    pub fn decode(bytes: &[u8]) -> impl Iterator<Item = Summary> {
        let mut words = bytes.as_chunks().0.iter().copied().map(Word::from_le_bytes);
        std::iter::from_fn(move || {
            let (entry, benefit, packed) =
                (words.next()?, words.next()?.cast_signed(), words.next()?);
            let mut variants = SmallVec::new();
            for _ in 0..words.next()? {
                let mut variant = Variant::new();
                for _ in 0..words.next()? {
                    let (path, question) = (Path(words.next()?), words.next()?);
                    let question = match question & 7 {
                        0 => Question::Kind,
                        1 => Question::IsConstant,
                        2 => Question::Traits,
                        3 => Question::Type,
                        4 => Question::Integer,
                        5 => Question::Field(question >> 3),
                        _ => Question::Attribute(question >> 3),
                    };
                    variant.push(((path, question), words.next()?));
                }
                variants.push(variant);
            }
            let (counts_uses, looks_around) = (packed & 1 != 0, packed & 2 != 0);
            Some(Summary {
                entry,
                benefit,
                reach: packed >> 2,
                counts_uses,
                looks_around,
                variants,
            })
        })
    }
}

fn depth(pat: &Pat) -> u32 {
    let mut below = 0;
    pat.for_each_child(|child| below = below.max(depth(child)));
    u32::from(matches!(pat, Pat::Op(_))) + below
}

fn anything() -> Vec<Variant> {
    vec![Variant::new()]
}

fn only(probe: Probe, answer: Word) -> Vec<Variant> {
    vec![[(probe, answer)][..].into()]
}

/// The ways in which both hold, or just those of `left` if that would be too many.
fn both(left: Vec<Variant>, right: &[Variant]) -> Vec<Variant> {
    if right.len() > 1 && left.len() > 1 && left.len() * right.len() > MAX_VARIANTS {
        return left;
    }
    left.iter()
        .flat_map(|a| right.iter().map(move |b| a.iter().chain(b).copied().collect()))
        .collect()
}

/// The ways in which `pat` matches the value at `path`, or its op.
fn variants(pat: &Pat, path: Path) -> Vec<Variant> {
    match pat {
        Pat::All(parts) => {
            parts.iter().fold(anything(), |all, part| both(all, &variants(part, path)))
        }
        Pat::Or(options) => options.iter().flat_map(|option| variants(option, path)).collect(),
        Pat::Present(inner) | Pat::ResultOf(_, inner) => variants(inner, path),
        Pat::Results(Part::Sole | Part::At(0), inner) if path == Path::ROOT => {
            variants(inner, path)
        }
        Pat::Typed(inner) => {
            equal_to(inner).map_or_else(anything, |ty| only((path, Question::Type), ty.0))
        }
        Pat::Constant(inner) => {
            let values = match **inner {
                Pat::Int(Some(value)) => signed_readings(value)
                    .flat_map(|low| only((path, Question::Integer), low))
                    .collect(),
                _ => anything(),
            };
            both(only((path, Question::IsConstant), 1), &values)
        }
        Pat::Op(op) => op_variants(op, path),
        _ => anything(),
    }
}

/// A literal matches a constant that has its value, or the one negative number with the same bits.
fn signed_readings(value: i128) -> impl Iterator<Item = Word> {
    let negative = (value > 0).then(|| (value << value.leading_zeros()) >> value.leading_zeros());
    [
        Some(value as Word),
        negative.map(|negative| negative as Word).filter(|low| *low != value as Word),
    ]
    .into_iter()
    .flatten()
}

fn equal_to(pat: &Pat) -> Option<ConstId> {
    pat.conjuncts().iter().find_map(|pat| match pat {
        Pat::Equals(constant) => Some(*constant),
        Pat::Present(inner) => equal_to(inner),
        _ => None,
    })
}

fn op_variants(op: &OpPat, path: Path) -> Vec<Variant> {
    let mut own = Variant::new();
    own.extend(op.name.map(|name| ((path, Question::Kind), name.0)));
    for (key, pat) in &op.attributes {
        let question = match key {
            AttrKey::Field(index) => Question::Field(*index),
            AttrKey::Named(name) => Question::Attribute(name.0),
        };
        own.extend(equal_to(pat).map(|attr| ((path, question), attr.0)));
    }
    let traits = if path == Path::ROOT { traits_of(op) } else { 0 };
    own.extend((traits != 0).then_some(((path, Question::Traits), traits)));

    let at = |part: Part, pat: &Pat| match part {
        Part::At(index) => path.operand(index).map_or_else(anything, |path| variants(pat, path)),
        _ => anything(),
    };
    let mut all = vec![own];
    let mut operands = op.operands.iter().enumerate();
    while let Some((index, (part, pat))) = operands.next() {
        let ways = match op.either.contains(&index).then(|| operands.next()).flatten() {
            // Only the root's orders are told apart, or the variants would multiply with depth.
            Some(_) if path != Path::ROOT => continue,
            Some((_, (other_part, other))) => {
                let mut ways = both(at(*part, pat), &at(*other_part, other));
                ways.extend(both(at(*other_part, pat), &at(*part, other)));
                ways.dedup();
                ways
            }
            None => at(*part, pat),
        };
        all = both(all, &ways);
    }
    all
}

fn names(pat: &Pat) -> impl Iterator<Item = Var> {
    pat.conjuncts().iter().filter_map(|pat| if let Pat::Var(var) = pat { Some(*var) } else { None })
}

/// The patterns of an op's first two operands, in either order.
fn first_two(op: &OpPat) -> Option<[&Pat; 2]> {
    match op.operands.as_slice() {
        [(Part::At(0), first), (Part::At(1), second), ..] if !op.either.contains(&1) => {
            Some([first, second])
        }
        _ => None,
    }
}

fn traits_of(op: &OpPat) -> Word {
    let Some([first, second]) = first_two(op) else { return 0 };
    let are_same = |a: &Pat, b: &Pat| names(a).any(|name| names(b).any(|other| other == name));
    let uses = |user: &Pat, used: &Pat| {
        let definers = user.conjuncts().iter().flat_map(|pat| match pat {
            Pat::ResultOf(Part::Sole, op) => op.conjuncts(),
            _ => &[],
        });
        let mut operands = definers
            .filter_map(|pat| if let Pat::Op(op) = pat { first_two(op) } else { None })
            .flatten();
        operands.any(|operand| are_same(operand, used))
    };
    let is_unit =
        |pat: &Pat| matches!(pat, Pat::Constant(attr) if matches!(**attr, Pat::Int(Some(-1..=1))));
    let has_unit = [first, second].into_iter().flat_map(Pat::conjuncts).any(is_unit);
    (Word::from(are_same(first, second)) * traits::SAME)
        | (Word::from(uses(first, second) || uses(second, first)) * traits::NESTED)
        | (Word::from(has_unit) * traits::UNIT)
}
