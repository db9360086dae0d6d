//! Checking that a format says each part of its op once, and that what it prints can be read back.

use super::{Compiled, Element, Groups, Values};
use crate::shape::{Arity, Field, Group, OpShape, Presence, TypeExpr};

pub fn check(elements: Vec<Element>, op: &OpShape) -> Result<Compiled, Vec<String>> {
    let part = |prefix: &str, name: &str, suffix: &str, arity| Part {
        spelling: format!("{prefix}{name}{suffix}"),
        may_be_absent: arity != Arity::One,
        is_said: false,
    };
    let types = |groups: &[Group]| {
        groups.iter().map(|group| part("type($", &group.name, ")", group.arity)).collect()
    };
    let arity =
        |presence| if presence == Presence::Required { Arity::One } else { Arity::Optional };
    let mut checker = Checker {
        op,
        parts: [
            op.operands.iter().map(|group| part("$", &group.name, "", group.arity)).collect(),
            op.regions.iter().map(|group| part("$", &group.name, "", Arity::Optional)).collect(),
            op.successors.iter().map(|group| part("$", &group.name, "", group.arity)).collect(),
            op.fields
                .iter()
                .map(|field| part("$", &field.name, "", arity(field.presence)))
                .collect(),
            types(&op.operands),
            types(&op.results),
            ["attr-dict", "prop-dict"].map(|name| part("", name, "", Arity::One)).into(),
        ],
        problems: Vec::new(),
    };
    checker.sequence(&elements, false, None);
    let says_results = checker.parts[Kind::ResultType as usize].iter().any(|part| part.is_said);
    let infers_results = op.has_infer && !says_results;
    let assumed = checker.check_complete(infers_results);
    if checker.problems.is_empty() {
        Ok(Compiled { elements, assumed, infers_results })
    } else {
        Err(checker.problems)
    }
}

/// The lists of [`Checker::parts`].
#[derive(Clone, Copy)]
enum Kind {
    Operand,
    Region,
    Successor,
    Field,
    OperandType,
    ResultType,
    Dictionary,
}

struct Part {
    spelling: String,
    may_be_absent: bool,
    is_said: bool,
}

struct Checker<'a> {
    op: &'a OpShape,
    parts: [Vec<Part>; 7],
    problems: Vec<String>,
}

fn is_whitespace(element: &Element) -> bool {
    matches!(element, Element::Space | Element::NoSpace | Element::Newline)
}

/// The parts that an element says by itself.
fn parts_of(element: &Element) -> Vec<(Kind, Groups)> {
    let types = |values| match values {
        Values::Operands(groups) => (Kind::OperandType, groups),
        Values::Results(groups) => (Kind::ResultType, groups),
    };
    match *element {
        Element::Operands(groups) => vec![(Kind::Operand, groups)],
        Element::Regions(groups) => vec![(Kind::Region, groups)],
        Element::Successors(groups) => vec![(Kind::Successor, groups)],
        Element::Field { index, .. } => vec![(Kind::Field, Groups::One(index))],
        Element::Types(values) => vec![types(values)],
        Element::FunctionalType(inputs, results) => vec![types(inputs), types(results)],
        Element::AttrDict { .. } => vec![(Kind::Dictionary, Groups::One(0))],
        Element::PropDict => vec![(Kind::Dictionary, Groups::One(1))],
        _ => Vec::new(),
    }
}

impl Checker<'_> {
    fn report(&mut self, problem: impl Into<String>) {
        self.problems.push(problem.into());
    }

    /// `optional` is set where the elements may be left out, as the one at `anchor` decides.
    fn sequence(&mut self, elements: &[Element], optional: bool, anchor: Option<usize>) {
        for (position, element) in elements.iter().enumerate() {
            if let Element::Field { index, .. } = element
                && let Field { name, presence: Presence::Optional, .. } = &self.op.fields[*index]
                && anchor != Some(position)
            {
                self.report(format!("`${name}` may be absent, so it needs a group of its own, such as (`{name}` ${name}^)?"));
            }
        }
        elements.iter().for_each(|element| self.element(element, optional));
        let visible: Vec<&Element> =
            elements.iter().filter(|element| !is_whitespace(element)).collect();
        visible.windows(2).for_each(|pair| self.check_neighbours(pair[0], pair[1]));
    }

    fn element(&mut self, element: &Element, optional: bool) {
        for (kind, groups) in parts_of(element) {
            self.say(kind, groups, optional);
        }
        match element {
            Element::Optional { then, anchor, otherwise } => {
                self.check_group(then, *anchor);
                self.sequence(then, true, Some(*anchor));
                self.sequence(otherwise, true, None);
            }
            Element::AnyOrder(clauses) => {
                for clause in clauses {
                    if !matches!(clause.as_slice(), [Element::Literal(_), _, ..]) {
                        self.report(
                            "each clause of an `oilist` is a literal, then what it introduces",
                        );
                    }
                    self.sequence(
                        clause,
                        true,
                        clause.iter().position(|element| !parts_of(element).is_empty()),
                    );
                }
            }
            Element::Custom(name, arguments) => {
                for argument in arguments {
                    let parts = parts_of(argument);
                    if parts.is_empty() {
                        self.report(format!("`custom<{name}>` takes variables, `type(..)`, `attr-dict` and `ref(..)`"));
                    }
                    parts.into_iter().for_each(|(kind, groups)| self.say(kind, groups, optional));
                }
            }
            _ => {}
        }
    }

    fn say(&mut self, kind: Kind, groups: Groups, optional: bool) {
        let parts = &mut self.parts[kind as usize];
        let is_divisible =
            parts.iter().filter(|part| part.may_be_absent).count() < 2 || self.op.same_size;
        if groups == Groups::All
            && !is_divisible
            && matches!(kind, Kind::Operand | Kind::ResultType)
        {
            self.problems.push(
                "several groups vary in size, so the format must name each by itself".to_owned(),
            );
        }
        let chosen = parts
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| [Groups::All, Groups::One(*index)].contains(&groups));
        for (_, part) in chosen {
            if std::mem::replace(&mut part.is_said, true) {
                self.problems.push(format!("the format has `{}` twice", part.spelling));
            } else if optional && !part.may_be_absent {
                self.problems.push(format!(
                    "`{}` is always there, so it cannot be in an optional group",
                    part.spelling
                ));
            }
        }
    }

    fn check_group(&mut self, then: &[Element], anchor: usize) {
        let is_part = |element: &Element| {
            use Element::{Custom, Field, Operands, Regions, Successors, Types};
            matches!(
                element,
                Field { .. } | Operands(_) | Regions(_) | Successors(_) | Types(_) | Custom(..)
            )
        };
        if !is_part(&then[anchor]) {
            self.report("the anchor `^` of an optional group must be a variable, a `type(..)` or a `custom`");
        }
        match then.iter().find(|element| !is_whitespace(element)) {
            Some(Element::Field { index, .. }) if self.op.fields[*index].ty == "Unit" => {
                self.report("a `Unit` field has no text, so it cannot start an optional group");
            }
            Some(Element::Literal(_)) | None => {}
            Some(first) if is_part(first) => {}
            Some(_) => self.report("an optional group must start with a literal, a variable, a `type(..)` or a `custom`"),
        }
    }

    fn check_neighbours(&mut self, first: &Element, second: &Element) {
        let start = match second {
            Element::Optional { then, .. } => {
                then.iter().find(|element| !is_whitespace(element)).unwrap_or(second)
            }
            _ => second,
        };
        let end = match first {
            Element::Optional { then, .. } => {
                then.iter().rfind(|element| !is_whitespace(element)).unwrap_or(first)
            }
            _ => first,
        };
        match (end, start) {
            (Element::AttrDict { keyword: false }, Element::Regions(_)) => {
                self.report("a region after `attr-dict` would be read as the dictionary; use `attr-dict-with-keyword`");
            }
            (Element::Field { index, .. }, Element::Literal(literal)) if literal == ":" => {
                let field = &self.op.fields[*index];
                if ["Any", "Attribute", "Typed", "Int", "Float", "DenseElements"]
                    .contains(&field.ty.as_str())
                {
                    self.report(format!(
                        "a `:` after `${}` would be read as the start of its own type",
                        field.name
                    ));
                }
            }
            _ => {}
        }
    }

    /// Gives [`Compiled::assumed`].
    fn check_complete(&mut self, infers_results: bool) -> Vec<String> {
        let required = [Kind::Operand, Kind::Region, Kind::Successor]
            .map(|kind| &self.parts[kind as usize][..]);
        let required =
            required.into_iter().flatten().chain(&self.parts[Kind::Dictionary as usize][..1]);
        let missing = required
            .filter(|part| !part.is_said)
            .map(|part| format!("the format lacks `{}`", part.spelling));
        self.problems.extend(missing);

        let operands = self.op.operands.iter().zip(&self.parts[Kind::OperandType as usize]);
        let results = self.op.results.iter().zip(&self.parts[Kind::ResultType as usize]);
        let is_bound = |param: usize| {
            let binds = |(group, part): (&Group, &Part)| {
                group.ty == TypeExpr::Param(param) && part.is_said && !part.may_be_absent
            };
            self.op.params[param].exact().is_some()
                || operands.clone().chain(results.clone()).any(binds)
        };
        let is_implied = |group: &Group| match &group.ty {
            TypeExpr::Param(param) | TypeExpr::ElementOf(param) | TypeExpr::BoolLike(param) => {
                is_bound(*param)
            }
            TypeExpr::TypeOf(field) => self.op.fields[*field].presence != Presence::Optional,
            TypeExpr::Constraint(constraint) => constraint.exact().is_some(),
        };
        let unknown_results = results.clone().filter(|(group, _)| {
            !infers_results && (group.arity != Arity::One || !is_implied(group))
        });
        let unknown =
            operands.clone().filter(|(group, _)| !is_implied(group)).chain(unknown_results);
        let (mut reported, mut assumed) = (Vec::new(), Vec::new());
        for (group, part) in unknown.filter(|(_, part)| !part.is_said) {
            let is_countable = group.arity == Arity::One || self.op.operands.contains(group);
            if is_countable
                && matches!(&group.ty, TypeExpr::Constraint(constraint) if constraint.is_opaque())
            {
                assumed.push(group.name.clone());
                continue;
            }
            // One type settles all that share its parameter.
            if let TypeExpr::Param(param) | TypeExpr::ElementOf(param) | TypeExpr::BoolLike(param) =
                group.ty
            {
                if reported.contains(&param) {
                    continue;
                }
                reported.push(param);
            }
            self.problems
                .push(format!("the format lacks `{}`, which nothing else implies", part.spelling));
        }
        assumed
    }
}
