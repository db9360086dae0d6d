//! A rule's actions as terms and statements.

use drr_compiler::pattern::{Action, Build, Checks, Expr, NativeCall, Part, Piece, Sort, Var};

use super::terms::{Call, Id, Literal, OpTerm, Outcome, Statement, Stop, Term, Way, cannot};
use crate::natives::Standard;

impl Way<'_> {
    pub(super) fn rewrite(&mut self, root: Id) -> Outcome {
        std::mem::take(&mut self.conditions)
            .into_iter()
            .try_for_each(|call| self.native(call, false))?;
        let rule = &self.scope.source.rule;
        for action in &rule.actions {
            match action {
                Action::Let(var, expr) => {
                    self.expr(expr, rule.sort(*var)).and_then(|id| self.bind(*var, id))?
                }
                // Only a closure that has the rewriter ends a rule.
                Action::Native(call) => self.native(call, rule.actions.last() == Some(action))?,
                Action::CanReplace(old, new) => {
                    self.can_replace(root, self.read(*old)?, self.read(*new)?)?
                }
                Action::Replace(op, _) | Action::Erase(op) => {
                    let op = self.as_sort(self.read(*op)?, Sort::Op)?;
                    if self.find(op) != self.find(root) {
                        return cannot(
                            "it replaces or erases another op than its root, which MLIR does not check",
                        );
                    }
                    self.replace(
                        root,
                        if let Action::Replace(_, pieces) = action { pieces } else { &[] },
                    )?;
                }
            }
        }
        Ok(())
    }

    fn native(&mut self, call: &NativeCall, is_last: bool) -> Outcome {
        let source = self.scope.source;
        let mut arguments =
            call.arguments.iter().map(|var| self.read(*var)).collect::<Outcome<Vec<_>>>()?;
        // A function that builds gets a location, and any other that sees a new op has to come after it.
        let is_location = |id: &Id| matches!(self.term(*id), Term::Location);
        let is_rewrite = is_last
            || arguments.iter().any(|id| {
                is_location(id) || (self.is_late(*id) && !matches!(self.term(*id), Term::List(..)))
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
        let meaning = position.map(|at| source.natives[at].1.clone()).unwrap_or_default();
        let name = format!(
            "{}.{}",
            source.rule.name,
            position.unwrap_or(source.natives.len() + call.function as usize)
        );
        let results: Vec<Sort> = call.results.iter().map(|var| source.rule.sort(*var)).collect();
        self.statements.push(Statement::Call(Call {
            name,
            meaning,
            arguments,
            results,
            is_rewrite,
        }));
        let statement = self.statements.len() - 1;
        call.results.iter().enumerate().try_for_each(|(index, var)| {
            let output = self.add(Term::Output(source.rule.sort(*var), statement, index));
            self.bind(*var, output)
        })
    }

    fn can_replace(&mut self, root: Id, old: Id, new: Id) -> Outcome {
        // A native function answers for the types of what it builds.
        if self.flatten(&[new]).iter().any(|part| matches!(self.term(*part), Term::Output(..))) {
            return Ok(());
        }
        let (old, new) = (self.type_of(old)?, self.type_of(new)?);
        let def = if let Term::Op(op) = self.term(root) { op.def } else { None };
        if def.is_some_and(|def| def.dialect.compatible.is_some())
            && self.flatten(&[old]) != self.flatten(&[new])
        {
            return cannot(
                "its dialect's `compatible` function decides whether the replacement's type will do",
            );
        }
        self.require_same(old, new)
    }

    fn replace(&mut self, root: Id, pieces: &[Piece]) -> Outcome {
        let values = self.pieces(pieces, Sort::Value)?;
        let results = self.results(root, Part::ALL)?;
        let is_absent = |way: &Self, id: Id| matches!(way.term(id), Term::Absent);
        if values.iter().all(|value| is_absent(self, *value)) {
            let types = self.type_of(results)?;
            if self.size(types).is_none() {
                return cannot(
                    "it erases an op that has any number of results, which must all be unused",
                );
            }
        } else if self.scope.source.rule.checks.is_some_and(|checks| checks.has(Checks::TYPES)) {
            if values.iter().any(|value| is_absent(self, *value)) {
                for (index, value) in (0..).zip(&values) {
                    if !is_absent(self, *value) {
                        self.results(root, Part::At(index))
                            .and_then(|old| self.can_replace(root, old, *value))?;
                    }
                }
            } else {
                let new = self.add(Term::List(Sort::Values, values.clone()));
                self.can_replace(root, results, new)?;
            }
        }
        // Nothing uses a result that has no replacement, so any value will do for it.
        let filler = values.iter().copied().find(|value| !is_absent(self, *value));
        let values = values
            .into_iter()
            .filter_map(|value| if is_absent(self, value) { filler } else { Some(value) });
        self.statements.push(Statement::Replace(root, values.collect()));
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
            Expr::ElementOf(ty) => self.derive(Standard::ELEMENT_OF, self.read(*ty)?),
            Expr::BoolLike(ty) => self.derive(Standard::BOOL_LIKE, self.read(*ty)?),
            Expr::Results(op, part) => self.results(self.read(*op)?, *part)?,
            Expr::Attribute(op, key) => {
                match self.read_as(*op, Sort::Op).and_then(|op| self.attribute(op, *key))? {
                    (attr, is_optional) if !is_optional || self.present.contains(&attr) => attr,
                    _ => return cannot("it takes an attribute that may be absent"),
                }
            }
            Expr::Int(value, ty) => {
                self.add(Term::Literal(Literal::Int(Some(*value)), self.read(*ty)?))
            }
            Expr::Float(value, ty) => {
                self.add(Term::Literal(Literal::Float(Some(*value)), self.read(*ty)?))
            }
            Expr::List(pieces) => {
                let parts = self.pieces(pieces, sort.item().unwrap_or(sort))?;
                self.add(Term::List(sort, parts))
            }
            Expr::Same(var) => self.read(*var)?,
            Expr::Present(var) => match self.term(self.read(*var)?) {
                Term::Absent => return Err(Stop::Never),
                _ if self.is_range(self.read(*var)?) => {
                    return cannot("it needs an optional operand to be there");
                }
                _ => self.read(*var)?,
            },
            Expr::Length(list) => {
                self.type_of(self.read(*list)?).map(|types| self.add(Term::Length(types)))?
            }
            Expr::Regions(..) | Expr::Successors(..) => {
                return cannot("it takes regions or successors");
            }
            Expr::Location(..) => return cannot("it sets a location"),
            Expr::MatchedLocation => self.add(Term::Location),
            Expr::BuildConstant { kind, attr, ty, .. } => {
                let mut op = OpTerm { types: vec![self.read(*ty)?], ..self.kind(*kind) };
                let field = op.def.and_then(|def| def.fields.get(def.constant?));
                op.attributes.extend(field.map(|field| field.name).zip(Some(self.read(*attr)?)));
                if let Term::Attr { .. } = self.term(self.read(*attr)?) {
                    let own = self.type_of(self.read(*attr)?)?;
                    self.require_same(own, op.types[0])?;
                }
                self.push_build(op)
            }
            Expr::Build(build) => self.build(build)?,
        })
    }

    fn push_build(&mut self, op: OpTerm) -> Id {
        let id = self.add(Term::Op(OpTerm { is_new: true, ..op }));
        self.statements.push(Statement::Build(id));
        id
    }

    fn build(&mut self, build: &Build) -> Outcome<Id> {
        let mut op = self.kind(build.name);
        if !build.copy_attributes.is_empty() {
            return cannot("it carries over attributes that it does not name");
        }
        if !build.regions.is_empty()
            || !build.successors.is_empty()
            || op.def.is_some_and(|def| !def.regions.is_empty())
        {
            return cannot("it builds an op with regions or successors");
        }
        let Some(result_types) = &build.result_types else {
            return cannot("an `infer` function gives its new op's types");
        };
        (op.operands, op.types) =
            (self.pieces(&build.operands, Sort::Value)?, self.pieces(result_types, Sort::Type)?);
        for (key, attr) in &build.attributes {
            let (name, attr) = (self.key(&op, *key)?.0, self.read(*attr)?);
            op.attributes
                .extend((!matches!(self.term(attr), Term::Absent)).then_some((name, attr)));
        }
        if build.verify {
            self.require_valid(&op)?;
        }
        let sides = op.def.map(|def| {
            [(def.operand_segments, op.operands.clone()), (def.result_segments, op.types.clone())]
        });
        for (field, groups) in sides.into_iter().flatten() {
            if let Some((def, field)) = op.def.zip(field) {
                let Some(sizes) = self.sizes(&groups) else {
                    return cannot("it builds an op whose segment sizes vary");
                };
                op.attributes.push((def.fields[field].name, sizes));
            }
        }
        Ok(self.push_build(op))
    }

    /// The attribute that holds the size of each group, if those are always the same.
    pub(super) fn sizes(&mut self, groups: &[Id]) -> Option<Id> {
        let sizes: Vec<i32> =
            groups.iter().map(|group| self.size(*group)?.try_into().ok()).collect::<Option<_>>()?;
        Some(self.add(Term::Attr { value: Some(self.scope.cx.i32_array(&sizes).id()), ty: None }))
    }
}
