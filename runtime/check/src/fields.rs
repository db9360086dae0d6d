//! The attributes to try for a field, or for a parameter of a declared type or attribute.

use drr::def::{EnumDef, FieldDef, ParametricDef, Spelling};
use drr::{AttrId, Attribute, TypeId};

use crate::choices::outcomes;
use crate::hints::USUAL_LENGTH;
use crate::liberty::Liberties;
use crate::values::Values;

/// Lists of numbers are most often permutations.
const LISTS: [&[i32]; 9] =
    [&[0, 1], &[1, 0], &[], &[0], &[1], &[0, 1, 2], &[0, 2, 1], &[1, 0, 2], &[1, 2, 0]];
/// The most lists of one length, and the most instances of a declared type or attribute.
const MOST_COMBINED: usize = 64;
/// How deep lists and declared attributes nest. A declaration may refer to itself.
const MOST_LEVELS: usize = 3;
/// How many constants with differing elements to make of each type.
const MIXED: usize = 4;
/// A string that means nothing to any `eval`.
const MADE_UP: &str = "a";

/// An attribute to try.
#[derive(Clone, Copy)]
pub struct Guess {
    pub attr: AttrId,
    /// It holds a made-up name, where only the dialect knows which names matter.
    pub is_stand_in: bool,
}

impl From<AttrId> for Guess {
    fn from(attr: AttrId) -> Guess {
        Guess { attr, is_stand_in: false }
    }
}

impl Values<'_> {
    /// Attributes that suit a field or, without one, a discardable attribute, in a program that has those `types`.
    pub fn of_field(&mut self, field: Option<&FieldDef>, types: &[TypeId]) -> Vec<Guess> {
        match field {
            Some(field) => self.suiting(field, types, MOST_LEVELS),
            None => self.spelled(Spelling::Attribute, types, MOST_LEVELS),
        }
    }

    /// One instance of each type that a dialect declares.
    pub fn declared_types(&mut self) -> Vec<TypeId> {
        let cx = self.cx;
        let instance = |def: &&'static ParametricDef| {
            let params = self.parameters(def, &[TypeId::I32], MOST_LEVELS);
            params.iter().find_map(|it| Some(def.make_type(cx, &attrs(it))?.id()))
        };
        cx.registry().dialects().iter().flat_map(|it| it.types).filter_map(instance).collect()
    }

    fn suiting(&mut self, field: &FieldDef, types: &[TypeId], levels: usize) -> Vec<Guess> {
        let mut guesses = self.spelled(field.spelling, types, levels);
        guesses.retain(|it| (field.accepts)(self.cx.attr(it.attr)));
        guesses
    }

    /// Attributes of the sort that is spelled so.
    fn spelled(&mut self, spelling: Spelling, types: &[TypeId], levels: usize) -> Vec<Guess> {
        let cx = self.cx;
        match (spelling, levels.checked_sub(1)) {
            (Spelling::Keywords(cases), _) => {
                enum_values(cases).map(|it| cases.write(cx, it).into()).collect()
            }
            (Spelling::Number(ty), _) => self.numbers(ty),
            (Spelling::Unit, _) => vec![cx.unit_attr().id().into()],
            (Spelling::String, _) => self.names(|text| cx.string_attr(text)),
            (Spelling::Type, _) => {
                let usual = [TypeId::I1, TypeId::I8, TypeId::I32, TypeId::F16, TypeId::F32];
                let all = types.iter().chain(&self.hints.types).chain(&usual);
                all.map(|ty| cx.type_attr(*ty).id().into()).collect()
            }
            (Spelling::Parametric(def), Some(levels)) => {
                let instance = |params: Vec<Option<Guess>>| {
                    Some(holding(def().make_attr(cx, &attrs(&params))?, params.iter().flatten()))
                };
                self.parameters(def(), types, levels).into_iter().filter_map(instance).collect()
            }
            (Spelling::List(item), Some(levels)) => self.lists(*item, types, levels),
            (Spelling::Parametric(_) | Spelling::List(_), None) => Vec::new(),
            (Spelling::Attribute, _) => self.of_any_sort(types),
        }
    }

    /// A field that holds a number or elements most often has the type of one of the op's values, so those come first.
    fn of_any_sort(&mut self, types: &[TypeId]) -> Vec<Guess> {
        let (cx, mut all) = (self.cx, Vec::new());
        for ty in types.iter().map(|ty| cx.ty(*ty)) {
            let element = ty.element_type().id();
            let shaped = if ty.is_shaped() { ty } else { cx.tensor_type([2], element) };
            all.extend(self.numbers(element));
            all.extend(ty.is_shaped().then(|| self.numbers(ty.id())).into_iter().flatten());
            all.extend((0..MIXED).filter_map(|_| self.mixed(shaped)).map(Guess::from));
        }
        for ty in [TypeId::I1, TypeId::I64, TypeId::F64] {
            all.extend(self.numbers(ty));
        }
        for ty in [TypeId::I32, TypeId::I64] {
            all.extend(self.permutations(ty));
        }
        all.push(cx.unit_attr().id().into());
        all.extend(self.names(|text| cx.string_attr(text)));
        all.extend(self.names(|text| cx.symbol_ref(text)));
        all
    }

    fn numbers(&mut self, ty: TypeId) -> Vec<Guess> {
        self.of_type(ty).listed.iter().flatten().copied().map(Guess::from).collect()
    }

    fn names<'a>(&self, make: impl Fn(&str) -> Attribute<'a>) -> Vec<Guess> {
        let known = self.hints.strings.iter().map(|text| make(text).id().into());
        let is_stand_in = !self.hints.strings.iter().any(|text| text == MADE_UP);
        known.chain([Guess { attr: make(MADE_UP).id(), is_stand_in }]).collect()
    }

    fn permutations(&self, ty: TypeId) -> Vec<Guess> {
        let list = |list: &[i32]| {
            let items = list.iter().map(|item| self.with_bits(ty, *item as u128));
            Some(Spelling::Number(ty).list_of(self.cx, &items.collect::<Option<Vec<_>>>()?).id())
        };
        LISTS.into_iter().filter_map(list).map(Guess::from).collect()
    }

    fn lists(&mut self, item: Spelling, types: &[TypeId], levels: usize) -> Vec<Guess> {
        let mut lists = match item {
            Spelling::Number(ty) => self.permutations(ty),
            _ => Vec::new(),
        };
        let items = self.spelled(item, types, levels);
        for length in (0..=USUAL_LENGTH).chain(self.hints.lengths.iter().copied()) {
            lists.extend(combinations(&vec![&items; length]).into_iter().map(|list| {
                let attrs: Vec<AttrId> = list.iter().map(|it| it.attr).collect();
                holding(item.list_of(self.cx, &attrs), &list)
            }));
        }
        lists
    }

    fn parameters(
        &mut self,
        def: &ParametricDef,
        types: &[TypeId],
        levels: usize,
    ) -> Vec<Vec<Option<Guess>>> {
        let options = |param: &FieldDef| {
            let present = self.suiting(param, types, levels).into_iter().map(Some);
            let may_be_absent = param.optional || param.default.is_some();
            may_be_absent.then_some(None).into_iter().chain(present).collect()
        };
        let options: Vec<Vec<_>> = def.params.iter().map(options).collect();
        combinations(&options.iter().collect::<Vec<_>>())
    }
}

/// Ways to take one item of each list. A lone list, such as the cases of an enum, is taken whole.
fn combinations<T: Copy>(lists: &[&Vec<T>]) -> Vec<Vec<T>> {
    let most = if let [only] = lists { only.len() } else { MOST_COMBINED };
    let (picked, _) = outcomes(most, |choices| {
        lists.iter().map(|list| list.get(choices.pick(list.len())).copied()).collect::<Option<_>>()
    });
    picked.into_iter().flatten().collect()
}

fn holding<'g>(attr: Attribute<'_>, parts: impl IntoIterator<Item = &'g Guess>) -> Guess {
    Guess { attr: attr.id(), is_stand_in: parts.into_iter().any(|it| it.is_stand_in) }
}

fn attrs(params: &[Option<Guess>]) -> Vec<Option<AttrId>> {
    params.iter().map(|param| param.map(|it| it.attr)).collect()
}

/// Each case. Of flags: none, each one, each pair, all, and all that leave results to be judged.
fn enum_values(def: &EnumDef) -> impl Iterator<Item = u64> {
    let mut values: Vec<u64> = def.cases.iter().map(|(_, value)| *value).collect();
    if def.separator.is_some() {
        let flags: Vec<u64> = values.iter().copied().filter(|it| it.is_power_of_two()).collect();
        values.extend(flags.iter().flat_map(|a| flags.iter().map(move |b| a | b)));
        let all = flags.iter().fold(0, |all, flag| all | flag);
        let without = |left_out: Liberties| all & !left_out.bits_in(def);
        let unjudged = Liberties::UNJUDGED;
        values.extend([0, all, without(unjudged), without(unjudged.and(Liberties::CONTRACT))]);
        values.sort_by_key(|value| (value.count_ones(), *value));
        values.dedup();
    }
    values.into_iter()
}
