//! Rules as a front end describes them: trees of patterns, and a flat list of what to build.

mod action;
mod marks;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use action::{Action, Build, Checks, Declared, Expr, Piece};
pub use marks::Mark;

use crate::Word;

/// What a word stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "most are what their names say")]
pub enum Sort {
    Op,
    Ops,
    Value,
    Values,
    Type,
    Types,
    Attr,
    Attrs,
    Block,
    Blocks,
    Region,
    Regions,
    Number,
    Numbers,
    Loc,
    Use,
    /// An op's name.
    Kind,
    /// A test on types.
    Constraint,
    /// In a signature: an op or a value.
    Entity,
    /// In a signature: any one sort.
    Any,
    /// In a signature: any one sort of list.
    List,
    /// In a signature: what that list holds.
    Item,
}

impl Sort {
    /// What a list of this sort holds, if it is one.
    pub fn item(self) -> Option<Sort> {
        match self {
            Sort::Ops => Some(Sort::Op),
            Sort::Attrs => Some(Sort::Attr),
            Sort::Values => Some(Sort::Value),
            Sort::Types => Some(Sort::Type),
            Sort::Blocks => Some(Sort::Block),
            Sort::Regions => Some(Sort::Region),
            Sort::Numbers => Some(Sort::Number),
            _ => None,
        }
    }
}

/// A name in one rule: an index into [`Rule::vars`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

/// An index into [`Constants`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstId(pub u32);

/// Something that is known before matching starts. Linking to a context turns it into a word.
///
/// The text of a type, attribute or constraint only identifies it: the front end knows how to make it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// That very word.
    Word(Word),
    /// The op of that name.
    Op(String),
    /// The op with which the dialect of that name builds constants.
    ConstantOp(String),
    /// A string attribute.
    String(String),
    /// An attribute.
    Attr(String),
    /// A type.
    Type(String),
    /// A test on types.
    Constraint(String),
}

impl Constant {
    /// How a message names it.
    pub fn text(&self) -> String {
        match self {
            Constant::Word(word) => word.to_string(),
            Constant::ConstantOp(dialect) => format!("the constant op of {dialect}"),
            Constant::Op(text)
            | Constant::String(text)
            | Constant::Attr(text)
            | Constant::Type(text)
            | Constant::Constraint(text) => text.clone(),
        }
    }
}

/// The constants of a set, each once.
#[derive(Clone, Debug, Default)]
pub struct Constants {
    list: Vec<Constant>,
    ids: FxHashMap<Constant, ConstId>,
}

impl Constants {
    /// The id of `constant`, which is added if it is new.
    pub fn add(&mut self, constant: Constant) -> ConstId {
        *self.ids.entry(constant).or_insert_with_key(|constant| {
            self.list.push(constant.clone());
            ConstId(self.list.len() as u32 - 1)
        })
    }

    /// All of them, by id.
    pub fn as_slice(&self) -> &[Constant] {
        &self.list
    }
}

/// A test on a subject, whose sort follows from where the pattern stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Pat {
    /// Anything.
    Any,
    /// Binds the subject or, if the name is bound already, is equal to it.
    Var(Var),
    /// All of these.
    All(Vec<Pat>),
    /// Any of these, tried in order.
    Or(Vec<Pat>),
    /// That type or attribute.
    Equals(ConstId),
    /// An optional thing that is not there.
    Absent,
    /// An optional thing that is there, and matches.
    Present(Box<Pat>),
    /// An op.
    Op(Box<OpPat>),
    /// An op whose results, or that part of them, match.
    Results(Part, Box<Pat>),
    /// An op that one op uses, and no other.
    OneUser,
    /// A value or list of values that is that part of the results of an op which matches.
    ResultOf(Part, Box<Pat>),
    /// A value that nothing uses.
    Unused,
    /// A value from a constant op whose attribute matches.
    Constant(Box<Pat>),
    /// A value or attribute whose type matches, or a list of values whose types do.
    Typed(Box<Pat>),
    /// A type that meets a constraint, or a list of such.
    Satisfies(ConstId),
    /// An integer attribute or splat: any, or of that value.
    Int(Option<i128>),
    /// A float attribute or splat: any, or of that value.
    Float(Option<f64>),
    /// A list.
    List(Box<ListPat>),
    /// Anything, if a native function agrees. It is asked once all else has matched.
    Where(NativeCall),
    /// That pattern, whose steps carry the mark. Only the planner accepts one: see [`Pat::unmark`].
    At(Mark, Box<Pat>),
}

impl Pat {
    /// All of `parts`, without needless nesting.
    pub fn all(parts: impl IntoIterator<Item = Pat>) -> Pat {
        let mut all = Vec::new();
        for part in parts {
            match part {
                Pat::Any => {}
                Pat::All(inner) => all.extend(inner),
                other => all.push(other),
            }
        }
        if all.len() > 1 { Pat::All(all) } else { all.pop().unwrap_or(Pat::Any) }
    }

    /// The patterns that must all hold of this one's subject.
    pub fn conjuncts(&self) -> &[Pat] {
        match self {
            Pat::Any => &[],
            Pat::All(parts) => parts,
            other => std::slice::from_ref(other),
        }
    }

    /// Visits the patterns directly inside this one.
    #[inline]
    pub fn for_each_child<'p>(&'p self, mut visit: impl FnMut(&'p Pat)) {
        match self {
            Pat::All(parts) | Pat::Or(parts) => parts.iter().for_each(visit),
            Pat::At(_, inner)
            | Pat::Present(inner)
            | Pat::Results(_, inner)
            | Pat::ResultOf(_, inner)
            | Pat::Constant(inner)
            | Pat::Typed(inner) => visit(inner),
            Pat::Op(op) => {
                let parts = op.operands.iter().chain(&op.regions).chain(&op.successors);
                parts.for_each(|(_, pat)| visit(pat));
                op.attributes.iter().for_each(|(_, pat)| visit(pat));
            }
            Pat::List(list) => {
                list.front.iter().chain(&list.rest).chain(&list.back).for_each(visit)
            }
            _ => {}
        }
    }

    /// The same patterns, as a list.
    pub fn children(&self) -> SmallVec<&Pat, 8> {
        let mut children = SmallVec::new();
        self.for_each_child(|child| children.push(child));
        children
    }

    /// Whether `test` holds of this pattern or of any inside it.
    pub fn contains(&self, test: &impl Fn(&Pat) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_child(|child| found = found || child.contains(test));
        found
    }

    /// How many ops a match has at least, constants included.
    pub fn op_count(&self) -> u32 {
        let counts = self.children().into_iter().map(Pat::op_count);
        match self {
            Pat::Or(_) => counts.min().unwrap_or(0),
            Pat::Op(_) | Pat::Constant(_) => 1 + counts.sum::<u32>(),
            _ => counts.sum(),
        }
    }
}

/// Some of an op's operands, results, regions or successors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The result of an op that is declared to have exactly one.
    Sole,
    /// The one at that position.
    At(u32),
    /// The one that has that many after it.
    FromEnd(u32),
    /// A list of all but that many at the front and at the back.
    Between(u32, u32),
    /// A declared group, as a list.
    Group(u32),
    /// The member of a declared group that has at most one; absent if it is empty.
    InGroup(u32),
    /// A group of any op that records their sizes. Of another op, all from that position on but that many at the back.
    Segment(u32, u32),
    /// The only member of such a group. Of another op, the one that has that many after it or, without that number,
    /// the one at that position if it is the last.
    InSegment(u32, Option<u32>),
}

impl Part {
    /// All of them, as a list.
    pub const ALL: Part = Part::Between(0, 0);

    /// Whether it stands for a list.
    pub fn is_list(self) -> bool {
        matches!(self, Part::Between(..) | Part::Group(_) | Part::Segment(..))
    }
}

/// How many operands or results an op must have, where its declaration does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Count {
    /// Any number.
    #[default]
    Any,
    /// That number.
    Exactly(u32),
    /// That number or more.
    AtLeast(u32),
}

/// How an op's attribute is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttrKey {
    /// The declared field at that position.
    Field(u32),
    /// The attribute whose name is that string constant.
    Named(ConstId),
}

/// A pattern for an op. The subject of an attribute's pattern may be absent.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "each field tests what it is named for")]
pub struct OpPat {
    /// Without one, any op matches.
    pub name: Option<ConstId>,
    pub operand_count: Count,
    pub result_count: Count,
    pub operands: Vec<(Part, Pat)>,
    /// Each index is of an entry in `operands` whose pattern may change places with the next one's.
    pub either: Vec<usize>,
    pub attributes: Vec<(AttrKey, Pat)>,
    pub regions: Vec<(Part, Pat)>,
    pub successors: Vec<(Part, Pat)>,
}

/// A pattern for a list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ListPat {
    /// The first items.
    pub front: Vec<Pat>,
    /// The list of those in between. Without it, there must be none.
    pub rest: Option<Pat>,
    /// The last items.
    pub back: Vec<Pat>,
    /// Each item's pattern may match anywhere in the list.
    pub any_order: bool,
}

/// A call to code that the front end supplies. It may fail, which declines the match.
#[derive(Clone, Debug, PartialEq)]
pub struct NativeCall {
    /// Which code, in the front end's numbering.
    pub function: u32,
    /// What it reads.
    pub arguments: Vec<Var>,
    /// What it gives. One that is bound already must come out equal.
    pub results: Vec<Var>,
}

/// One rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// For messages.
    pub name: String,
    /// The highest wins.
    pub benefit: i32,
    /// The sort of each [`Var`].
    pub vars: Vec<Sort>,
    /// Patterns for ops. Matching starts at the first, and finds the others through the values that they share.
    pub roots: Vec<Pat>,
    /// What it builds, replaces and erases, in order.
    pub actions: Vec<Action>,
    /// What its commit must check. `None` if it only replaces a root that has a sole result, with ops that are
    /// neither terminators nor symbols and have no regions.
    pub checks: Option<Checks>,
    /// Its native code sees ops or values, and so may depend on any of the IR.
    pub looks_around: bool,
}

impl Rule {
    /// A rule that matches nothing yet.
    pub fn new(name: String) -> Rule {
        let checks = Some(Checks::default());
        Rule {
            name,
            benefit: 0,
            vars: Vec::new(),
            roots: Vec::new(),
            actions: Vec::new(),
            checks,
            looks_around: false,
        }
    }

    /// A new name.
    pub fn var(&mut self, sort: Sort) -> Var {
        self.vars.push(sort);
        Var(self.vars.len() as u32 - 1)
    }

    /// What a name stands for.
    pub fn sort(&self, var: Var) -> Sort {
        self.vars[var.0 as usize]
    }

    /// Appends an action that computes `expr`, and returns its name.
    pub fn define(&mut self, sort: Sort, expr: Expr) -> Var {
        let var = self.var(sort);
        self.actions.push(Action::Let(var, expr));
        var
    }
}
