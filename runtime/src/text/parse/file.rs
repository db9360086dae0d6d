//! The top level of a file: ops, aliases and resources.

use super::dialect::alias_entity;
use super::ops::Place;
use super::strings::from_hex;
use super::{OpParser, Parser, Result};
use crate::builtin::Item;
use crate::ir::{Ix, Loc, Slot};
use crate::text::index::Recorder;
use crate::text::{Resource, ResourceValue, SyntaxError};
use crate::{AttrId, Module};

impl OpParser<'_> {
    pub(super) fn file(mut self) -> Result<(Module, Option<Recorder>)> {
        if u32::try_from(self.text.len()).is_err() {
            return Err(self.error("the text is longer than 4 GiB"));
        }
        let module_kind = self.cx.registry().kind("builtin.module");
        let top = self.module.top;
        let wrapper = self.module.add_op(Slot::OUTER, module_kind, Loc::UNKNOWN, top);
        self.set_place(wrapper, Place::Source(0, 0));
        let (_, region) = self.module.add_region(Slot::OUTER, wrapper);
        let body = self.append_block(Slot::OUTER, region);
        while !self.at_end() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.at("{-#") => self.parser.metadata(self.module.resources_mut())?,
                _ => self.operation(body)?,
            }
        }
        self.check_labels()?;
        self.close_scope()?;
        self.resolve_late_locations()?;

        let arena = self.arena_mut();
        let only = arena[body].next;
        let is_one_module = only != body
            && only == arena[body].prev
            && arena[only].kind == module_kind.raw()
            && is_self_contained(arena, only);
        if is_one_module {
            arena.move_op(only, top);
            self.module.destroy_op(Slot::OUTER, wrapper, |_, _| {});
        }
        self.check_depth(usize::from(!is_one_module))?;
        Ok((self.module, self.parser.recorder))
    }

    fn resolve_late_locations(&mut self) -> Result<()> {
        for (slot, node, name, start) in std::mem::take(&mut self.late_locations) {
            let attr =
                if let Item::Attr(attr) = self.alias(name, start)? { attr } else { AttrId::UNIT };
            let location = self.require_location(attr, start)?;
            self.module.arena_mut(slot).cold_mut(node).loc = location.into();
        }
        Ok(())
    }
}

/// A module with values or successors is invalid, and stays in the wrapper for the verifier to say so.
fn is_self_contained(arena: &crate::ir::Arena, op: Ix) -> bool {
    arena.operand_count(op) + arena.result_count(op) + arena.successors(op).len() == 0
}

impl Parser<'_> {
    fn alias_definition(&mut self) -> Result<()> {
        let start = self.position();
        let name = self.take(self.name_end()?);
        if name.contains('.') {
            return Err(SyntaxError::new(
                start,
                "names with a '.' are reserved for dialects, and cannot be aliases",
            ));
        }
        if let Some(&(_, first)) = self.aliases.get(name) {
            let error = SyntaxError::new(start, format_args!("redefinition of alias '{name}'"));
            return Err(error.with_note(first, "previously defined here"));
        }
        self.expect("=")?;
        let item = if name.starts_with('!') {
            Item::Type(self.ty()?)
        } else {
            Item::Attr(self.attribute()?)
        };
        self.aliases.insert(name, (item, start));
        self.record_definition(start..start + name.len(), || alias_entity(name));
        Ok(())
    }

    fn metadata(&mut self, resources: &mut Vec<Resource>) -> Result<()> {
        self.delimited("{-#", "#-}", |parser| {
            let external = parser.eat("external_resources");
            if !external && !parser.eat("dialect_resources") {
                return Err(parser.expected("'dialect_resources' or 'external_resources'"));
            }
            parser.expect(":")?;
            parser.delimited("{", "}", |parser| {
                let owner = parser.keyword()?;
                parser.expect(":")?;
                parser.delimited("{", "}", |parser| {
                    let key = parser.keyword_or_string()?.into_owned();
                    parser.expect(":")?;
                    resources.push(Resource {
                        external,
                        owner: owner.to_owned(),
                        key,
                        value: parser.resource_value()?,
                    });
                    Ok(())
                })
            })
        })
    }

    fn resource_value(&mut self) -> Result<ResourceValue> {
        if let Some(word) = ["true", "false"].into_iter().find(|word| self.eat(word)) {
            return Ok(ResourceValue::Bool(word == "true"));
        }
        let text = self.bytes()?;
        let bytes = text.strip_prefix(b"0x").and_then(from_hex).unwrap_or_default();
        Ok(match bytes.split_first_chunk() {
            Some((&alignment, data)) => ResourceValue::Blob {
                alignment: u32::from_le_bytes(alignment),
                data: data.to_vec(),
            },
            None => ResourceValue::String(text.into_owned()),
        })
    }
}
