//! What starts with `#` or `!`: aliases, and the attributes and types of dialects.

use smallvec::SmallVec;

use super::{Parser, Result};
use crate::TypeId;
use crate::builtin::{AttrData, Item, OpaqueData, TypeData};
use crate::def::ParametricDef;
use crate::text::{Entity, SyntaxError, continues_name, is_bare_name};

/// The alias with this name, which starts with its `#` or `!`.
pub(super) fn alias_entity(name: &str) -> Entity {
    match name.split_at(1) {
        ("!", bare) => Entity::TypeAlias(bare.into()),
        (_, bare) => Entity::AttrAlias(bare.into()),
    }
}

/// Whether `#dialect.body` reads back as `#dialect<body>`.
pub(in crate::text) fn fits_after_dot(cx: &crate::Context, body: &str) -> bool {
    let rest =
        body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_'));
    let is_one_bracket = || {
        let mut parser = Parser::new(cx, &crate::text::SourceFile::new("", rest), false);
        parser.skip_bracketed(false, |_, _| {}).is_ok() && parser.cursor.last_end == rest.len()
    };
    // In brackets, a last `-` would make an arrow of the `>`.
    body.ends_with('-')
        || body.starts_with(|c: char| c.is_ascii_alphabetic())
            && (rest.is_empty() || (rest.starts_with('<') && is_one_bracket()))
}

impl<'a> Parser<'a> {
    /// Reads an attribute if the next token starts with `#`, and a type if it starts with `!`.
    #[inline]
    pub(super) fn dialect_item(&mut self, known: Option<TypeId>) -> Result<Item> {
        const LONGEST_CACHED: usize = 64;
        let (start, name_end) = (self.position(), self.name_end()?);
        let name = &self.text[start..name_end];
        let has_body = self.byte(name_end) == b'<';
        if !has_body && !name.contains('.') {
            self.advance(name.len());
            return self.alias(name, start);
        }

        let body =
            self.text.as_bytes()[name_end..].iter().take(if has_body { LONGEST_CACHED } else { 0 });
        let close = body.take_while(|&&byte| byte != b'\n').position(|&byte| byte == b'>');
        let spelling = close
            .map(|close| &self.text[start..=name_end + close])
            .or_else(|| (!has_body).then_some(name))
            .filter(|_| self.recorder.is_none());
        if let Some(spelling) = spelling
            && let Some(&item) = self.spelled.get(spelling)
        {
            self.advance(spelling.len());
            return Ok(item);
        }
        self.nested(|parser| {
            let Some((item, def)) = parser.declared_item(name)? else {
                return parser.opaque_item(name, known);
            };
            // Without a body here, it may yet have one elsewhere after a space.
            let is_closed = has_body || def.params.is_empty();
            if let Some(spelling) = spelling
                .filter(|spelling| is_closed && start + spelling.len() == parser.cursor.last_end)
            {
                parser.spelled.insert(spelling, item);
            }
            Ok(item)
        })
    }

    pub(super) fn alias(&mut self, name: &str, start: usize) -> Result<Item> {
        self.record_use(start..start + name.len(), || alias_entity(name));
        let found = self.aliases.get(name).map(|&(item, _)| item);
        found.ok_or_else(|| SyntaxError::new(start, format_args!("undefined alias '{name}'")))
    }

    /// Reads `#dialect.name<..>` or `#dialect<name<..>>`, if the dialect declares that name.
    fn declared_item(&mut self, name: &str) -> Result<Option<(Item, &'static ParametricDef)>> {
        let (cx, is_type, before) = (self.cx, name.starts_with('!'), self.cursor);
        let find = |name: &str| {
            if is_type { cx.registry().type_def(name) } else { cx.registry().attr_def(name) }
        };
        self.advance(name.len());
        let wrapped = !name.contains('.') && self.eat("<");
        let def: Option<&'static ParametricDef> = match wrapped {
            true => self.keyword().ok().and_then(|inner| find(&format!("{}.{inner}", &name[1..]))),
            false => find(&name[1..]),
        };
        let Some(def) = def else {
            self.cursor = before;
            return Ok(None);
        };
        let params = def.parse_params(self)?;
        if wrapped {
            self.expect(">")?;
        }
        let item = if is_type {
            Item::Type(cx.dialect_type(def, &params).id())
        } else {
            Item::Attr(cx.dialect_attr(def, &params).id())
        };
        Ok(Some((item, def)))
    }

    fn opaque_item(&mut self, name: &'a str, known: Option<TypeId>) -> Result<Item> {
        let (cx, start) = (self.cx, self.position());
        let (dialect, pretty) =
            name[1..].split_once('.').map_or((&name[1..], false), |(dialect, _)| (dialect, true));
        if !is_bare_name(dialect.as_bytes()) {
            return Err(self.error(format_args!("invalid dialect name '{dialect}'")));
        }
        if !cx.allows_unregistered() {
            return Err(self.unregistered(name, dialect, start));
        }

        let (body_start, mut aliases) = (start + dialect.len() + 2, Vec::new());
        if self.byte(start + name.len()) == b'<' {
            self.cursor.at += name.len();
            self.skip_bracketed(false, |parser, at| {
                let end = parser.run_end(at + 1, continues_name);
                let name = &parser.text[at..end];
                if parser.byte(end) != b'<'
                    && parser.aliases.contains_key(name)
                    && let Ok(item) = parser.alias(name, at)
                {
                    aliases.push((at - body_start, end - body_start, item));
                }
            })?;
        } else {
            self.advance(name.len());
        }
        let body = &self.text[body_start..self.cursor.last_end - usize::from(!pretty)];
        if body.contains("\r\n") {
            let mut dropped = body.match_indices("\r\n").map(|(at, _)| at).peekable();
            let mut shift = 0;
            for (start, end, _) in &mut aliases {
                shift += std::iter::from_fn(|| dropped.next_if(|at| at < start)).count();
                (*start, *end) = (*start - shift, *end - shift);
            }
        }
        let data = OpaqueData {
            dialect: dialect.into(),
            body: body.replace("\r\n", "\n").into(),
            aliases: aliases.into(),
        };
        if name.starts_with('!') {
            return Ok(Item::Type(cx.intern_type(TypeData::Opaque(Box::new(data))).id()));
        }
        let ty = if self.eat(":") { Some(self.ty()?) } else { known };
        Ok(Item::Attr(
            cx.intern_attr(AttrData::Opaque(Box::new(data), ty.filter(|&ty| ty != TypeId::NONE)))
                .id(),
        ))
    }

    /// The error for an op, type or attribute that nothing declares, where that is not allowed.
    pub(super) fn unregistered(&self, name: &str, dialect: &str, start: usize) -> SyntaxError {
        let advice = "allow unregistered dialects (--allow-unregistered-dialect)";
        SyntaxError::new(
            start,
            match self.cx.registry().has_dialect(dialect) {
                true => format!(
                    "dialect '{dialect}' does not declare '{name}'; to keep it anyway, {advice}"
                ),
                false => format!(
                    "'{name}' is of the unregistered dialect '{dialect}'; add that dialect, or {advice}"
                ),
            },
        )
    }

    /// Skips from the `<` that comes next to the `>` that matches it, and shows `on_name` where each `#` or `!` is.
    pub(super) fn skip_bracketed(
        &mut self,
        comments: bool,
        mut on_name: impl FnMut(&mut Self, usize),
    ) -> Result<()> {
        let (mut at, mut open) = (self.position(), SmallVec::<(u8, usize), 8>::new());
        loop {
            at = self.run_end(at, |byte| {
                !matches!(
                    byte,
                    b'<' | b'>'
                        | b'('
                        | b')'
                        | b'['
                        | b']'
                        | b'{'
                        | b'}'
                        | b'"'
                        | b'#'
                        | b'!'
                        | b'/'
                        | b'\n'
                )
            });
            match self.byte(at) {
                b'<' => open.push((b'>', at)),
                b'(' => open.push((b')', at)),
                b'[' => open.push((b']', at)),
                b'{' => open.push((b'}', at)),
                b'"' => at = self.string_end(at)?.0 - 1,
                b'#' | b'!' => on_name(self, at),
                b'\n' => self.start_line(at + 1),
                b'/' if comments && self.byte(at + 1) == b'/' => at = self.comment_end(at) - 1,
                b'/' => {}
                b'>' if self.byte(at - 1) == b'-' => {}
                // A comparison, as in an integer set.
                b'>' if self.byte(at + 1) == b'='
                    && open.last().is_some_and(|last| last.0 != b'>') => {}
                found => match open.pop() {
                    Some((closer, start)) if closer != found => {
                        return Err(SyntaxError::new(
                            start,
                            format_args!("unbalanced '{}'", self.byte(start) as char),
                        ));
                    }
                    _ if open.is_empty() => break,
                    _ => {}
                },
            }
            at += 1;
        }
        self.advance(at + 1 - self.position());
        Ok(())
    }
}
