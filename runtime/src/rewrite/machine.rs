//! The state of one thread's rewriting, and how a rewrite is undone.

use std::cell::Cell;
use std::mem::swap;

use super::dominance::Dominance;
use super::lists::Lists;
use super::symbols::SymbolUsers;
use super::well_formed::Signature;
use super::{Linked, Refusal};
use crate::ir::{Arena, Flags, Ix, Node, UseIx};
use crate::{AttrId, Context, Module, Op, TypeId, Value};

/// Runs rules on one arena. Its public methods are the primitives of `drr_compiler::primitive`.
pub struct Machine<'c> {
    pub(crate) cx: &'c Context,
    pub(crate) linked: &'c Linked,
    /// Its home arena is the one being rewritten.
    pub(crate) module: Module,
    pub(super) lists: Lists,
    /// The op at which matching started.
    pub(super) root: Ix,
    /// New ops go before this.
    pub(super) anchor: Ix,
    /// The ops that the rewrite in progress has built, in order.
    pub(super) drafts: Vec<Ix>,
    pub(super) requests: Requests,
    /// How much of the table of fusions was there before this rewrite.
    fusions_before: usize,
    pub(crate) refusal: Option<Refusal>,
    /// See [`Machine::declined`].
    pub(crate) reached: Cell<u32>,
    pub(crate) effects: Effects,
    pub(crate) dominance: Dominance,
    /// Made when a rewrite first changes a symbol in this arena.
    pub(crate) symbol_users: Option<SymbolUsers>,
    /// For each kind that nothing else decides it for, the last signature with which it verified.
    pub(super) verified: Vec<Option<Signature>>,
}

/// The memory of a machine that has finished, for the next with the same rules to use.
#[derive(Default)]
pub(crate) struct Buffers {
    lists: Lists,
    drafts: Vec<Ix>,
    requests: Requests,
    effects: Effects,
    dominance: Dominance,
    verified: Vec<Option<Signature>>,
}

/// What a rewrite in progress has asked for, beyond building ops.
#[derive(Default)]
pub(super) struct Requests {
    pub(super) replacements: Vec<Replacement>,
    pub(super) erasures: Vec<Ix>,
    /// The edits that it made in place, in order.
    pub(super) edits: Vec<Edit>,
    /// It had the whole rewriter, so nothing about it is proved.
    pub(super) by_hand: bool,
    /// It chose where its new ops go.
    pub(super) placed: bool,
    pub(super) may_retype: bool,
    /// Set by validation: it erases an op with regions, and so all inside that.
    pub(super) erases_regions: bool,
}

/// One value for another.
#[derive(Clone, Copy)]
pub(super) struct Replacement {
    pub(super) old: Ix,
    pub(super) new: Ix,
    /// How many ops the rewrite had built when it asked for this.
    pub(super) drafts: u32,
}

/// An edit in place, with what it takes to undo it.
pub(super) enum Edit {
    Operand {
        at: UseIx,
        old: Ix,
    },
    Type {
        value: Ix,
        old: TypeId,
    },
    Attributes {
        op: Ix,
        properties: Option<AttrId>,
        attributes: Option<AttrId>,
    },
    Move {
        op: Ix,
        next: Ix,
    },
    /// `from` gave up its region.
    Regions {
        to: (Ix, usize),
        from: (Ix, usize),
    },
}

/// What committed rewrites have done, for the driver to follow up.
#[derive(Default)]
pub(crate) struct Effects {
    /// Ops to visit, last first: new ones, and whatever the driver adds.
    pub(crate) pending: Vec<Ix>,
    /// Nodes whose operands or attributes changed, unless the driver is yet to reach them.
    pub(crate) changed: Vec<Ix>,
    /// Values that lost their last use, and whose op may be dead.
    pub(crate) unused: Vec<Ix>,
    /// Other values that lost a use, if some rule counts uses.
    pub(crate) thinned: Vec<Ix>,
    /// Regions or branches changed, so the driver's list of ops is out of date.
    pub(crate) restructured: bool,
    /// Set by the driver: it visits even those new ops at which no rule starts.
    pub(crate) visit_all: bool,
    /// Set by the driver: an op that it has not reached may have users that it has.
    pub(crate) unordered: bool,
    pub(crate) counts_uses: bool,
    /// Set by the driver: a new op with more operands than this is oversized.
    pub(crate) most_operands: usize,
    /// The operands of all oversized ops.
    pub(crate) oversize: u64,
}

impl Effects {
    /// `Node::mark` of an op that needs no visit.
    pub(crate) const SETTLED: u8 = 0;
    /// In the driver's list of all ops.
    pub(crate) const UNREACHED: u8 = 1;
    /// In `pending`.
    pub(crate) const PENDING: u8 = 2;
    /// In an unreachable block.
    pub(crate) const IGNORED: u8 = 3;

    #[inline]
    pub(crate) fn note_moved_use(&mut self, at: UseIx, holder: &Node) {
        if holder.mark != Effects::UNREACHED || self.unordered {
            self.changed.push(at.node());
        }
    }

    #[inline]
    pub(crate) fn note_dropped_use(&mut self, value: Ix, node: &Node) {
        if !node.is_used() && node.flags.has(Flags::PURE | Flags::LATER_RESULT) {
            self.unused.push(value);
        } else if self.counts_uses {
            self.thinned.push(value);
        }
    }
}

impl<'c> Machine<'c> {
    pub(crate) fn new(cx: &'c Context, linked: &'c Linked, module: Module) -> Machine<'c> {
        Machine {
            cx,
            linked,
            module,
            lists: Lists::default(),
            root: Ix::NONE,
            anchor: Ix::NONE,
            drafts: Vec::new(),
            requests: Requests::default(),
            fusions_before: 0,
            refusal: None,
            reached: Cell::new(0),
            effects: Effects { counts_uses: linked.counts_uses, ..Effects::default() },
            dominance: Dominance::default(),
            symbol_users: None,
            verified: Vec::new(),
        }
    }

    pub(crate) fn swap_buffers(&mut self, other: &mut Buffers) {
        swap(&mut self.lists, &mut other.lists);
        swap(&mut self.drafts, &mut other.drafts);
        swap(&mut self.requests, &mut other.requests);
        swap(&mut self.effects, &mut other.effects);
        swap(&mut self.dominance, &mut other.dominance);
        swap(&mut self.verified, &mut other.verified);
        self.effects.counts_uses = self.linked.counts_uses;
    }

    /// Gets ready to try rules at `root`.
    #[inline]
    pub(crate) fn start(&mut self, root: Ix) {
        (self.root, self.anchor) = (root, root);
        self.fusions_before = self.module.home.fusions.len();
        self.lists.clear();
    }

    #[inline]
    pub(crate) fn arena(&self) -> &Arena {
        &self.module.home
    }

    #[inline]
    pub(crate) fn op_at(&self, ix: Ix) -> Op<'_> {
        Op { module: &self.module, arena: &self.module.home, ix }
    }

    #[inline]
    pub(crate) fn value_at(&self, ix: Ix) -> Value<'_> {
        Value { module: &self.module, arena: &self.module.home, ix }
    }

    /// Makes the rewrite in progress an error. The first reason stays.
    #[cold]
    pub fn refuse(&mut self, reason: impl Into<Refusal>) {
        self.refusal.get_or_insert_with(|| reason.into());
    }

    /// Undoes a rewrite that was not committed. False if that was an error, and so matching must stop.
    #[inline(never)]
    pub fn roll_back(&mut self) -> bool {
        let slot = self.module.home.slot;
        while let Some(edit) = self.requests.edits.pop() {
            let arena = &mut self.module.home;
            match edit {
                Edit::Operand { at, old } => _ = arena.set_use(at, old),
                Edit::Type { value, old } => arena[value].ty = old,
                Edit::Attributes { op, properties, attributes } => {
                    arena.reset_attributes(self.cx, op, properties, attributes)
                }
                Edit::Move { op, next } => self.move_op(op, next),
                Edit::Regions { to, from } => self.module.swap_regions(slot, to, from),
            }
        }
        if !self.drafts.is_empty() {
            self.discard_drafts();
        }
        self.module.home.fusions.truncate(self.fusions_before);
        self.end_rewrite();
        self.refusal.is_none()
    }

    fn discard_drafts(&mut self) {
        if self.drafts.iter().any(|op| !self.arena().regions_of(*op).is_empty()) {
            self.forget_nested_drafts();
        }
        // All go at once, since an edit may have made an earlier one use a later one.
        self.module.destroy(self.module.home.slot, &self.drafts, &mut |_, _| {});
        self.drafts.clear();
    }

    pub(super) fn end_rewrite(&mut self) {
        let requests = &mut self.requests;
        requests.replacements.clear();
        requests.erasures.clear();
        requests.edits.clear();
        (requests.by_hand, requests.placed) = (false, false);
        (requests.may_retype, requests.erases_regions) = (false, false);
        self.anchor = self.root;
    }

    pub(crate) fn move_op(&mut self, op: Ix, anchor: Ix) {
        self.module.home.move_op(op, anchor);
        self.dominance.forget_position(op);
    }
}
