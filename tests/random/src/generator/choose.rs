//! Choosing rules that the macro accepts.

use fastrand::Rng;

use super::{Build, Expr, FIELDS, FieldPat, Guard, Kind, Name, OpBuild, OpPat, Pat, Rule, Ty};

pub fn set(seed: u64, index: u64) -> Vec<Rule> {
    let mut rng = Rng::with_seed(seed);
    // Dozens of rules on one root make the index use its trie.
    let crowded = [Kind::Mul, Kind::Sub, Kind::Tag].get(index as usize).copied();
    let count = if crowded.is_some() { 40 } else { 4 + 2 * index };
    let unwrap = Rule {
        name: "unwrap".into(),
        extra_benefit: 0,
        pattern: Pat::Op(plain(Kind::Id, vec![Pat::Value(0)])),
        marked: None,
        guards: Vec::new(),
        results: vec![Some(Build::Value(0))],
    };
    let rules = (0..count).map(|number| {
        let mut rule = Chooser {
            width: if rng.u8(..4) == 0 { 8 } else { 32 },
            rng: rng.fork(),
            // Rust code that sees values makes the driver sweep again, which would hide a missed visit.
            sees_values: index % 4 == 1,
            counts_uses: index % 2 == 1,
            has_two_roots: index % 5 == 4,
            names: Vec::new(),
        };
        rule.rule(format!("r{number}"), crowded)
    });
    rules.chain([unwrap]).collect()
}

fn plain(kind: Kind, operands: Vec<Pat>) -> OpPat {
    let (rest, fields, either) = (None, Vec::new(), None);
    OpPat {
        kind,
        operands,
        rest,
        fields,
        result: 0,
        either,
        ordered: false,
        one_use: false,
        named: false,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Value,
    Values,
    Int,
    Number,
    Type,
}

struct Chooser {
    rng: Rng,
    /// The only concrete type that the rule names, so that its types can agree.
    width: u32,
    sees_values: bool,
    counts_uses: bool,
    has_two_roots: bool,
    names: Vec<Sort>,
}

impl Chooser {
    fn one_in(&mut self, chances: u8) -> bool {
        self.rng.u8(..chances) == 0
    }

    fn bound(&mut self, sort: Sort) -> Option<Name> {
        let names: Vec<Name> =
            (0..self.names.len()).filter(|name| self.names[*name] == sort).collect();
        self.rng.choice(names)
    }

    fn fresh(&mut self, sort: Sort) -> Name {
        self.names.push(sort);
        self.names.len() - 1
    }

    fn name(&mut self, sort: Sort) -> Name {
        self.bound(sort).filter(|_| self.one_in(4)).unwrap_or_else(|| self.fresh(sort))
    }

    fn rule(&mut self, name: String, root: Option<Kind>) -> Rule {
        let mut root = root.unwrap_or_else(|| Kind::ALL[self.rng.usize(2..Kind::ALL.len())]);
        let mut op = OpPat { one_use: false, result: 0, ..self.op(root, 2) };
        if root != Kind::Pair
            && !op.operands.is_empty()
            && op.operands.iter().all(|it| matches!(it, Pat::Any | Pat::Value(_)))
        {
            op.operands[0] = Pat::Op(plain(Kind::Not, vec![op.operands[0].clone()]));
        }
        let mut pattern = Pat::Op(op.clone());
        if root != Kind::Pair
            && let Some(other) = self.sibling(&op).filter(|_| self.one_in(8))
        {
            root = root.min(other.kind);
            pattern = Pat::Or(Box::new([pattern, Pat::Op(other)]));
        }
        let marked = self
            .bound(Sort::Value)
            .filter(|_| self.has_two_roots && root != Kind::Pair && self.one_in(2));
        let guards = (0..2).filter_map(|_| self.guard()).collect();
        let mut results = vec![Some(self.build(root, 2, true))];
        if root == Kind::Pair {
            results.push((!self.counts_uses).then(|| self.build(root, 1, true)));
            self.rng.shuffle(&mut results);
        }
        let extra_benefit = if self.one_in(5) { self.rng.i32(-1..3) } else { 0 };
        Rule { name, extra_benefit, pattern, marked, guards, results }
    }

    fn pattern(&mut self, depth: u32) -> Pat {
        let pat = match self.rng.u8(..if depth == 0 { 8 } else { 15 }) {
            0 => return Pat::Any,
            1 => Pat::Literal(self.rng.i64(-1..3)),
            2 | 3 => Pat::Int(self.name(Sort::Int)),
            4..8 => Pat::Value(self.name(Sort::Value)),
            _ => {
                let kind = if self.one_in(6) {
                    Kind::Tag
                } else {
                    Kind::ALL[self.rng.usize(1..Kind::ALL.len())]
                };
                Pat::Op(self.op(kind, depth - 1))
            }
        };
        match self.rng.u8(..20) {
            0 => Pat::Typed(Box::new(pat), Ty::Width(self.width)),
            1 | 2 => Pat::Typed(Box::new(pat), Ty::Named(self.name(Sort::Type))),
            3..6 => {
                let other = match &pat {
                    Pat::Op(op) => self.sibling(op).map(Pat::Op),
                    Pat::Literal(value) => Some(Pat::Literal(value + 1)),
                    _ => None,
                };
                let other = other.unwrap_or_else(|| Pat::Op(plain(Kind::Neg, vec![pat.clone()])));
                let mut both = [pat, other];
                self.rng.shuffle(&mut both);
                Pat::Or(Box::new(both))
            }
            _ => pat,
        }
    }

    /// Another op that binds the same names, in other places.
    fn sibling(&mut self, op: &OpPat) -> Option<OpPat> {
        let kind = match op.operands.len() {
            _ if op.rest.is_some() || !op.fields.is_empty() => return None,
            1 => Kind::Not,
            2 => self.rng.choice([Kind::Bin, Kind::Com, Kind::Sub, Kind::Mul])?,
            3 => Kind::Tri,
            _ => Kind::Cat,
        };
        Some(plain(kind, op.operands.iter().rev().cloned().collect()))
    }

    fn op(&mut self, kind: Kind, depth: u32) -> OpPat {
        let count = self.rng.usize(kind.operand_counts());
        let depth = if count > 2 { depth.min(1) } else { depth };
        let mut op = plain(kind, (0..count).map(|_| self.pattern(depth)).collect());
        op.rest = (kind.is_variadic() && self.one_in(2)).then(|| self.fresh(Sort::Values));
        op.result = usize::from(kind == Kind::Pair && self.rng.bool());
        op.ordered = kind.commutes() && self.one_in(5);
        op.one_use = self.counts_uses && self.one_in(3);
        op.named = op.rest.is_none() && !matches!(kind, Kind::Tag | Kind::Pair) && self.one_in(8);
        if matches!(kind, Kind::Bin | Kind::Sub | Kind::Tri | Kind::Pair) && self.one_in(3) {
            op.either = Some(self.rng.usize(..count - 1));
        }
        for field in FIELDS.into_iter().filter(|_| kind == Kind::Tag) {
            let pat = match self.rng.u8(..6) {
                0 if field == "opt" => FieldPat::Absent,
                1 | 2 => FieldPat::Is(self.rng.i64(0..3)),
                3 | 4 if field != "mode" => FieldPat::Bind(self.name(Sort::Number)),
                _ => continue,
            };
            op.fields.push((field, pat));
        }
        op
    }

    fn atom(&mut self) -> Expr {
        let mut atoms =
            vec![self.bound(Sort::Int).map(Expr::Int), self.bound(Sort::Number).map(Expr::Number)];
        self.rng.shuffle(&mut atoms);
        atoms.into_iter().flatten().next().unwrap_or(Expr::Literal(2 * self.rng.i64(0..2)))
    }

    fn expr(&mut self) -> Expr {
        match self.rng.u8(..6) {
            0 => Expr::Literal(self.rng.i64(0..3)),
            1 => Expr::Half(Box::new(self.atom())),
            2 | 3 => Expr::Mix(Box::new([self.atom(), self.atom()])),
            _ => self.atom(),
        }
    }

    fn guard(&mut self) -> Option<Guard> {
        let (atom, [a, b]) = (self.atom(), [(); 2].map(|()| self.bound(Sort::Value)));
        match self.rng.u8(..8) {
            0 | 1 if !matches!(atom, Expr::Literal(_)) => Some(Guard::AtMost(atom, self.expr())),
            2 if !matches!(atom, Expr::Literal(_)) => {
                Some(Guard::LetHalf(self.fresh(Sort::Number), atom))
            }
            3 | 4 if self.sees_values && a != b => Some(Guard::Differ(a?, b?)),
            5 if self.sees_values => a.map(Guard::Shared),
            _ => None,
        }
    }

    fn build(&mut self, root: Kind, depth: u32, replaces: bool) -> Build {
        let ty =
            (!replaces).then(|| self.bound(Sort::Type).map_or(Ty::Width(self.width), Ty::Named));
        if self.rng.u32(..3) >= depth {
            let value = self.bound(Sort::Value).filter(|_| !self.one_in(4));
            return value.map_or_else(|| Build::Int(self.expr(), ty), Build::Value);
        }
        let kind = Kind::ALL[self.rng.usize(..root as usize)];
        let operands = (0..self.rng.usize(kind.operand_counts()))
            .map(|_| self.build(root, depth - 1, false))
            .collect();
        let mut fields = Vec::new();
        for field in FIELDS.into_iter().filter(|_| kind == Kind::Tag) {
            if field == "mode" {
                fields.push((field, Expr::Literal(self.rng.i64(0..3))));
            } else if field == "n" || self.rng.bool() {
                fields.push((field, self.expr()));
            }
        }
        let rest = self.bound(Sort::Values).filter(|_| kind.is_variadic());
        let result = usize::from(kind == Kind::Pair && self.rng.bool());
        Build::Op(OpBuild {
            kind,
            operands,
            rest,
            fields,
            result,
            ty: ty.filter(|_| !kind.infers()),
        })
    }
}
