//! Seeded programs in generic form, and what a program computes.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use fastrand::Rng;

use crate::rules::{Set, Term, arith, has_flags, pick, qualified};

/// Functions of about `size` ops. One step in eight plants a rule's pattern.
pub fn generate(rng: &mut Rng, set: &Set, functions: usize, size: usize) -> String {
    let mut text = "\"builtin.module\"() ({\n".to_owned();
    for index in 0..functions {
        let values = (0..4).map(|index| format!("%arg{index}")).collect();
        let mut function = Function {
            rng,
            body: Vec::new(),
            constants: BTreeMap::new(),
            values,
            unused: Vec::new(),
        };
        function.fill(set, size);
        text += &format!(
            "  \"func.func\"() <{{function_type = (i32, i32, i32, i32) -> (), sym_name = \"f{index}\"}}> ({{\n"
        );
        text += "  ^bb0(%arg0: i32, %arg1: i32, %arg2: i32, %arg3: i32):\n";
        for (value, name) in &function.constants {
            text += &format!(
                "    {name} = \"arith.constant\"() <{{value = {value} : i32}}> : () -> i32\n"
            );
        }
        text.extend(function.body);
        text += "    \"func.return\"() : () -> ()\n  }) : () -> ()\n";
    }
    text + "}) : () -> ()\n"
}

struct Function<'r> {
    rng: &'r mut Rng,
    body: Vec<String>,
    constants: BTreeMap<i64, String>,
    values: Vec<String>,
    unused: Vec<String>,
}

impl Function<'_> {
    fn fill(&mut self, set: &Set, size: usize) {
        while self.body.len() + self.constants.len() < size {
            let term = if self.rng.u32(..8) == 0 {
                pick(self.rng, &set.rules).0.clone()
            } else {
                self.filler(set)
            };
            let value = self.build(&term, &mut HashMap::new());
            self.values.push(value.clone());
            if self.rng.f64() < 0.1 { self.sink(&value) } else { self.unused.push(value) }
        }
        std::mem::take(&mut self.unused).iter().for_each(|value| self.sink(value));
    }

    fn filler(&mut self, set: &Set) -> Term {
        let (name, arity) = pick(self.rng, &set.filler);
        let mut args: Vec<Term> = (0..*arity).map(|index| Term::Var(format!("v{index}"))).collect();
        if set.is_arith() && self.rng.f64() < 0.25 {
            args[arity - 1] = Term::Const(String::new());
        }
        Term::Op(name.clone(), args)
    }

    fn sink(&mut self, value: &str) {
        self.body.push(format!("    \"bench.sink\"({value}) : (i32) -> ()\n"));
    }

    fn constant(&mut self, value: i64) -> String {
        let name = format!("%c{}", self.constants.len());
        self.constants.entry(value).or_insert(name).clone()
    }

    fn operand(&mut self) -> String {
        if self.rng.f64() < 0.6
            && let Some(value) = self.unused.pop()
        {
            return value;
        }
        let recent = if self.rng.f64() < 0.15 {
            0..4
        } else {
            self.values.len().saturating_sub(32)..self.values.len()
        };
        self.values[self.rng.usize(recent)].clone()
    }

    fn build(&mut self, term: &Term, bound: &mut HashMap<String, String>) -> String {
        let (name, args) = match term {
            Term::Op(name, args) => (name, args),
            Term::Var(name) => {
                return bound.entry(name.clone()).or_insert_with(|| self.operand()).clone();
            }
            Term::Int(value) => return self.constant(*value),
            Term::Const(_) | Term::Fold(..) => {
                let value = self.rng.i64(2..=40) * 2_654_435 + 1;
                return self.constant(value);
            }
        };
        let operands: Vec<String> = args.iter().map(|arg| self.build(arg, bound)).collect();
        // Operands are recent, so only the end of the list can hold them.
        let recent = self.unused.split_off(self.unused.len().saturating_sub(32));
        self.unused.extend(recent.into_iter().filter(|value| !operands.contains(value)));
        let (result, types) =
            (format!("%v{}", self.body.len()), vec!["i32"; operands.len()].join(", "));
        let flags = if has_flags(name) { " <{overflowFlags = #arith.overflow<none>}>" } else { "" };
        self.body.push(format!(
            "    {result} = \"{}\"({}){flags} : ({types}) -> i32\n",
            qualified(name),
            operands.join(", ")
        ));
        result
    }
}

/// What a program does, whatever its form.
pub struct Meaning {
    /// Of all that it sinks. Arith ops are computed, and others hashed.
    pub digest: u32,
    pub ops: usize,
}

fn hash(value: impl Hash) -> u32 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value) as u32
}

pub fn meaning(text: &str) -> Meaning {
    let (mut values, mut meaning) = (HashMap::<&str, u32>::new(), Meaning { digest: 0, ops: 0 });
    for line in text.lines().map(str::trim) {
        if line.starts_with('^') {
            let arguments = line.split(['(', ' ', ':']).filter(|word| word.starts_with('%'));
            values = arguments
                .enumerate()
                .map(|(index, name)| (name, hash((meaning.digest, index))))
                .collect();
        }
        let [result, name, rest] = line.splitn(3, '"').collect::<Vec<_>>()[..] else { continue };
        let name = name.split_once('.').map_or(name, |(_, name)| name);
        let args: Vec<u32> = rest
            .split(')')
            .take(1)
            .flat_map(|list| list.split(['(', ',', ' ']))
            .filter_map(|name| values.get(name))
            .copied()
            .collect();
        meaning.ops += 1;
        let value = match (name, arith(name), args.as_slice()) {
            ("sink", ..) => {
                meaning.digest = hash((meaning.digest, args));
                continue;
            }
            ("constant", ..) => {
                rest.split(' ').find_map(|word| word.parse::<i64>().ok()).unwrap_or_default() as u32
            }
            (_, Some((_, operator)), &[a, b]) => match operator {
                '+' => a.wrapping_add(b),
                '-' => a.wrapping_sub(b),
                '*' => a.wrapping_mul(b),
                '&' => a & b,
                '|' => a | b,
                _ => a ^ b,
            },
            _ => hash((name, args)),
        };
        values.insert(result.trim_end_matches([' ', '=']), value);
    }
    meaning
}

#[cfg(test)]
mod tests {
    use super::meaning;

    fn program(op: &str, operands: &str) -> String {
        format!(
            "^bb0(%a: i32, %b: i32):\n%0 = \"arith.{op}\"({operands}) : (i32, i32) -> i32\n\"bench.sink\"(%0) : (i32) -> ()"
        )
    }

    #[test]
    fn tells_what_computes_the_same_from_what_does_not() {
        let digest = |op, operands| meaning(&program(op, operands)).digest;
        assert_eq!(digest("addi", "%a, %b"), digest("addi", "%b, %a"));
        assert_ne!(digest("subi", "%a, %b"), digest("subi", "%b, %a"));
        assert_eq!(meaning(&program("addi", "%a, %b")).ops, 2);
    }
}
