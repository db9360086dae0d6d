//! A whole program, and the arenas that hold it.

use std::sync::{Arc, LazyLock};

use super::{Arena, Block, Ix, Loc, Op, Ops, Slot};
use crate::Context;

/// A program: a `builtin.module` op and all that is inside it.
///
/// Read it through views such as [`Op`]. Change it through the methods here, which take handles such as
/// [`OpId`](crate::OpId), and change nothing if they return an error.
///
/// ```
/// use drr::{At, Context, Module, NewOp, TypeId};
///
/// let mut module = Module::new(&Context::new());
/// let end = At::End(module.body().unwrap().id());
/// let x = module.build_value(end, NewOp::named("my.input").results([TypeId::I32]))?;
/// module.build(end, NewOp::named("my.output").operands([x]))?;
/// module.verify()?;
/// assert!(module.to_string().contains(r#""my.output"(%0) : (i32) -> ()"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Module {
    pub(crate) cx: Context,
    /// The outer arena; but in a thread that rewrites a function, that function's.
    pub(crate) home: Arena,
    pub(crate) functions: Vec<Arena>,
    vacant_slots: Vec<Slot>,
    /// In a thread that rewrites a function, the rest of the program without any function's body.
    pub(crate) outer: Option<Arc<Module>>,
    /// The block of the outer arena that holds the root op and nothing else.
    pub(crate) top: Ix,
    pub(crate) resources: Arc<Vec<crate::text::Resource>>,
}

impl Module {
    /// An empty module.
    pub fn new(cx: &Context) -> Module {
        let mut module = Module::without_root(cx);
        let root = module.add_op(
            Slot::OUTER,
            cx.registry().kind("builtin.module"),
            Loc::UNKNOWN,
            module.top,
        );
        let (_, region) = module.add_region(Slot::OUTER, root);
        let body = module.home.add_block();
        module.home.link_block(body, region, Ix::NONE);
        module
    }

    /// The caller must leave exactly one op in `top`.
    pub(crate) fn without_root(cx: &Context) -> Module {
        let mut home = Arena::new(Slot::OUTER, 8);
        let top = home.add_block();
        Module {
            cx: cx.clone(),
            home,
            functions: Vec::new(),
            vacant_slots: Vec::new(),
            outer: None,
            resources: Arc::default(),
            top,
        }
    }

    /// A module with no arena, to put a function's arena in.
    pub(crate) fn shell(&self, outer: Option<Arc<Module>>) -> Module {
        let (cx, top) = (self.cx.clone(), self.top);
        Module {
            cx,
            home: Arena::vacant(),
            functions: Vec::new(),
            vacant_slots: Vec::new(),
            outer,
            resources: self.resources.clone(),
            top,
        }
    }

    /// The context that holds this module's types and attributes.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.cx
    }

    /// The op that holds all others.
    pub fn root(&self) -> Op<'_> {
        let arena = self.arena(Slot::OUTER);
        Op { module: self, arena, ix: arena[self.top].next }
    }

    /// The block of the root op, which holds the functions.
    pub fn body(&self) -> Option<Block<'_>> {
        self.root().region(0)?.entry()
    }

    /// Every op, the root included, each before those inside it.
    pub fn walk(&self) -> Ops<'_> {
        self.root().walk()
    }

    /// The arena in `slot`. To a thread that rewrites one function, the others look empty.
    #[inline]
    pub(crate) fn arena(&self, slot: Slot) -> &Arena {
        static HIDDEN: LazyLock<Arena> = LazyLock::new(|| {
            let mut arena = Arena::new(Slot(u32::MAX - 1), 1);
            arena.new_region();
            arena
        });
        match &self.outer {
            _ if slot == self.home.slot => &self.home,
            Some(outer) if slot == Slot::OUTER => &outer.home,
            _ => self.functions.get(slot.0 as usize).unwrap_or_else(|| &HIDDEN),
        }
    }

    pub(crate) fn can_edit(&self, slot: Slot) -> bool {
        slot == self.home.slot || (slot.0 as usize) < self.functions.len()
    }

    #[inline]
    pub(crate) fn arena_mut(&mut self, slot: Slot) -> &mut Arena {
        self.split(slot).1
    }

    #[inline]
    pub(crate) fn split(&mut self, slot: Slot) -> (&Context, &mut Arena) {
        (
            &self.cx,
            if slot == self.home.slot {
                &mut self.home
            } else {
                &mut self.functions[slot.0 as usize]
            },
        )
    }

    pub(super) fn add_function_arena(&mut self) -> Slot {
        let room = self.functions.last_mut().map_or(8, Arena::settle);
        let slot = self.vacant_slots.pop().unwrap_or_else(|| {
            self.functions.push(Arena::vacant());
            Slot(self.functions.len() as u32 - 1)
        });
        let mut arena = Arena::new(slot, room);
        arena.new_region();
        self.functions[slot.0 as usize] = arena;
        slot
    }

    pub(super) fn drop_function_arena(&mut self, slot: Slot) {
        self.functions[slot.0 as usize] = Arena::vacant();
        self.vacant_slots.push(slot);
    }
}

/// Handles into the original do not work in the copy.
impl Clone for Module {
    fn clone(&self) -> Module {
        let mut copy = self.shell(self.outer.clone());
        copy.home = self.home.clone();
        copy.functions.clone_from(&self.functions);
        copy.vacant_slots.clone_from(&self.vacant_slots);
        for arena in copy.functions.iter_mut().chain([&mut copy.home]) {
            arena.stamp = Arena::fresh_stamp();
        }
        copy
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Module").field("ops", &self.walk().count()).finish_non_exhaustive()
    }
}
