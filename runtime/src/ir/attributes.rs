//! The three places where an op keeps attributes: declared fields, other properties, and discardable attributes.

use super::symbol::SYMBOL_NAME;
use super::{Arena, Flags, Ix, Op};
use crate::def::{OpDef, OpKind};
use crate::{AttrId, Attribute, Context, Dictionary};

fn field_index(def: Option<&OpDef>, name: &str) -> Option<usize> {
    def?.field_index(name)
}

/// `dictionary` with `name` set or removed; `None` if that leaves it empty.
fn with_entry(
    cx: &Context,
    dictionary: Option<AttrId>,
    name: &str,
    value: Option<AttrId>,
) -> Option<AttrId> {
    let kept = entries(cx, dictionary).filter(|(key, _)| *key != name);
    collect(cx, kept.chain(value.map(|value| (name, value))).collect())
}

fn entries(cx: &Context, dictionary: Option<AttrId>) -> impl Iterator<Item = (&str, AttrId)> {
    dictionary
        .and_then(|id| cx.attr(id).as_dictionary())
        .into_iter()
        .flat_map(Dictionary::iter)
        .map(|(key, value)| (key, value.id()))
}

fn collect(cx: &Context, entries: Vec<(&str, AttrId)>) -> Option<AttrId> {
    (!entries.is_empty()).then(|| cx.dictionary(entries).id())
}

impl Arena {
    pub(crate) fn def(&self, cx: &Context, op: Ix) -> Option<&'static OpDef> {
        cx.registry().def(OpKind::from_raw(self[op].kind))
    }

    /// A field of a declared op.
    #[inline]
    pub(crate) fn field(&self, op: Ix, index: usize) -> Option<AttrId> {
        match index.checked_sub(1) {
            None => self[op].field,
            Some(later) => *self.extra(op)?.later_fields.get(later)?,
        }
    }

    /// Stores a field of a declared op. If that may be its `sym_name`, call `index_symbol` afterwards.
    #[inline]
    pub(crate) fn set_field(&mut self, op: Ix, index: usize, value: Option<AttrId>) {
        let Some(later) = index.checked_sub(1) else {
            self[op].field = value;
            return;
        };
        if value != self.field(op, index) {
            let fields = &mut self.extra_mut(op).later_fields;
            fields.resize(fields.len().max(index), None);
            fields[later] = value;
        }
    }

    /// The attribute of `value`'s defining op, if that is `#[constant]`.
    #[inline(always)]
    pub(crate) fn constant(&self, cx: &Context, value: Ix) -> Option<AttrId> {
        let node = &self[value];
        match (node.flags.has(Flags::CONSTANT), node.flags.has(Flags::EXTRA)) {
            (false, _) => None,
            (true, false) => node.field,
            (true, true) => self.field(value, self.def(cx, value)?.constant?),
        }
    }

    /// The properties that are not declared fields.
    pub(crate) fn other_properties(&self, op: Ix) -> Option<AttrId> {
        if self[op].flags.has(Flags::DECLARED) {
            self.extra(op)?.other_properties
        } else {
            self[op].field
        }
    }

    pub(crate) fn set_other_properties(&mut self, op: Ix, properties: Option<AttrId>) {
        if !self[op].flags.has(Flags::DECLARED) {
            self[op].field = properties;
        } else if properties != self.other_properties(op) {
            self.extra_mut(op).other_properties = properties;
        }
    }

    /// A field, property or discardable attribute.
    pub(crate) fn attribute(&self, cx: &Context, op: Ix, name: &str) -> Option<AttrId> {
        if let Some(index) = field_index(self.def(cx, op), name) {
            return self.field(op, index);
        }
        let find = |dictionary: Option<AttrId>| Some(cx.attr(dictionary?).get(name)?.id());
        find(self.other_properties(op)).or_else(|| find(self.cold(op).attributes))
    }

    /// Sets or removes an attribute in the place where it is. A new one is discardable, unless it is a field.
    pub(crate) fn set_attribute(
        &mut self,
        cx: &Context,
        op: Ix,
        name: &str,
        value: Option<AttrId>,
    ) {
        let properties = self.other_properties(op);
        if let Some(index) = field_index(self.def(cx, op), name) {
            let default = cx.registry().defaults(OpKind::from_raw(self[op].kind))[index];
            self.set_field(op, index, value.or(default));
        } else if properties.is_some_and(|properties| cx.attr(properties).get(name).is_some()) {
            self.set_other_properties(op, with_entry(cx, properties, name, value));
        } else {
            self.cold_mut(op).attributes = with_entry(cx, self.cold(op).attributes, name, value);
        }
        if name == SYMBOL_NAME {
            self.index_symbol(cx, op);
        }
    }

    /// Gives a new op its `<{properties}>` and its `{attributes}`. A declared op takes its fields from either.
    pub(crate) fn init_attributes(
        &mut self,
        cx: &Context,
        op: Ix,
        properties: Option<AttrId>,
        attributes: Option<AttrId>,
    ) {
        let def = self.def(cx, op);
        let mut take_fields = |dictionary: Option<AttrId>| {
            if def.is_none() || cx.attr(dictionary?).as_dictionary().is_none() {
                return dictionary;
            }
            let mut others = Vec::new();
            for (name, value) in entries(cx, dictionary) {
                match field_index(def, name) {
                    Some(index) => self.set_field(op, index, Some(value)),
                    None => others.push((name, value)),
                }
            }
            collect(cx, others)
        };
        let (properties, attributes) = (take_fields(properties), take_fields(attributes));
        self.set_other_properties(op, properties);
        self.cold_mut(op).attributes =
            attributes.filter(|_| entries(cx, attributes).next().is_some());
        self.index_symbol(cx, op);
    }

    /// Puts back the attributes that [`Op::properties`] and [`Op::attributes`] once gave.
    pub(crate) fn reset_attributes(
        &mut self,
        cx: &Context,
        op: Ix,
        properties: Option<AttrId>,
        attributes: Option<AttrId>,
    ) {
        for index in 0..self.def(cx, op).map_or(0, |def| def.fields.len()) {
            self.set_field(op, index, None);
        }
        self.init_attributes(cx, op, properties, attributes);
    }

    /// Gives `op` the discardable attributes of `from` that it lacks and, if they are of one kind, the properties
    /// that no declaration lists.
    pub(crate) fn copy_attributes(&mut self, cx: &Context, op: Ix, from: Ix) {
        let properties = self.other_properties(from).filter(|_| self[op].kind == self[from].kind);
        let attributes = self.cold(from).attributes;
        if properties.or(attributes).is_none() {
            return;
        }
        // Those that `op` has are set again, to land in the place where `from` has them.
        let own = [self.other_properties(op), self.cold(op).attributes];
        self.set_other_properties(op, properties.or(own[0]));
        let def = self.def(cx, op);
        self.cold_mut(op).attributes = collect(
            cx,
            entries(cx, attributes).filter(|(name, _)| field_index(def, name).is_none()).collect(),
        );
        for (name, value) in own.into_iter().flat_map(|dictionary| entries(cx, dictionary)) {
            self.set_attribute(cx, op, name, Some(value));
        }
        self.index_symbol(cx, op);
    }

    /// Brings the symbol index up to date with the op's `sym_name`.
    pub(crate) fn index_symbol(&mut self, cx: &Context, op: Ix) {
        let name =
            self.attribute(cx, op, SYMBOL_NAME).filter(|name| cx.attr(*name).as_str().is_some());
        self.set_symbol(op, name);
    }
}

impl<'a> Op<'a> {
    /// The field, property or discardable attribute of that name.
    pub fn attr(self, name: &str) -> Option<Attribute<'a>> {
        self.arena.attribute(self.context(), self.ix, name).map(|id| self.context().attr(id))
    }

    /// A field of a declared op, by its position in [`OpDef::fields`].
    #[inline]
    pub fn field(self, index: usize) -> Option<Attribute<'a>> {
        let declared = self.arena[self.ix].flags.has(Flags::DECLARED);
        self.arena.field(self.ix, index).filter(|_| declared).map(|id| self.context().attr(id))
    }

    /// The declared fields that are present, with their names in text.
    pub fn fields(self) -> impl Iterator<Item = (&'static str, Attribute<'a>)> + Clone {
        let fields = self.def().map_or(&[][..], |def| def.fields).iter().enumerate();
        fields.filter_map(move |(index, field)| Some((field.name, self.field(index)?)))
    }

    /// What stands in `<..>` in its generic form: a dictionary, or for an undeclared op any attribute.
    pub fn properties(self) -> Option<Attribute<'a>> {
        let (cx, others) = (self.context(), self.arena.other_properties(self.ix));
        let mut all: Vec<_> = self.fields().map(|(name, value)| (name, value.id())).collect();
        if all.is_empty() {
            return others.map(|id| cx.attr(id));
        }
        all.extend(entries(cx, others));
        Some(cx.dictionary(all))
    }

    /// The dictionary of its discardable attributes, unless there are none.
    #[inline]
    pub fn attributes(self) -> Option<Attribute<'a>> {
        self.arena.cold(self.ix).attributes.map(|id| self.context().attr(id))
    }
}
