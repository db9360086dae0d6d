//! The read-only views of a value and of one of its uses.

use super::{Arena, Block, Flags, Ix, Module, Op, Region, UseIx, ValueId, kinds};
use crate::{Attribute, Context, Type};

/// The result of an op or the argument of a block, to read.
///
/// It borrows its module. To name a value across edits, or as the key of a map, take its [`id`](Self::id).
///
/// ```
/// let module = drr::Module::parse(&drr::Context::new(), r#"
///     %0 = "my.input"() : () -> i32
///     %1 = "my.scale"(%0) {factor = 3} : (i32) -> i32"#)?;
/// let input = module.body().unwrap().first().unwrap().result(0).unwrap();
/// assert!(input.ty().is_integer() && input.has_one_use());
/// assert_eq!(input.users().next().unwrap().name(), "my.scale");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(crate) module: &'a Module,
    pub(crate) arena: &'a Arena,
    pub(crate) ix: Ix,
}

impl<'a> Value<'a> {
    /// A handle that outlives this view.
    #[inline]
    pub fn id(self) -> ValueId {
        ValueId(self.arena.handle(self.ix))
    }

    /// The context of its type.
    pub fn context(self) -> &'a Context {
        &self.module.cx
    }

    /// Its type.
    #[inline]
    pub fn ty(self) -> Type<'a> {
        self.module.cx.ty(self.arena[self.ix].ty)
    }

    /// The op whose result it is, unless it is a block argument.
    #[inline]
    pub fn defining_op(self) -> Option<Op<'a>> {
        self.arena.defining_op(self.ix).some().map(|ix| Op {
            module: self.module,
            arena: self.arena,
            ix,
        })
    }

    /// Whether it is a block argument.
    pub fn is_argument(self) -> bool {
        self.arena[self.ix].kind == kinds::ARGUMENT
    }

    /// The block that owns it as an argument, or else holds its defining op.
    pub fn block(self) -> Block<'a> {
        Block { module: self.module, arena: self.arena, ix: self.arena.defining_block(self.ix) }
    }

    /// The region of that block.
    pub fn parent_region(self) -> Region<'a> {
        self.block().region()
    }

    /// Its position among its op's results or its block's arguments.
    pub fn index(self) -> usize {
        let node = &self.arena[self.ix];
        if node.flags.has(Flags::RESULT) { 0 } else { node.position() }
    }

    /// Where it, or its defining op, came from.
    pub fn location(self) -> Attribute<'a> {
        self.arena.fusions.flatten(self.context(), self.arena.value_loc(self.ix))
    }

    /// The attribute that it stands for, if a `#[constant]` op defines it.
    #[inline]
    pub fn constant(self) -> Option<Attribute<'a>> {
        let cx = &self.module.cx;
        self.arena.constant(cx, self.ix).map(|id| cx.attr(id))
    }

    /// Its uses, in no particular order.
    pub fn uses(self) -> impl Iterator<Item = Use<'a>> + Clone {
        self.arena.uses(self.ix).map(move |at| Use { value: self, at })
    }

    /// The op of each use. An op that uses the value twice comes twice.
    pub fn users(self) -> impl Iterator<Item = Op<'a>> + Clone {
        self.uses().map(Use::op)
    }

    /// Whether anything uses it.
    #[inline]
    pub fn is_used(self) -> bool {
        self.arena[self.ix].is_used()
    }

    /// Whether exactly one operand uses it.
    #[inline]
    pub fn has_one_use(self) -> bool {
        self.arena.has_one_use(self.ix)
    }
}

impl Arena {
    #[inline]
    pub(crate) fn has_one_use(&self, value: Ix) -> bool {
        self[value].first_use().some().is_some_and(|at| self.next_use(at) == UseIx::NONE)
    }

    #[inline]
    pub(crate) fn defining_block(&self, value: Ix) -> Ix {
        self.defining_op(value).some().map_or(self[value].owner(), |op| self.cold(op).block)
    }

    #[inline]
    pub(crate) fn value_loc(&self, value: Ix) -> super::Loc {
        let node = &self[value];
        self.cold(if node.flags.has(Flags::LATER_RESULT) { node.owner() } else { value }).loc
    }
}

/// One operand of one op.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    value: Value<'a>,
    at: UseIx,
}

impl<'a> Use<'a> {
    /// The value that is used.
    pub fn value(self) -> Value<'a> {
        self.value
    }

    /// The op that uses it.
    pub fn op(self) -> Op<'a> {
        let Value { module, arena, .. } = self.value;
        Op { module, arena, ix: arena.user(self.at) }
    }

    /// Which of that op's operands it is.
    pub fn index(self) -> usize {
        self.value.arena.use_index(self.at)
    }
}
