//! For the `pdl` dialect, which both MLIR and drr load.

use crate::rules::{Set, Term, qualified};

pub fn rules(set: &Set) -> String {
    let pattern = |(lhs, rhs): &(Term, Term)| {
        let mut pattern = Pattern { lines: vec!["%type = type".to_owned()] };
        let root = pattern.operation(lhs, Some("%type"), false);
        pattern.lines.push(format!("rewrite {root} {{"));
        let replacement = pattern.value(rhs, true);
        let benefit = lhs.parts().into_iter().filter(|part| !matches!(part, Term::Var(_))).count();
        let body = pattern.lines.join("\n  ");
        format!(
            "pdl.pattern : benefit({benefit}) {{\n  {body}\n  replace {root} with ({replacement} : !pdl.value)\n  }}\n}}\n"
        )
    };
    set.commuted().iter().map(pattern).collect()
}

struct Pattern {
    lines: Vec<String>,
}

impl Pattern {
    fn define(&mut self, text: &str) -> String {
        let name = format!("%{}", self.lines.len());
        self.lines.push(format!("{name} = {text}"));
        name
    }

    fn named(&mut self, name: &str, what: &str) -> String {
        let line = format!("%{name} = {what}");
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
        format!("%{name}")
    }

    fn value(&mut self, term: &Term, building: bool) -> String {
        if let Term::Var(name) = term {
            return self.named(name, "operand");
        }
        let op = self.operation(term, building.then_some("%type"), building);
        self.define(&format!("result 0 of {op}"))
    }

    fn operation(&mut self, term: &Term, ty: Option<&str>, building: bool) -> String {
        let constant =
            |attribute: String| format!("\"arith.constant\" {{\"value\" = {attribute}}}");
        let inputs = match term {
            Term::Op(name, args) => {
                let operands: Vec<String> = args.iter().map(|arg| self.value(arg, building)).collect();
                format!("\"{}\"({} : {})", qualified(name), operands.join(", "), vec!["!pdl.value"; args.len()].join(", "))
            }
            Term::Const(name) | Term::Var(name) => constant(self.named(name, "attribute")),
            Term::Int(value) => constant(self.define(&format!("attribute = {value} : i32"))),
            Term::Fold(op, lhs, rhs) => constant(
                self.define(&format!("apply_native_rewrite \"{op}\"(%{lhs}, %{rhs} : !pdl.attribute, !pdl.attribute) : !pdl.attribute")),
            ),
        };
        let ty = ty.map_or_else(|| self.define("type"), str::to_owned);
        self.define(&format!("operation {inputs} -> ({ty} : !pdl.type)"))
    }
}
