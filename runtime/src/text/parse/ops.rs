//! Ops: their results, their names, the generic form, and what every form ends with.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::attributes::{Entry, check_unique, duplicate_key};
use super::regions::Labels;
use super::values::{Binding, Scope};
use super::{Operand, Parser, Result};
use crate::def::{Arity, OpDef, OpKind};
use crate::ir::{Arena, Ix, Loc, Slot};
use crate::text::{Entity, OpSource, SourceFile, Span, SyntaxError};
use crate::{AttrId, Context, Module, OpId, TypeId};

/// Reads ops, and is what the parse hook of a custom form gets. It is also a [`Parser`], whose conventions it follows.
///
/// A hook reads the text after the op's name and gives the op its operands, result types, attributes, successors and
/// regions, each in order. If it gives no result types, they are inferred.
///
/// ```
/// use drr::text::{OpParser, OpPrinter, SyntaxError};
///
/// drr::dialect! {
///     mod io {
///         #[parse(parse_emit), print(print_emit)]
///         op Emit(value: i32);
///     }
/// }
///
/// fn parse_emit(parser: &mut OpParser<'_>) -> Result<(), SyntaxError> {
///     parser.expect("number")?;
///     let value = parser.operand()?;
///     parser.add_operand(value, drr::TypeId::I32)?;
///     parser.attr_dict()
/// }
///
/// fn print_emit(printer: &mut OpPrinter<'_>, op: io::Emit<'_>) {
///     printer.text(" number ");
///     printer.operand(op.value());
///     printer.attr_dict(*op, &[]);
/// }
///
/// let cx = drr::Context::new().with(io::Dialect);
/// let module = drr::Module::parse(&cx, "%x = \"my.source\"() : () -> i32  io.emit number %x")?;
/// assert!(module.to_string().contains("io.emit number %0"));
/// # Ok::<(), drr::ParseError>(())
/// ```
pub struct OpParser<'a> {
    pub(super) parser: Parser<'a>,
    pub(super) module: Module,
    file: AttrId,
    /// The arena of the region being read.
    pub(super) slot: Slot,
    /// How many regions are open.
    pub(super) depth: usize,
    /// The greatest depth of a region so far, and where the first such stands.
    pub(super) deepest: (usize, usize),
    pub(super) default_dialect: &'static str,
    pub(super) draft: Draft,
    pub(super) spare_drafts: Vec<Draft>,
    pub(super) labels: Labels<'a>,
    pub(super) scope: Scope<'a>,
    pub(super) outer_scopes: Vec<Scope<'a>>,
    pub(super) spare_scopes: Vec<Scope<'a>>,
    /// Locations given as aliases, which may be defined at the end of the file.
    pub(super) late_locations: Vec<(Slot, Ix, &'a str, usize)>,
    /// An error inside a region, which a hook cannot recover from.
    pub(super) failure: Option<SyntaxError>,
    kinds: FxHashMap<&'a str, (OpKind, Option<&'static OpDef>)>,
    /// By name as written. With each is the default dialect that it was last found in, if that mattered.
    custom_kinds: FxHashMap<&'a str, (OpKind, &'static OpDef, Option<&'static str>)>,
}

/// The op being read. It is in its block already, so that regions can be added to it.
#[derive(Default)]
pub(super) struct Draft {
    pub op: Ix,
    pub def: Option<&'static OpDef>,
    pub operands: Vec<Ix>,
    pub results: Vec<TypeId>,
    /// The discardable attributes.
    pub attributes: Vec<Entry>,
    /// The fields that the text has given.
    pub given: Vec<usize>,
    /// How many results the text names.
    pub named_results: usize,
    /// Its format leaves the result types to inference.
    pub infers: bool,
    pub line_and_column: (u32, u32),
}

/// A location as it is written.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place<'a> {
    Source(u32, u32),
    Given(AttrId),
    Alias(&'a str, usize),
}

/// `%name:count`
struct ResultGroup<'a> {
    name: &'a str,
    count: u32,
    start: usize,
}

impl<'a> Deref for OpParser<'a> {
    type Target = Parser<'a>;

    #[inline]
    fn deref(&self) -> &Parser<'a> {
        &self.parser
    }
}

impl DerefMut for OpParser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

impl<'a> OpParser<'a> {
    pub(super) fn new(cx: &'a Context, source: &SourceFile<'a>, index: bool) -> Self {
        Self {
            parser: Parser::new(cx, source, index),
            module: Module::without_root(cx),
            file: cx.string_attr(source.name).id(),
            slot: Slot::OUTER,
            depth: 0,
            deepest: (0, 0),
            default_dialect: "builtin",
            draft: Draft::default(),
            spare_drafts: Vec::new(),
            labels: Labels::default(),
            scope: Scope::default(),
            outer_scopes: Vec::new(),
            spare_scopes: Vec::new(),
            late_locations: Vec::new(),
            failure: None,
            kinds: FxHashMap::default(),
            custom_kinds: FxHashMap::default(),
        }
    }

    #[inline]
    pub(super) fn arena(&self) -> &Arena {
        self.module.arena(self.slot)
    }

    #[inline]
    pub(super) fn arena_mut(&mut self) -> &mut Arena {
        self.module.arena_mut(self.slot)
    }

    /// Reads one op, and adds it at the end of `block`.
    pub(super) fn operation(&mut self, block: Ix) -> Result<()> {
        let start = self.position();
        let references =
            self.recorder.as_ref().map_or(0, |recorder| recorder.open_references.len());
        let mut groups = SmallVec::<ResultGroup<'a>, 2>::new();
        if self.at("%") {
            self.separated(|parser| parser.result_group().map(|group| groups.push(group)))?;
            self.expect("=")?;
        }
        let (name_start, (line, column)) = (self.position(), self.line_and_column());
        let generic = self.at("\"");
        let (kind, def) = if generic { self.generic_name()? } else { self.custom_name()? };
        let name = self.span_from(name_start);

        let op = self.module.add_op(self.slot, kind, Loc::UNKNOWN, block);
        let source = self.recorder.is_some().then(|| self.begin_record(op, name, start, &groups));
        let draft = &mut self.draft;
        (draft.op, draft.def, draft.line_and_column) = (op, def, (line, column));
        draft.named_results = groups.iter().map(|group| group.count as usize).sum();
        draft.operands.clear();
        draft.results.clear();
        draft.attributes.clear();
        draft.given.clear();
        draft.infers = false;

        match def.and_then(|def| def.syntax.parse).filter(|_| !generic) {
            Some(parse) => self.custom_form(parse, name_start)?,
            None => self.generic_form()?,
        }
        let place = self.trailing_location()?.unwrap_or(Place::Source(line, column));
        self.set_place(op, place);
        self.bind_results(op, &groups)?;
        if let Some(source) = source {
            self.end_record(source, references);
        }
        Ok(())
    }

    #[inline]
    fn result_group(&mut self) -> Result<ResultGroup<'a>> {
        let start = self.position();
        let name = self.name(b'%', "a result such as '%x'")?;
        match if self.eat(":") { self.integer()? } else { 1 } {
            0 => Err(SyntaxError::new(start, "a named group must have at least one result")),
            count => Ok(ResultGroup { name, count, start }),
        }
    }

    #[inline]
    fn bind_results(&mut self, op: Ix, groups: &[ResultGroup<'a>]) -> Result<()> {
        let (defined, named) = (self.arena().result_count(op), self.draft.named_results);
        if named != 0 && named != defined {
            let message = format_args!(
                "operation defines {defined} results but was provided {named} to bind"
            );
            return Err(SyntaxError::new(groups[0].start, message));
        }
        let mut first = 0;
        for &ResultGroup { name, count, start } in groups {
            self.bind(name, Binding { node: op, first, count, start: start as u32 })?;
            first += count;
        }
        Ok(())
    }

    /// Notes an op ahead of those inside it, and returns its position among the recorded ops.
    fn begin_record(
        &mut self,
        op: Ix,
        name: Span,
        start: usize,
        groups: &[ResultGroup<'_>],
    ) -> usize {
        let (op, whole) = (OpId(self.arena().handle(op)), start..name.end);
        let Some(recorder) = &mut self.recorder else { return 0 };
        let (mut result_groups, mut first) = (SmallVec::new(), 0);
        for group in groups {
            result_groups.push((first, group.start..group.start + group.name.len()));
            first += group.count as usize;
        }
        recorder.ops.push(OpSource { op, name, whole, result_groups });
        recorder.ops.len() - 1
    }

    fn end_record(&mut self, position: usize, references: usize) {
        let end = self.cursor.last_end;
        let Some(recorder) = &mut self.recorder else { return };
        let source = &mut recorder.ops[position];
        source.whole.end = end;
        let (op, name) = (source.op, source.name.clone());
        recorder.add_definition(Entity::Op(op), name);
        let own = recorder.open_references.drain(references..);
        recorder.references.extend(own.map(|(reference, spans)| (op, reference, spans)));
    }

    #[inline]
    fn generic_name(&mut self) -> Result<(OpKind, Option<&'static OpDef>)> {
        let start = self.position();
        let name = self.string()?;
        if let Some(&known) = self.kinds.get(&*name) {
            return Ok(known);
        }
        if name.is_empty() || name.contains('\0') {
            return Err(SyntaxError::new(
                start,
                "an operation name cannot be empty or hold a null character",
            ));
        }
        let registry = self.cx.registry();
        if !self.cx.allows_unregistered()
            && registry.find(&name).and_then(|kind| registry.def(kind)).is_none()
        {
            return Err(self.unregistered(
                &name,
                name.split('.').next().unwrap_or_default(),
                start,
            ));
        }
        let kind = registry.kind(&name);
        if let std::borrow::Cow::Borrowed(name) = name {
            self.kinds.insert(name, (kind, registry.def(kind)));
        }
        Ok((kind, registry.def(kind)))
    }

    fn custom_name(&mut self) -> Result<(OpKind, Option<&'static OpDef>)> {
        let start = self.position();
        let name = self.keyword().map_err(|_| self.expected("an operation"))?;
        if let Some(&(kind, def, within)) = self.custom_kinds.get(name)
            && within.is_none_or(|dialect| dialect == self.default_dialect)
        {
            return Ok((kind, Some(def)));
        }
        let registry = self.cx.registry();
        let declared =
            |name: &str| registry.find(name).and_then(|kind| Some((kind, registry.def(kind)?)));
        let in_dialect = |dialect: &str| declared(&[dialect, ".", name].concat());
        let found = declared(name)
            .or_else(|| in_dialect(self.default_dialect))
            .or_else(|| in_dialect("builtin"));
        let advice = "print the input in generic form (mlir-opt --mlir-print-op-generic)";
        let message = match (found, name.split_once('.')) {
            (Some((kind, def)), _) if def.syntax.parse.is_some() => {
                let within = (def.name != name).then_some(self.default_dialect);
                self.custom_kinds.insert(name, (kind, def, within));
                return Ok((kind, Some(def)));
            }
            (Some(_), _) => format!("'{name}' has no custom form; {advice}"),
            (_, Some((dialect, _))) if !registry.has_dialect(dialect) => {
                format!(
                    "custom op '{name}' is unknown, as is its dialect '{dialect}'; add the dialect, or {advice}"
                )
            }
            _ => format!("custom op '{name}' is unknown; check its name, or {advice}"),
        };
        Err(SyntaxError::new(start, message))
    }

    #[inline]
    fn generic_form(&mut self) -> Result<()> {
        let mut operands = SmallVec::<Operand<'a>, 4>::new();
        self.delimited("(", ")", |parser| parser.operand().map(|operand| operands.push(operand)))?;
        if self.at("[") {
            self.delimited("[", "]", |parser| {
                parser.successor().map(|block| parser.add_successor(block))
            })?;
        }
        if self.eat("<") {
            self.properties()?;
            self.expect(">")?;
        }
        if self.at("(") {
            self.delimited("(", ")", |parser| parser.region(&[]))?;
        }
        // An attribute may repeat a property, and then takes its place.
        self.draft.given.clear();
        self.attr_dict()?;
        self.expect(":")?;
        let (start, mut types) = (self.position(), SmallVec::<TypeId, 8>::new());
        self.parser.signature(&mut types, &mut self.draft.results)?;
        self.add_operands_at(&operands, &types, start)?;
        self.complete()
    }

    fn custom_form(
        &mut self,
        parse: fn(&mut OpParser<'_>) -> Result<()>,
        start: usize,
    ) -> Result<()> {
        parse(self)?;
        self.failure.take().map_or(Ok(()), Err)?;
        let Draft { op, def, .. } = self.draft;
        for _ in self.region_count()..def.map_or(0, required_regions) {
            self.empty_region();
        }
        self.complete()?;
        let Draft { infers, named_results, .. } = self.draft;
        let has_results = |def: &OpDef| {
            def.results.iter().any(|group| group.arity == Arity::One)
                || (named_results > 0 && def.infer.is_some())
        };
        if self.draft.results.is_empty() && (infers || def.is_some_and(has_results)) {
            self.module
                .add_inferred_results(self.slot, op)
                .map_err(|error| SyntaxError::new(start, error))?;
        }
        Ok(())
    }

    /// Reads what stands in `<..>` in the generic form.
    pub(super) fn properties(&mut self) -> Result<()> {
        let (cx, op) = (self.cx, self.draft.op);
        let others = if self.draft.def.is_none() {
            Some(self.attribute()?)
        } else {
            let mut others = Vec::new();
            self.fields_and_entries(&mut others)?;
            check_unique(cx, &mut others)?;
            to_dictionary(cx, &others)
        };
        self.arena_mut().set_other_properties(op, others);
        Ok(())
    }

    /// Reads a dictionary, or an alias of one. Its entries set the op's fields, and the rest go to `others`.
    #[inline]
    pub(super) fn fields_and_entries(&mut self, others: &mut Vec<Entry>) -> Result<()> {
        let (cx, Draft { op, def, given, .. }) = (self.parser.cx, &mut self.draft);
        let (fields, arena) =
            (def.map_or(&[][..], |def| def.fields), self.module.arena_mut(self.slot));
        let mut add = |name: &[u8], value, start| {
            match fields.iter().position(|field| field.name.as_bytes() == name) {
                Some(index) if given.contains(&index) => {
                    return Err(duplicate_key(cx.bytes_attr(name, None), start));
                }
                Some(index) => {
                    given.push(index);
                    arena.set_field(*op, index, Some(value));
                }
                None => others.push((cx.bytes_attr(name, None).id(), value, start)),
            }
            Ok(())
        };
        if self.parser.at("{") {
            return self.parser.entries(add);
        }
        let start = self.parser.position();
        let dictionary = cx.attr(self.parser.attribute()?).as_dictionary();
        let entries =
            dictionary.ok_or_else(|| SyntaxError::new(start, "expected a dictionary"))?.entries();
        entries.iter().try_for_each(|&(name, value)| {
            add(cx.attr(name).as_bytes().unwrap_or_default(), value, start)
        })
    }

    /// Moves the draft's parts into the op.
    #[inline]
    fn complete(&mut self) -> Result<()> {
        let (cx, draft, arena) =
            (self.parser.cx, &mut self.draft, self.module.arena_mut(self.slot));
        arena.init_operands(draft.op, &draft.operands);
        for &ty in &draft.results {
            arena.add_result(draft.op, ty);
        }
        if !draft.attributes.is_empty() {
            check_unique(cx, &mut draft.attributes)?;
            arena.cold_mut(draft.op).attributes = to_dictionary(cx, &draft.attributes);
        }
        arena.index_symbol(cx, draft.op);
        Ok(())
    }

    #[inline]
    pub(super) fn trailing_location(&mut self) -> Result<Option<Place<'a>>> {
        if !self.eat("loc") {
            return Ok(None);
        }
        self.expect("(")?;
        let start = self.position();
        let alias_end = self.at("#").then(|| self.name_end()).transpose()?;
        let place = match alias_end
            .filter(|&end| self.byte(end) != b'<' && !self.text[start..end].contains('.'))
        {
            Some(end) => Place::Alias(self.take(end), start),
            None => Place::Given(self.location()?),
        };
        self.expect(")").map(|()| Some(place))
    }

    /// Sets the location of an op or a block argument.
    #[inline]
    pub(super) fn set_place(&mut self, node: Ix, place: Place<'a>) {
        let location = match place {
            Place::Source(line, column) => self.cx.file_loc(self.file, line, column).id(),
            Place::Given(location) => location,
            Place::Alias(name, start) => {
                return self.late_locations.push((self.slot, node, name, start));
            }
        };
        self.arena_mut().cold_mut(node).loc = location.into();
    }
}

#[inline]
fn to_dictionary(cx: &Context, entries: &[Entry]) -> Option<AttrId> {
    (!entries.is_empty())
        .then(|| cx.dictionary_of(entries.iter().map(|&(name, value, _)| (name, value))).id())
}

pub(super) fn required_regions(def: &OpDef) -> usize {
    def.regions.iter().filter(|region| region.arity == Arity::One).count()
}
