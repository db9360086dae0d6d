//! A rule's actions as terms and statements.

use drr::def::Arity;
use drr_compiler::pattern::{Action, Build, Checks, Expr, NativeCall, Part, Piece, Sort, Var};

use super::terms::{Call, Id, Literal, OpTerm, Outcome, Statement, Term, Way, cannot};
use crate::natives::Standard;

impl Way<'_> {
    pub(super) fn rewrite(&mut self) -> Outcome {
        std::mem::take(&mut self.conditions)
            .into_iter()
            .try_for_each(|call| self.native(call, false))?;
        let (rule, mut removals) = (&self.scope.source.rule, Vec::new());
        for action in &rule.actions {
            match action {
                Action::Let(var, expr) => {
                    self.expr(expr, rule.sort(*var)).and_then(|id| self.bind(*var, id))?
                }
                // Only a closure that has the rewriter ends a rule.
                Action::Native(call) => self.native(call, rule.actions.last() == Some(action))?,
                Action::CanReplace(old, new) => {
                    self.can_replace(self.read(*old)?, self.read(*new)?)?
                }
                Action::Replace(op, pieces) => removals.push(self.removal(*op, pieces)?),
                Action::Erase(op) => removals.push(self.removal(*op, &[])?),
            }
        }
        match &removals[..] {
            [] => {}
            [(op, values)] if self.is_plain_removal(*op, values) => self.replace_root(values)?,
            _ => self.commit(&removals),
        }
        Ok(())
    }

    /// Whether the match proves that `pdl.replace` or `pdl.erase` is safe.
    fn is_plain_removal(&self, op: Id, values: &[Id]) -> bool {
        let skips_unknown_result = values.iter().any(|value| self.is_absent(*value))
            && values.iter().any(|value| self.is_range(*value));
        self.roots.len() == 1 && self.find(op) == self.find(self.root()) && !skips_unknown_result
    }

    fn native(&mut self, call: &NativeCall, is_last: bool) -> Outcome {
        let source = self.scope.source;
        let mut arguments =
            call.arguments.iter().map(|var| self.read(*var)).collect::<Outcome<Vec<_>>>()?;
        let snippets = source.layout.snippets.iter().filter(|it| it.function == call.function);
        for snippet in snippets {
            self.labels
                .extend(arguments.iter().copied().zip(snippet.inputs.iter().map(String::as_str)));
        }
        // A function that builds gets a location, and any other that sees a new op has to come after it.
        let is_location = |id: &Id| matches!(self.term(*id), Term::DefaultLocation);
        let is_rewrite = is_last
            || arguments.iter().any(|id| {
                self.sort(*id) == Sort::Loc
                    || (self.is_late(*id) && !matches!(self.term(*id), Term::List(..)))
            });
        arguments.retain(|id| !is_location(id));
        if call.results.is_empty() && !is_rewrite {
            self.guarded.extend(&arguments);
        }
        for id in &self.guarded {
            if arguments.iter().all(|known| self.find(*known) != self.find(*id)) {
                arguments.push(*id);
            }
        }

        let position = source.natives.iter().position(|(function, _)| *function == call.function);
        let mut meaning = source.native(call.function).to_owned();
        for id in arguments.iter().filter(|id| self.is_absent(**id)) {
            meaning += &format!(" // `{}` is `None`", self.label(*id));
        }
        arguments.retain(|id| !self.is_absent(*id));
        let number = position.unwrap_or(source.natives.len() + call.function as usize);
        let outputs = self.push_call(Call {
            name: format!("{}.{number}", source.rule.name),
            meaning,
            arguments,
            results: call.results.iter().map(|var| source.rule.sort(*var)).collect(),
            is_rewrite,
            is_rule_code: true,
        });
        call.results.iter().zip(outputs).try_for_each(|(var, output)| self.bind(*var, output))
    }

    /// `old` is some results of a matched op.
    fn can_replace(&mut self, old: Id, new: Id) -> Outcome {
        let (old, op) = (self.as_sort(old, Sort::Value)?, self.as_sort(old, Sort::Op)?);
        let (old_types, new_types) = (self.type_of(old)?, self.type_of(new)?);
        if self.flatten(&[old_types]) == self.flatten(&[new_types]) {
            return Ok(());
        }
        let def = if let Term::Op(op) = self.term(op) { op.def } else { None };
        let lenient = def.map(|def| def.dialect).filter(|dialect| dialect.compatible.is_some());
        if lenient.is_none() && !self.is_hidden(new_types) {
            return self.require_same(old_types, new_types);
        }
        self.require_replaces(old, new, lenient.map(|dialect| dialect.name));
        Ok(())
    }

    /// An op that goes, and its new values, whose types have been tested. One is absent if its result is unused.
    fn removal(&mut self, op: Var, pieces: &[Piece]) -> Outcome<(Id, Vec<Id>)> {
        let (op, values) = (self.read_as(op, Sort::Op)?, self.pieces(pieces, Sort::Value)?);
        if values.is_empty()
            || !self.scope.source.rule.checks.is_some_and(|it| it.has(Checks::TYPES))
        {
            return Ok((op, values));
        }
        if values.iter().any(|value| self.is_absent(*value)) {
            for (index, value) in (0..).zip(&values) {
                if !self.is_absent(*value) {
                    self.results(op, Part::At(index))
                        .and_then(|old| self.can_replace(old, *value))?;
                }
            }
        } else {
            let new = self.add(Term::List(Sort::Values, values.clone()));
            self.results(op, Part::ALL).and_then(|old| self.can_replace(old, new))?;
        }
        Ok((op, values))
    }

    fn replace_root(&mut self, values: &[Id]) -> Outcome {
        // Nothing uses a result that has no replacement, so any value will do for it.
        let filler = values.iter().copied().find(|value| !self.is_absent(*value));
        // The pattern tests that only of results which it can name.
        let types = self.results(self.root(), Part::ALL).and_then(|all| self.type_of(all))?;
        if values.is_empty() && self.size(types).is_none() {
            self.call(Standard::HAS_NO_USER, vec![self.root()]);
        }
        let values =
            values.iter().filter_map(|it| if self.is_absent(*it) { filler } else { Some(*it) });
        self.statements.push(Statement::Replace(self.root(), values.collect()));
        Ok(())
    }

    fn pieces(&mut self, pieces: &[Piece], item: Sort) -> Outcome<Vec<Id>> {
        pieces.iter().map(|piece| self.read_as(piece.var(), item)).collect()
    }

    fn read_as(&mut self, var: Var, sort: Sort) -> Outcome<Id> {
        self.as_sort(self.read(var)?, sort)
    }

    fn expr(&mut self, expr: &Expr, sort: Sort) -> Outcome<Id> {
        Ok(match expr {
            Expr::Constant(constant) => self.constant(*constant)?,
            Expr::TypeOf(var) => self.type_of(self.read(*var)?)?,
            Expr::ElementOf(ty) => self.derive(Standard::ELEMENT_OF, self.read(*ty)?)?,
            Expr::BoolLike(ty) => self.derive(Standard::BOOL_LIKE, self.read(*ty)?)?,
            Expr::Results(op, part) => self.results(self.read(*op)?, *part)?,
            Expr::Attribute(op, key) => {
                self.read_as(*op, Sort::Op).and_then(|op| self.attribute(op, *key))?
            }
            Expr::Int(value, ty) => self.new_literal(Literal::Int(Some(*value)), *ty)?,
            Expr::Float(value, ty) => self.new_literal(Literal::Float(Some(*value)), *ty)?,
            Expr::List(pieces) => {
                let parts = self.pieces(pieces, sort.item().unwrap_or(sort))?;
                self.add(Term::List(sort, parts))
            }
            Expr::Same(var) => self.read(*var)?,
            Expr::Present(var) => self.present(self.read(*var)?)?,
            Expr::Length(list) => {
                self.type_of(self.read(*list)?).map(|types| self.add(Term::Length(types)))?
            }
            Expr::Regions(..) | Expr::Successors(..) => {
                return cannot("it takes regions or successors");
            }
            Expr::Location(name, sources) => {
                let name = name.map(|name| self.constant(name)).transpose()?;
                let sources = sources.iter().map(|var| self.read(*var)).collect::<Outcome<_>>()?;
                self.add(Term::Location(name, sources))
            }
            Expr::MatchedLocation => self.add(Term::DefaultLocation),
            Expr::BuildConstant { kind, attr, ty, loc } => {
                let mut op = OpTerm { types: vec![self.read(*ty)?], ..self.kind(*kind) };
                let field = op.def.and_then(|def| def.fields.get(def.constant?));
                op.attributes.extend(field.map(|field| field.name).zip(Some(self.read(*attr)?)));
                if let Term::Attr { .. } = self.term(self.read(*attr)?) {
                    let own = self.type_of(self.read(*attr)?)?;
                    self.require_same(own, op.types[0])?;
                }
                self.push_build(op, *loc)?
            }
            Expr::Build(build) => self.build(build)?,
        })
    }

    fn new_literal(&mut self, literal: Literal, ty: Var) -> Outcome<Id> {
        let ty = self.read(ty)?;
        self.pin(ty).map(|()| self.add(Term::Literal(literal, ty)))
    }

    fn push_build(&mut self, op: OpTerm, location: Var) -> Outcome<Id> {
        let id = self.add(Term::Op(OpTerm { is_new: true, ..op }));
        self.statements.push(Statement::Build(id));
        if let Term::Location(name, sources) = self.term(self.read(location)?).clone() {
            self.locate(id, name, &sources);
        }
        Ok(id)
    }

    fn build(&mut self, build: &Build) -> Outcome<Id> {
        let mut op = self.kind(build.name);
        if !build.regions.is_empty()
            || !build.successors.is_empty()
            || op.def.is_some_and(|def| !def.regions.is_empty())
        {
            return cannot("it builds an op with regions or successors");
        }
        op.operands = self.pieces(&build.operands, Sort::Value)?;
        for (key, attr) in &build.attributes {
            let (name, attr) = (self.key(&op, *key)?.0, self.read(*attr)?);
            op.attributes.extend((!self.is_absent(attr)).then_some((name, attr)));
        }
        op.types = match &build.result_types {
            Some(types) => self.pieces(types, Sort::Type)?,
            None => {
                let groups = op.def.into_iter().flat_map(|def| def.results);
                let sorts =
                    groups.map(|it| if it.arity == Arity::One { Sort::Type } else { Sort::Types });
                self.inferred(&op, sorts.collect())
            }
        };
        if build.verify {
            self.require_valid(&op)?;
        }
        let sides = op.def.map(|def| {
            [(def.operand_segments, op.operands.clone()), (def.result_segments, op.types.clone())]
        });
        for (field, groups) in sides.into_iter().flatten() {
            if let Some((def, field)) = op.def.zip(field) {
                let sizes = self.sizes(&groups).unwrap_or_else(|| self.counted_sizes(&groups));
                op.attributes.push((def.fields[field].name, sizes));
            }
        }
        let built = self.push_build(op, build.loc)?;
        for from in &build.copy_attributes {
            let from = self.read_as(*from, Sort::Op)?;
            self.call(Standard::COPY_ATTRIBUTES, vec![built, from]);
        }
        Ok(built)
    }

    /// The attribute that holds the size of each group, if those are always the same.
    pub(super) fn sizes(&mut self, groups: &[Id]) -> Option<Id> {
        let sizes: Vec<i32> =
            groups.iter().map(|group| self.size(*group)?.try_into().ok()).collect::<Option<_>>()?;
        Some(self.add(Term::Attr { value: Some(self.scope.cx.i32_array(&sizes).id()), ty: None }))
    }
}
