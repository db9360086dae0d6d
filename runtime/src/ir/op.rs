//! The read-only view of an op.

use super::{Arena, Block, Flags, Ix, Module, OpId, Region, RegionRef, Value};
use crate::def::{OpDef, OpKind};
use crate::{Attribute, Context};

/// An op, to read.
///
/// It borrows its module. To name an op across edits, or as the key of a map, take its [`id`](Self::id).
///
/// ```
/// let module = drr::Module::parse(&drr::Context::new(), r#"
///     %0 = "my.input"() : () -> i32
///     %1 = "my.scale"(%0) {factor = 3} : (i32) -> i32"#)?;
/// let scale = module.walk().find(|op| op.name() == "my.scale").unwrap();
/// assert_eq!(scale.attr("factor").unwrap().as_i64(), Some(3));
/// assert_eq!(scale.operand(0).unwrap().defining_op(), scale.previous());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Op<'a> {
    pub(crate) module: &'a Module,
    pub(crate) arena: &'a Arena,
    pub(crate) ix: Ix,
}

impl<'a> Op<'a> {
    /// A handle that outlives this view.
    #[inline]
    pub fn id(self) -> OpId {
        OpId(self.arena.handle(self.ix))
    }

    /// The module that holds the op.
    pub fn module(self) -> &'a Module {
        self.module
    }

    /// The context of its types and attributes.
    #[inline]
    pub fn context(self) -> &'a Context {
        &self.module.cx
    }

    /// The op's name, as a number.
    #[inline]
    pub fn kind(self) -> OpKind {
        OpKind::from_raw(self.arena[self.ix].kind)
    }

    /// Such as `arith.addi`.
    pub fn name(self) -> &'a str {
        self.context().registry().name(self.kind())
    }

    /// Its declaration, if a dialect in the context has one.
    #[inline]
    pub fn def(self) -> Option<&'static OpDef> {
        self.context().registry().def(self.kind())
    }

    /// Where it came from.
    pub fn location(self) -> Attribute<'a> {
        self.arena.fusions.flatten(self.context(), self.arena.cold(self.ix).loc)
    }

    #[inline]
    pub(crate) fn value_at(self, ix: Ix) -> Value<'a> {
        Value { module: self.module, arena: self.arena, ix }
    }

    pub(crate) fn block_at(self, ix: Ix) -> Block<'a> {
        Block { module: self.module, arena: self.arena, ix }
    }

    /// One operand.
    #[inline]
    pub fn operand(self, index: usize) -> Option<Value<'a>> {
        self.arena.operand(self.ix, index).some().map(|ix| self.value_at(ix))
    }

    /// All operands, in order.
    #[inline]
    pub fn operands(
        self,
    ) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator + Clone {
        self.arena.operands(self.ix).map(move |ix| self.value_at(ix))
    }

    /// One result.
    #[inline]
    pub fn result(self, index: usize) -> Option<Value<'a>> {
        self.arena.result(self.ix, index).some().map(|ix| self.value_at(ix))
    }

    /// All results, in order.
    #[inline]
    pub fn results(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator + Clone {
        self.arena.results(self.ix).map(move |ix| self.value_at(ix))
    }

    /// Whether any result is used.
    pub fn is_used(self) -> bool {
        self.results().any(Value::is_used)
    }

    /// The blocks that it may branch to.
    pub fn successors(
        self,
    ) -> impl DoubleEndedIterator<Item = Block<'a>> + ExactSizeIterator + Clone {
        self.arena.successors(self.ix).map(move |ix| self.block_at(ix))
    }

    /// One region.
    pub fn region(self, index: usize) -> Option<Region<'a>> {
        self.arena.regions_of(self.ix).get(index).map(|region| self.region_at(*region))
    }

    /// All regions, in order.
    pub fn regions(
        self,
    ) -> impl DoubleEndedIterator<Item = Region<'a>> + ExactSizeIterator + Clone {
        self.arena.regions_of(self.ix).iter().map(move |region| self.region_at(*region))
    }

    pub(crate) fn region_at(self, region: RegionRef) -> Region<'a> {
        match region {
            RegionRef::Inline(key) => Region { module: self.module, arena: self.arena, key },
            RegionRef::Function(slot) => {
                Region { module: self.module, arena: self.module.arena(slot), key: Arena::BODY }
            }
        }
    }

    /// The block that holds it. The root op has none.
    pub fn block(self) -> Option<Block<'a>> {
        let block = self.arena.cold(self.ix).block;
        self.arena.block(block).region.map(|_| self.block_at(block))
    }

    /// The region that holds it.
    pub fn parent_region(self) -> Option<Region<'a>> {
        self.block().map(Block::region)
    }

    /// The op that holds it.
    pub fn parent(self) -> Option<Op<'a>> {
        self.parent_region().map(Region::op)
    }

    /// The ops around it, from its parent to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Op<'a>> + Clone {
        std::iter::successors(self.parent(), |op| op.parent())
    }

    /// The next op in its block.
    #[inline]
    pub fn next(self) -> Option<Op<'a>> {
        self.neighbour(self.arena[self.ix].next)
    }

    /// The op before it in its block.
    pub fn previous(self) -> Option<Op<'a>> {
        self.neighbour(self.arena[self.ix].prev)
    }

    #[inline]
    fn neighbour(self, ix: Ix) -> Option<Op<'a>> {
        self.arena[ix].is_op().then_some(Op { ix, ..self })
    }

    /// Whether it can be erased when unused: it is declared `#[pure]`, and so is all inside it.
    pub fn is_pure(self) -> bool {
        let inner_is_pure = |op: Op<'_>| op.def().is_some_and(|def| def.pure);
        self.arena[self.ix].flags.has(Flags::PURE) && self.walk().skip(1).all(inner_is_pure)
    }
}
