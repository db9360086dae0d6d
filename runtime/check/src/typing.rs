//! Choosing the types of a sketch.

use drr::def::TypeSet;
use drr::{Context, FloatKind, Signedness, Type, TypeId};

use crate::choices::outcomes;
use crate::hints::types_named;

/// The most combinations of types to consider for one sketch.
const MOST_TYPINGS: usize = 2500;
/// 128 is there as a width above that of `index`.
const WIDTHS: [u32; 9] = [1, 2, 3, 4, 8, 16, 32, 64, 128];
const FLOATS: [&str; 5] = ["f8E5M2", "f16", "bf16", "f32", "f64"];
const SHAPES: [&[i64]; 5] = [&[2, 3], &[3, 2], &[6], &[1, 3], &[2, 2, 2]];

type Test = fn(Type<'_>) -> bool;
type Derivation = fn(Type<'_>) -> Type<'_>;

/// A type that is yet to be chosen.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(usize);

/// What is known of a sketch's types.
#[derive(Default)]
pub struct Slots {
    /// The first of the slots that each must equal.
    class: Vec<usize>,
    tests: Vec<(Slot, Test)>,
    fixed: Vec<(Slot, TypeId)>,
    /// The first is that function of the second.
    derived: Vec<(Slot, Slot, Derivation)>,
    /// The scalar types that the constraints name.
    pub named: Vec<TypeId>,
}

/// A type for each slot.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Typing(Vec<TypeId>);

impl Typing {
    pub fn of(&self, slot: Slot) -> TypeId {
        self.0[slot.0]
    }

    /// Each of its types, once.
    pub fn types(&self) -> Vec<TypeId> {
        let is_first = |at: &usize| !self.0[..*at].contains(&self.0[*at]);
        (0..self.0.len()).filter(is_first).map(|at| self.0[at]).collect()
    }

    /// Whether all its types are one.
    pub fn is_uniform(&self) -> bool {
        self.0.windows(2).all(|pair| pair[0] == pair[1])
    }
}

/// What sort of types a typing has.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Scalars,
    /// Integers of the widths or the signedness that `Scalars` leaves out.
    OtherIntegers,
    /// One such width for all integers, beside each float. A guard that compares their precisions is wrong at few pairs.
    WidthsAndFloats,
    /// Vectors and tensors, alone or beside scalars.
    Containers,
    /// Tensors of several shapes, for ops that take no scalars.
    Shapes,
}

/// The types to choose from.
pub struct Palette {
    /// The first has the scalars.
    families: Vec<(Family, Vec<TypeId>)>,
    /// For constraints that none of those meets.
    others: Vec<TypeId>,
}

impl Palette {
    /// The usual types, those that a rule names, and further integer widths that are worth less effort.
    pub fn new(
        cx: &Context,
        named: &[TypeId],
        other_widths: &[u32],
        declared: &[TypeId],
    ) -> Palette {
        let integers = |widths: &[u32], signedness| -> Vec<TypeId> {
            widths.iter().filter_map(|width| TypeId::integer(*width, signedness)).collect()
        };
        let mut scalars = integers(&WIDTHS, Signedness::Signless);
        scalars.push(TypeId::INDEX);
        scalars.extend(FLOATS.into_iter().filter_map(FloatKind::from_name).map(TypeId::float));
        for element in named.iter().map(|ty| cx.ty(*ty).element_type().id()) {
            if !scalars.contains(&element) {
                scalars.push(element);
            }
        }
        let vector = |ty: TypeId| cx.vector_type([2], ty).id();
        let tensor = |shape: &[i64], ty: TypeId| cx.tensor_type(shape, ty).id();
        let few = [TypeId::I1, TypeId::I8, TypeId::F32];
        let shapes = SHAPES.iter().flat_map(|shape| few[1..].iter().map(|ty| tensor(shape, *ty)));
        let signed = [Signedness::Signed, Signedness::Unsigned].map(|it| integers(&WIDTHS, it));
        let families = vec![
            (Family::Scalars, scalars.clone()),
            (Family::OtherIntegers, integers(other_widths, Signedness::Signless)),
            (Family::WidthsAndFloats, integers(other_widths, Signedness::Signless)),
            (Family::OtherIntegers, signed.concat()),
            (Family::Containers, scalars.iter().copied().map(vector).collect()),
            (Family::Containers, scalars.iter().map(|ty| tensor(&[2, 2], *ty)).collect()),
            (Family::Containers, few.into_iter().chain(few.map(vector)).collect()),
            (Family::Shapes, shapes.collect()),
        ];
        let floats = FloatKind::ALL.map(TypeId::float);
        Palette { families, others: [&floats[..], named, declared].concat() }
    }
}

impl Slots {
    pub fn fresh(&mut self) -> Slot {
        self.class.push(self.class.len());
        Slot(self.class.len() - 1)
    }

    pub fn meeting(&mut self, cx: &Context, set: &TypeSet) -> Slot {
        let slot = self.fresh();
        self.require(slot, set.accepts);
        self.named.extend(types_named(cx, set.text));
        self.fixed.extend(set.single(cx).map(|ty| (slot, ty)));
        slot
    }

    pub fn derived(&mut self, from: Slot, how: Derivation) -> Slot {
        let slot = self.fresh();
        self.derived.push((slot, from, how));
        slot
    }

    pub fn require(&mut self, slot: Slot, test: Test) {
        self.tests.push((slot, test));
    }

    pub fn fix(&mut self, slot: Slot, ty: TypeId) {
        self.fixed.push((slot, ty));
    }

    pub fn unify(&mut self, a: Slot, b: Slot) {
        let (a, b) = (self.class[a.0], self.class[b.0]);
        self.class
            .iter_mut()
            .filter(|class| **class == a.max(b))
            .for_each(|class| *class = a.min(b));
    }

    fn accepts(&self, class: usize, ty: Type<'_>) -> bool {
        let is_member = |slot: &Slot| self.class[slot.0] == class;
        self.tests.iter().all(|(slot, test)| !is_member(slot) || test(ty))
            && self.fixed.iter().all(|(slot, fixed)| !is_member(slot) || ty == *fixed)
    }

    /// The typings that the signatures allow, by family. `verify` functions may refuse some of them.
    pub fn typings(&self, cx: &Context, palette: &Palette) -> Vec<(Family, Vec<Typing>)> {
        let is_derived = |class: usize| {
            let differs = |from: &Slot| self.class[from.0] != class;
            self.derived.iter().any(|(slot, from, _)| self.class[slot.0] == class && differs(from))
        };
        let free: Vec<usize> =
            (0..self.class.len()).filter(|at| self.class[*at] == *at && !is_derived(*at)).collect();
        let fixed: Vec<TypeId> = self.fixed.iter().map(|(_, ty)| *ty).collect();
        let in_family = |(family, types): &(Family, Vec<TypeId>)| {
            let options = |class: &usize| {
                let lists = [types].into_iter().chain(palette.families.iter().map(|it| &it.1));
                let mut suitable = lists.chain([&fixed, &palette.others]).map(|list| {
                    let suits = |ty: &TypeId| self.accepts(*class, cx.ty(*ty));
                    list.iter().copied().filter(suits).collect::<Vec<_>>()
                });
                suitable.find(|list| !list.is_empty())
            };
            let options: Vec<Vec<TypeId>> = free.iter().map(options).collect::<Option<_>>()?;
            let most = if *family == Family::Scalars { MOST_TYPINGS } else { MOST_TYPINGS / 4 };
            let is_tied =
                |options: &Vec<TypeId>| *family == Family::WidthsAndFloats && options == types;
            if *family == Family::WidthsAndFloats {
                let has_floats = options.iter().flatten().any(|ty| cx.ty(*ty).is_float());
                (has_floats && options.iter().any(is_tied)).then_some(())?;
            }
            let (typings, _) = outcomes(most, |choices| {
                let mut tied = None;
                let mut types = vec![None; self.class.len()];
                for (class, options) in free.iter().zip(&options) {
                    let mut pick = || options[choices.pick(options.len())];
                    types[*class] = Some(if is_tied(options) {
                        *tied.get_or_insert_with(pick)
                    } else {
                        pick()
                    });
                }
                self.complete(cx, types)
            });
            Some((*family, typings.into_iter().flatten().collect()))
        };
        palette.families.iter().filter_map(in_family).collect()
    }

    /// Fills in the derived types, unless they disagree.
    fn complete(&self, cx: &Context, mut types: Vec<Option<TypeId>>) -> Option<Typing> {
        for _ in 0..self.derived.len() {
            for (slot, from, how) in &self.derived {
                let Some(from) = types[self.class[from.0]] else { continue };
                let (class, ty) = (self.class[slot.0], how(cx.ty(from)));
                if ty != *types[class].get_or_insert(ty.id()) || !self.accepts(class, ty) {
                    return None;
                }
            }
        }
        self.class.iter().map(|class| types[*class]).collect::<Option<_>>().map(Typing)
    }
}
