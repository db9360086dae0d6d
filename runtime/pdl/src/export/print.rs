//! Terms and statements as the body of a `pdl.pattern`.

use std::fmt::{Display, Write};

use drr::{AttrId, Context, Float, Int, TypeId};
use drr_compiler::pattern::{Part, Sort};
use rustc_hash::{FxHashMap, FxHashSet};

use super::natives::Names;
use super::terms::{Call, Id, Literal, OpTerm, Outcome, Statement, Stop, Term, Way, cannot};
use super::{NUMBER, NativeUse, Printed};
use crate::dialects::handles::spell;
use crate::load::signature;
use crate::natives::Standard;

const NO_SUCH_THING: &str = "it uses something that PDL has no name for";

struct Printer<'w, 'a> {
    way: &'w mut Way<'a>,
    functions: &'w mut Names<'a>,
    /// The lines before the rewrite, and those in it.
    sections: [String; 2],
    count: usize,
    names: FxHashMap<Id, String>,
    /// The name of the results of each statement that is a call.
    outputs: FxHashMap<usize, String>,
    open: FxHashSet<Id>,
    /// The roots' trees are being printed, which are all that can bind a name.
    is_binding: bool,
    natives: Vec<NativeUse>,
}

/// A literal as an attribute of that type. `None` if it takes a native function to tell.
fn in_type(cx: &Context, literal: Literal, ty: Option<TypeId>) -> Outcome<Option<AttrId>> {
    let Some((ty, element)) = ty.map(|ty| (ty, cx.ty(ty).element_type())) else { return Ok(None) };
    let width = if element == TypeId::INDEX {
        Some(64)
    } else {
        element.bit_width().filter(|_| element.is_integer())
    };
    let attr = match (literal, width, element.float_kind()) {
        (Literal::Int(Some(value)), Some(width @ ..=128), _) => {
            Int::fit(width, value).and_then(|int| cx.int_attr(ty, int))
        }
        (Literal::Float(Some(value)), _, Some(kind)) => {
            Float::fit(kind, value).and_then(|float| cx.float_attr(ty, float))
        }
        (Literal::Int(_), Some(_), _) | (Literal::Float(_), _, Some(_)) => return Ok(None),
        _ => None,
    };
    attr.map(|attr| Some(attr.id())).ok_or(Stop::Never)
}

impl<'a> Way<'a> {
    pub(super) fn print(&mut self, functions: &mut Names<'a>) -> Outcome<Printed> {
        // Only now is all known of the types, and so of what a literal is.
        self.settle_derived()?;
        for index in 0..self.statements.len() {
            if let Statement::IsLiteral(attr, literal, ty) = self.statements[index]
                && let Some(call) =
                    self.literal_test(attr, literal, ty.and_then(|ty| self.known_type(ty)))?
            {
                self.statements[index] = Statement::Call(call);
            }
        }
        let name = if let Term::Op(op) = self.term(self.root()) { op.name } else { None };
        let (roots, statements) = (self.roots.clone(), self.statements.clone());
        let (sections, names, outputs, open, natives) = Default::default();
        let mut printer = Printer {
            way: self,
            functions,
            sections,
            count: 0,
            names,
            outputs,
            open,
            is_binding: true,
            natives,
        };
        let roots = roots.iter().map(|root| printer.name(*root)).collect::<Outcome<Vec<_>>>()?;
        let root = &roots[0];
        printer.is_binding = false;
        statements
            .iter()
            .enumerate()
            .try_for_each(|(index, statement)| printer.statement(index, statement))?;
        let Printer { sections: [matching, rewriting], natives, .. } = printer;
        Ok(Printed {
            root: name,
            body: format!("{matching}    rewrite {root} {{\n{rewriting}    }}\n"),
            natives,
        })
    }

    fn literal_test(
        &mut self,
        attr: Id,
        literal: Literal,
        ty: Option<TypeId>,
    ) -> Outcome<Option<Call>> {
        if let Some(value) = in_type(self.scope.cx, literal, ty)? {
            let constant = self.add(Term::Attr { value: Some(value), ty: None });
            return self.unify(attr, constant).map(|()| None);
        }
        let is_narrow_scalar =
            |ty: drr::Type<'_>| !ty.is_shaped() && ty.bit_width().is_none_or(|width| width <= 128);
        Ok(Some(match literal {
            Literal::Int(None) | Literal::Float(None)
                if ty.is_some_and(|ty| is_narrow_scalar(self.scope.cx.ty(ty))) =>
            {
                return Ok(None);
            }
            Literal::Int(None) => Standard::IS_INT.called_with(vec![attr]),
            Literal::Float(None) => Standard::IS_FLOAT.called_with(vec![attr]),
            Literal::Int(_) => Standard::INT_IS.called_with(vec![attr, self.widest(literal)?]),
            Literal::Float(_) => Standard::FLOAT_IS.called_with(vec![attr, self.widest(literal)?]),
        }))
    }

    /// A literal as an argument for a standard function.
    fn widest(&mut self, literal: Literal) -> Outcome<Id> {
        let cx = self.scope.cx;
        let ty = if let Literal::Int(_) = literal {
            cx.int_type(128).map(|ty| ty.id())
        } else {
            Some(TypeId::F64)
        };
        let value = in_type(cx, literal, ty)?;
        Ok(self.add(Term::Attr { value, ty: None }))
    }
}

impl Printer<'_, '_> {
    fn line(&mut self, is_late: bool, text: impl Display) {
        _ = writeln!(
            self.sections[usize::from(is_late)],
            "{}{text}",
            if is_late { "      " } else { "    " }
        );
    }

    fn define(&mut self, is_late: bool, count: usize, text: impl Display) -> String {
        let name = format!("%{}", self.count);
        self.count += 1;
        let count = if count > 1 { format!(":{count}") } else { String::new() };
        self.line(is_late, format_args!("{name}{count} = {text}"));
        name
    }

    /// `%a, %b : type, type`
    fn list(&mut self, ids: &[Id]) -> Outcome<String> {
        let names = ids.iter().map(|id| self.name(*id)).collect::<Outcome<Vec<_>>>()?;
        Ok(format!("{} : {}", names.join(", "), types(ids.iter().map(|id| self.way.sort(*id)))?))
    }

    /// A list between `open` and a parenthesis, or nothing if it is empty.
    fn group(&mut self, open: &str, ids: &[Id]) -> Outcome<String> {
        Ok(if ids.is_empty() { String::new() } else { format!("{open}{})", self.list(ids)?) })
    }

    fn statement(&mut self, index: usize, statement: &Statement) -> Outcome {
        match statement {
            Statement::IsLiteral(..) => {}
            Statement::Build(op) => _ = self.name(*op)?,
            Statement::Call(call) => {
                self.call(call).map(|name| _ = self.outputs.insert(index, name))?
            }
            Statement::Replace(op, values) => {
                let (op, values) =
                    (self.name(*op)?, self.group(" with (", &self.way.flatten(values))?);
                self.line(
                    true,
                    format_args!(
                        "{} {op}{values}",
                        if values.is_empty() { "erase" } else { "replace" }
                    ),
                );
            }
        }
        Ok(())
    }

    fn call(&mut self, call: &Call) -> Outcome<String> {
        let Call { name, mut meaning, arguments, results, is_rewrite, is_rule_code } = call.clone();
        // A constraint cannot make a range, so it gets the parts of one. It also needs at least one argument.
        let mut arguments = if is_rewrite { arguments } else { self.way.flatten(&arguments) };
        if arguments.is_empty() && results.is_empty() && !is_rewrite {
            arguments.push(self.way.root());
            meaning += " // it gets the root, and has no use for it";
        }
        // See `NativeUse::takes_number`.
        if !is_rewrite && !results.is_empty() {
            arguments.push(self.way.add(Term::PatternNumber));
        }
        if !is_rewrite && arguments.iter().any(|id| self.way.is_late(*id)) {
            return cannot("it tests something that its rewrite makes");
        }
        let (role, listed) =
            (if is_rewrite { "rewrite" } else { "constraint" }, self.group("(", &arguments)?);
        let sorts: Vec<Sort> = arguments.iter().map(|id| self.way.sort(*id)).collect();
        let labels = arguments.iter().filter(|_| is_rule_code).map(|id| self.way.label(*id));
        let arguments = labels.map(str::to_owned).collect();
        let signature = signature(&sorts, &results);
        let native = NativeUse { name, is_rewrite, signature, arguments, meaning };
        let native = self.functions.unique(native, is_rule_code.then_some(self.way.scope.source));
        let name = self.way.scope.cx.string_attr(&native.name);
        let mut text = format!("apply_native_{role} {name}{listed}");
        self.natives.push(native);
        if results.is_empty() {
            self.line(is_rewrite, std::mem::take(&mut text));
            return Ok(text);
        }
        let types = types(results.iter().copied())?;
        Ok(self.define(is_rewrite, results.len(), format_args!("{text} : {types}")))
    }

    /// The name of a term, which is defined here if it is not yet.
    fn name(&mut self, id: Id) -> Outcome<String> {
        let id = self.way.find(id);
        // MLIR compares two operands that are one result only if each has a `pdl.result` of its own.
        let is_result = matches!(self.way.term(id), Term::Value { result_of: Some(_), .. });
        if let Some(name) = self.names.get(&id).filter(|_| !(is_result && self.is_binding)) {
            return Ok(name.clone());
        }
        if !self.open.insert(id) {
            return cannot("it matches an op that uses its own result");
        }
        let name = self.first_name(id)?;
        self.open.remove(&id);
        self.names.insert(id, name.clone());
        Ok(name)
    }

    fn first_name(&mut self, id: Id) -> Outcome<String> {
        let (cx, is_late) = (self.way.scope.cx, self.way.is_late(id));
        let text = match self.way.term(id).clone() {
            Term::Type(Some(ty)) => format!("type : {}", cx.ty(ty)),
            Term::Attr { value: Some(value), ty } => {
                if ty.is_some_and(|ty| {
                    self.way.known_type(ty) != cx.attr(value).ty().map(|ty| ty.id())
                }) {
                    return cannot("it takes the type of an attribute whose value it also gives");
                }
                format!("attribute = {}", cx.attr(value))
            }
            Term::Value { result_of: Some((op, part)), .. } => match (part, self.name(op)?) {
                (Part::At(index), op) => format!("result {index} of {op}"),
                (Part::Group(index) | Part::InGroup(index), op) => {
                    format!(
                        "results {index} of {op} -> {}",
                        types([self.way.sort(id)].into_iter())?
                    )
                }
                (_, op) => format!("results of {op}"),
            },
            Term::Op(op) if op.is_new || self.is_binding => self.op(op)?,
            Term::List(sort, parts) if !self.is_binding => match &self.way.flatten(&parts)[..] {
                [] => format!("range : {}", types([sort].into_iter())?),
                parts => format!("range {}", self.list(parts)?),
            },
            Term::Literal(literal, ty) => match in_type(cx, literal, self.way.known_type(ty))? {
                Some(value) => format!("attribute = {}", cx.attr(value)),
                None => {
                    let function = if let Literal::Int(_) = literal {
                        Standard::INT_ATTR
                    } else {
                        Standard::FLOAT_ATTR
                    };
                    let value = self.way.widest(literal)?;
                    return self.call(&function.called_with(vec![ty, value]));
                }
            },
            Term::PatternNumber => return Ok(NUMBER.to_owned()),
            Term::Derived(function, from) => return self.call(&function.called_with(vec![from])),
            Term::Output(_, statement, index) => {
                let name =
                    self.outputs.get(&statement).ok_or(Stop::Inexpressible(NO_SUCH_THING))?;
                let is_one = matches!(&self.way.statements[statement], Statement::Call(call) if call.results.len() == 1);
                return Ok(if is_one { name.clone() } else { format!("{name}#{index}") });
            }
            _ if !self.is_binding => return cannot(NO_SUCH_THING),
            Term::Type(None) => "type".to_owned(),
            Term::Types => "types".to_owned(),
            Term::Attr { ty: None, .. } => "attribute".to_owned(),
            Term::Attr { ty: Some(ty), .. } => format!("attribute : {}", self.name(ty)?),
            Term::Value { ty, .. } => format!(
                "operand{} : {}",
                if self.way.is_range(id) { "s" } else { "" },
                self.name(ty)?
            ),
            _ => return cannot(NO_SUCH_THING),
        };
        Ok(self.define(is_late, 1, text))
    }

    fn op(&mut self, mut op: OpTerm) -> Outcome<String> {
        let cx = self.way.scope.cx;
        let operands = self.way.flatten(&op.operands);
        op.attributes.retain(|(_, attr)| !self.way.is_absent(*attr));
        if !op.is_new {
            self.check_layout(&mut op, &operands)?;
        }
        let name = op.name.map(|name| format!(" {}", cx.string_attr(name))).unwrap_or_default();
        let operands = self.group("(", &operands)?;
        let attribute = |(name, attr): &(&str, Id)| {
            Ok(format!("{} = {}", cx.string_attr(name), self.name(*attr)?))
        };
        let attributes =
            op.attributes.iter().map(attribute).collect::<Outcome<Vec<_>>>()?.join(", ");
        let attributes =
            if attributes.is_empty() { attributes } else { format!(" {{{attributes}}}") };
        Ok(format!(
            "operation{name}{operands}{attributes}{}",
            self.group(" -> (", &self.way.flatten(&op.types))?
        ))
    }

    /// Makes sure that MLIR divides a matched op's operands among `listed` as the rule does.
    fn check_layout(&mut self, op: &mut OpTerm, listed: &[Id]) -> Outcome {
        let way = &mut *self.way;
        let Some((def, field)) = op.def.and_then(|def| Some((def, def.operand_segments?))) else {
            let is_sound = listed.iter().rev().skip(1).all(|operand| !way.is_range(*operand));
            let is_split =
                |def: &drr::def::OpDef| def.same_size && listed.len() != op.operands.len();
            return if is_sound && !op.def.is_some_and(is_split) {
                Ok(())
            } else {
                cannot("MLIR cannot match an operand after a range")
            };
        };
        if let Some(sizes) = way.sizes(&op.operands) {
            op.attributes.push((def.fields[field].name, sizes));
            return Ok(());
        }
        // From the first range on, MLIR takes each entry as a whole group. Before it, as one operand.
        let first_range = listed.iter().position(|operand| way.is_range(*operand)).unwrap_or(0);
        let is_sound = op.operands.iter().all(|group| way.flatten(&[*group]).len() == 1)
            && def.operands[..first_range].iter().all(|group| group.arity == drr::def::Arity::One);
        if is_sound { Ok(()) } else { cannot("MLIR cannot match part of a group of operands") }
    }
}

fn types(sorts: impl Iterator<Item = Sort>) -> Outcome<String> {
    let spelled: Option<Vec<String>> = sorts.map(spell).collect();
    spelled.map(|types| types.join(", ")).ok_or(Stop::Inexpressible(NO_SUCH_THING))
}
