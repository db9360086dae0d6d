//! Printing and then parsing changes nothing, for seeded random values and programs that are built without text.

use drr::builtin::{AffineExpr, AffineOp};
use drr::{
    At, AttrId, Context, DYNAMIC, Float, FloatKind, Module, NewOp, RegionId, Signedness, TypeId,
    ValueId,
};
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::round_trip::{assert_survives, context};

struct Maker<'c> {
    cx: &'c Context,
    rng: TestRng,
}

impl<'c> Maker<'c> {
    fn new(cx: &'c Context, seed: u8) -> Self {
        Self { cx, rng: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]) }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.rng.random_range(0..bound)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn some<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(4)).map(|_| make(self)).collect()
    }

    fn bytes(&mut self, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.rng.fill_bytes(&mut bytes);
        bytes
    }

    fn string(&mut self) -> AttrId {
        let bytes: Vec<u8> =
            (0..=self.below(4)).map(|_| self.pick(b"ab_.1 \"\\\n\0\xC3\xA9")).collect();
        self.cx.bytes_attr(&bytes, None).id()
    }

    fn scalar_type(&mut self) -> TypeId {
        let signedness =
            self.pick(&[Signedness::Signless, Signedness::Signed, Signedness::Unsigned]);
        match self.below(5) {
            0 => TypeId::INDEX,
            1 | 2 => TypeId::float(self.pick(&FloatKind::ALL)),
            _ => TypeId::integer(self.pick(&[0, 1, 7, 8, 32, 64, 65, 128, 129, 200]), signedness)
                .unwrap(),
        }
    }

    fn ty(&mut self, depth: usize) -> TypeId {
        let (cx, element, shape) =
            (self.cx, self.scalar_type(), self.some(|maker| maker.pick(&[0, 1, 3, DYNAMIC])));
        let mut inner = || self.some(|maker| maker.ty(depth.saturating_sub(1)));
        let (first, second) = if depth == 0 { return element } else { (inner(), inner()) };
        match self.below(8) {
            0 => cx.function_type(first, second),
            1 => cx.tuple_type(first),
            2 => cx.encoded_tensor_type(shape, element, Some(self.attr(depth - 1))),
            3 => cx.unranked_tensor_type(element),
            4 => cx.scalable_vector_type([2, 4], &[self.rng.random()], element),
            5 => cx.memref_type(
                Some(&shape),
                element,
                Some(cx.strided_layout(&shape, DYNAMIC).id()),
                None,
            ),
            6 => {
                cx.opaque_type("demo", self.pick(&["a", "a<1>", "\">\"", "a<1> b<2>", "(a) -> b"]))
            }
            _ => cx.ty(element),
        }
        .id()
    }

    fn number(&mut self, ty: TypeId) -> AttrId {
        let cx = self.cx;
        let Some(kind) = ty.as_float() else {
            let len = self.pick(&[0, 1, 4, 30]);
            return cx.wide_int_attr(ty, &self.bytes(len)).unwrap().id();
        };
        let round = Float::from_f64(
            kind,
            f64::from(self.rng.random::<i16>()) / self.pick(&[1.0, 4.0, 10.0]),
        );
        let any = Float::from_bits(kind, self.rng.random());
        cx.float_attr(ty, self.pick(&[round, any])).unwrap().id()
    }

    fn affine(&mut self, depth: usize) -> AffineExpr<'c> {
        use AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
        let (cx, constant) = (self.cx, self.pick(&[0, 1, -1, 3, -4, i64::MIN, i64::MAX]));
        let plain = self.pick(&[cx.affine_symbol(0), cx.affine_constant(constant)]);
        match if depth == 0 { self.below(2) } else { self.below(6) } {
            0 => plain,
            1 => cx.affine_dim(self.pick(&[0, 1])),
            2 | 3 => self.affine(depth - 1).combine(Add, self.affine(depth - 1)),
            _ => self
                .affine(depth - 1)
                .combine(self.pick(&[Mul, Mul, Mod, FloorDiv, CeilDiv]), plain),
        }
    }

    fn location(&mut self, depth: usize) -> AttrId {
        let cx = self.cx;
        let mut point = || (self.pick(&[0, 5, u32::MAX]), self.pick(&[1, 127, 128]));
        let (start, end) = (point(), point());
        match if depth == 0 { self.below(2) } else { self.below(5) } {
            0 => cx.unknown_loc(),
            1 => cx.file_range_loc(self.string(), start, end),
            2 => cx.name_loc(self.string(), Some(self.location(depth - 1))),
            3 => cx.call_site_loc(self.location(depth - 1), self.location(depth - 1)),
            _ => cx.fused_loc(
                &self.some(|maker| maker.location(depth - 1)),
                self.some(Self::string).pop(),
            ),
        }
        .id()
    }

    fn attr(&mut self, depth: usize) -> AttrId {
        let (cx, ty) = (self.cx, self.scalar_type());
        match self.below(if depth == 0 { 7 } else { 11 }) {
            0 | 1 => return self.number(ty),
            2 => return self.string(),
            3 => cx.nested_symbol_ref(self.string(), &self.some(Self::string)),
            4 => cx.dense_array(ty, self.some(|maker| maker.number(ty))).unwrap_or(cx.unit_attr()),
            5 => {
                let shaped =
                    cx.tensor_type(self.pick(&[&[][..], &[0, 2], &[3], &[2, 1, 2], &[101]]), ty);
                cx.dense_attr(shaped, (0..shaped.element_count().unwrap()).map(|_| self.number(ty)))
                    .unwrap()
            }
            6 => cx.affine_map(2, 1, &self.some(|maker| maker.affine(4))),
            7 => cx.array_attr(self.some(|maker| maker.attr(depth - 1))),
            8 => return self.dictionary(depth - 1),
            9 => cx.type_attr(self.ty(depth - 1)),
            _ => return self.location(depth),
        }
        .id()
    }

    fn dictionary(&mut self, depth: usize) -> AttrId {
        self.cx.dictionary_of(self.some(|maker| (maker.string(), maker.attr(depth)))).id()
    }

    /// Fills a region with blocks whose ops use the values of their own block and of those around it.
    fn region(&mut self, module: &mut Module, region: RegionId, outer: &[ValueId], depth: usize) {
        let blocks =
            self.some(|maker| module.add_block(region, &maker.some(|maker| maker.ty(1))).unwrap());
        for &block in &blocks {
            let mut values = outer.to_vec();
            values.extend(module.block(block).unwrap().arguments().map(|argument| argument.id()));
            for _ in 0..self.below(4) {
                let operands = if values.is_empty() {
                    Vec::new()
                } else {
                    self.some(|maker| maker.pick(&values))
                };
                let op = NewOp::named("demo.op")
                    .operands(operands)
                    .results(self.some(|maker| maker.ty(1)));
                let op = op
                    .attr("a", self.attr(2))
                    .property("p", self.attr(1))
                    .location(self.location(2));
                let op = module.build(At::End(block), op.regions(self.below(depth + 1))).unwrap();
                for inner in
                    module.op(op).unwrap().regions().map(|region| region.id()).collect::<Vec<_>>()
                {
                    self.region(module, inner, &values, depth - 1);
                }
                values.extend(module.op(op).unwrap().results().map(|result| result.id()));
            }
            let targets = if blocks.len() > 1 {
                self.some(|maker| maker.pick(&blocks[1..]))
            } else {
                Vec::new()
            };
            module.build(At::End(block), NewOp::named("demo.end").successors(targets)).unwrap();
        }
    }
}

#[test]
fn attributes_read_back_as_the_same_handle() {
    let cx = context();
    let mut maker = Maker::new(&cx, 1);
    for _ in 0..4000 {
        let attr = cx.attr(maker.attr(3));
        assert_eq!(cx.parse_attr(&attr.to_string()), Ok(attr));
    }
}

#[test]
fn programs_survive_printing() {
    for seed in 0..40 {
        let cx = context();
        let mut module = Module::new(&cx);
        let holder = module
            .build(At::End(module.body().unwrap().id()), NewOp::named("demo.holder").regions(1))
            .unwrap();
        let region = module.op(holder).unwrap().region(0).unwrap().id();
        Maker::new(&cx, seed).region(&mut module, region, &[], 2);
        assert_survives(&module);

        let again = Module::parse(&cx, &module.generic().locations(true).to_string()).unwrap();
        let parts = |op: drr::Op<'_>| {
            let types: Vec<TypeId> =
                op.operands().chain(op.results()).map(|value| value.ty().id()).collect();
            (
                types,
                [op.attributes(), op.properties(), Some(op.location())]
                    .map(|attr| attr.map(AttrId::from)),
            )
        };
        assert!(module.walk().map(parts).eq(again.walk().map(parts)), "seed {seed}");
    }
}
