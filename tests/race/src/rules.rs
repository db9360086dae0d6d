//! The three seeded rule sets, as terms that can be spelled for any engine.

use fastrand::Rng;

#[derive(Clone, PartialEq)]
pub enum Term {
    Op(String, Vec<Term>),
    Var(String),
    /// That very constant.
    Int(i64),
    /// Any constant, whose value gets that name.
    Const(String),
    /// The constant that an arith op computes from two named ones.
    Fold(String, String, String),
}

pub type Rule = (Term, Term);

/// An op's name and its number of operands.
pub type Signature = (String, usize);

/// Each arith op's name in text and in Rust, and its operator.
pub const ARITH: [(&str, &str, char); 6] = [
    ("addi", "AddI", '+'),
    ("subi", "SubI", '-'),
    ("muli", "MulI", '*'),
    ("andi", "AndI", '&'),
    ("ori", "OrI", '|'),
    ("xori", "XOrI", '^'),
];

pub fn arith(name: &str) -> Option<(&'static str, char)> {
    ARITH.iter().find(|op| op.0 == name).map(|op| (op.1, op.2))
}

pub fn has_flags(name: &str) -> bool {
    ["addi", "subi", "muli"].contains(&name)
}

pub fn qualified(name: &str) -> String {
    format!("{}.{name}", if arith(name).is_some() { "arith" } else { "bench" })
}

fn family(prefix: &str, count: usize, arity: fn(usize) -> usize) -> Vec<Signature> {
    (0..count).map(|index| (format!("{prefix}{index}"), arity(index))).collect()
}

fn roots() -> Vec<Signature> {
    family("root", 16, |index| 2 + index % 2)
}

fn nodes() -> Vec<Signature> {
    family("node", 24, |index| 1 + usize::from(index % 4 > 0))
}

fn highs() -> Vec<Signature> {
    family("high", 24, |_| 2)
}

/// The pure ops of the `bench` dialect.
pub fn bench_ops() -> Vec<Signature> {
    [roots(), nodes(), highs()].concat()
}

pub fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

pub struct Set {
    pub name: &'static str,
    pub rules: Vec<Rule>,
    /// The ops that programs are filled with.
    pub filler: Vec<Signature>,
}

impl Set {
    pub fn all(seed: u64) -> [Set; 3] {
        let rng = &mut Rng::with_seed(seed);
        [
            Set {
                name: "peephole",
                rules: peephole(),
                filler: ARITH.map(|op| (op.0.to_owned(), 2)).to_vec(),
            },
            Set { name: "select", rules: select(rng, 1000), filler: [roots(), nodes()].concat() },
            Set { name: "lower", rules: lower(rng), filler: highs() },
        ]
    }

    pub fn is_arith(&self) -> bool {
        arith(&self.filler[0].0).is_some()
    }

    /// Each rule in every order of its commutative operands. drr tries those by itself; MLIR has to be given them.
    pub fn commuted(&self) -> Vec<Rule> {
        self.rules
            .iter()
            .flat_map(|(lhs, rhs)| lhs.orders().into_iter().map(|order| (order, rhs.clone())))
            .collect()
    }
}

impl Term {
    /// Itself and all terms inside it.
    pub fn parts(&self) -> Vec<&Term> {
        let inner = if let Term::Op(_, args) = self { args.as_slice() } else { &[] };
        [self].into_iter().chain(inner.iter().flat_map(Term::parts)).collect()
    }

    fn orders(&self) -> Vec<Term> {
        let Term::Op(name, args) = self else { return vec![self.clone()] };
        let extend = |lists: Vec<Vec<Term>>, arg: &Term| {
            lists
                .iter()
                .flat_map(|list| {
                    arg.orders().into_iter().map(|order| [list.clone(), vec![order]].concat())
                })
                .collect()
        };
        let mut lists = args.iter().fold(vec![Vec::new()], extend);
        if arith(name).is_some() && name != "subi" {
            for swapped in lists.clone().into_iter().map(|list| list.into_iter().rev().collect()) {
                if !lists.contains(&swapped) {
                    lists.push(swapped);
                }
            }
        }
        lists.into_iter().map(|args| Term::Op(name.clone(), args)).collect()
    }
}

/// In prefix notation. `#a` is any constant, and `=op a b` what that op makes of two.
const PEEPHOLES: &str = "
    addi x 0                  x
    subi x 0                  x
    ori x 0                   x
    xori x 0                  x
    muli x 1                  x
    andi x -1                 x
    subi x x                  0
    xori x x                  0
    andi x x                  x
    ori x x                   x
    addi addi x #a #b         addi x =addi a b
    muli muli x #a #b         muli x =muli a b
    andi andi x #a #b         andi x =andi a b
    ori ori x #a #b           ori x =ori a b
    xori xori x #a #b         xori x =xori a b
    subi addi x #a #b         addi x =subi a b
    addi subi x #a #b         addi x =subi b a
    subi addi x y y           x
    addi subi x y y           x
    xori xori x y y           x
    subi x subi x y           y
    andi x ori x y            x
    ori x andi x y            x
    addi x subi 0 y           subi x y
    addi muli x y muli x z    muli x addi y z";

fn peephole() -> Vec<Rule> {
    fn read(words: &mut std::str::SplitWhitespace<'_>) -> Option<Term> {
        let word = words.next()?;
        Some(match word.split_at(1) {
            ("#", name) => Term::Const(name.to_owned()),
            ("=", op) => {
                Term::Fold(op.to_owned(), words.next()?.to_owned(), words.next()?.to_owned())
            }
            _ if arith(word).is_some() => {
                Term::Op(word.to_owned(), vec![read(words)?, read(words)?])
            }
            _ => word.parse().map_or_else(|_| Term::Var(word.to_owned()), Term::Int),
        })
    }
    let words = &mut PEEPHOLES.split_whitespace();
    std::iter::from_fn(|| Some((read(words)?, read(words)?))).collect()
}

/// Instruction selection. No two rules overlap, so every order of rewriting ends in the same program.
fn select(rng: &mut Rng, count: usize) -> Vec<Rule> {
    fn variable(names: &mut Vec<Term>) -> Term {
        names.push(Term::Var(format!("v{}", names.len())));
        names[names.len() - 1].clone()
    }
    fn node(rng: &mut Rng, (name, arity): &Signature, depth: u32, names: &mut Vec<Term>) -> Term {
        let operand = |_| {
            let inner = pick(rng, &nodes()).clone();
            if depth > 0 && rng.f64() < 0.2 {
                node(rng, &inner, depth - 1, names)
            } else {
                variable(names)
            }
        };
        Term::Op(name.clone(), (0..*arity).map(operand).collect())
    }
    fn result(rng: &mut Rng, names: &[Term], size: u32) -> Term {
        let (name, arity) = pick(rng, &nodes()).clone();
        let operand = |index| {
            if index == 0 && size > 1 {
                result(rng, names, size - 1)
            } else {
                pick(rng, names).clone()
            }
        };
        Term::Op(name, (0..arity).map(operand).collect())
    }

    let (roots, nodes) = (roots(), nodes());
    let mut keys: Vec<usize> = (0..roots.len() * nodes.len() * nodes.len()).collect();
    rng.shuffle(&mut keys);
    let rule = |key: &usize| {
        let ((root, arity), pair, mut names) =
            (&roots[key % roots.len()], key / roots.len(), Vec::new());
        let mut args = [pair / nodes.len(), pair % nodes.len()]
            .map(|index| node(rng, &nodes[index], 2, &mut names))
            .to_vec();
        args.extend((2..*arity).map(|_| variable(&mut names)));
        let size = rng.u32(1..=2);
        (Term::Op(root.clone(), args), result(rng, &names, size))
    };
    keys[..count].iter().map(rule).collect()
}

/// Every op becomes one to three others.
fn lower(rng: &mut Rng) -> Vec<Rule> {
    let binary: Vec<Signature> = nodes().into_iter().filter(|node| node.1 == 2).collect();
    let [x, y] = ["x", "y"].map(|name| Term::Var(name.to_owned()));
    let rule = |(high, _): Signature| {
        let result = (0..rng.u32(1..=3)).fold(x.clone(), |inner, _| {
            Term::Op(pick(rng, &binary).0.clone(), vec![inner, y.clone()])
        });
        (Term::Op(high, vec![x.clone(), y.clone()]), result)
    };
    highs().into_iter().map(rule).collect()
}
