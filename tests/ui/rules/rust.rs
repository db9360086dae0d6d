fn helper(_: &mut drr::Builder<'_, '_>, _: drr::ValueId) -> String {
    String::new()
}

fn same(_: &mut drr::Builder<'_, '_>, value: drr::ValueId) -> drr::ValueId {
    value
}

drr::dialect! { mod toy { op Shift<T>(input: T) { amount: i64 } -> T; } }

drr::rules! {
    use {drr_dialects::arith::*, toy};

    struct Rust;

    rule our_own: AddI(x) => x;
    rule method: AddI(x, Int(c)) if c.is_zeroo() => x;
    rule not_bool: SubI(x, Int(c)) if c.width() => x;
    rule no_order: MulI(x, Int(c)) if c < c => x;
    rule unknown_name: AndI(x, _) if limit > 1 => x;
    rule no_field: OrI(x, _) if self.limit > 1 => x;
    rule not_int: XOrI(x, _) => Int(x);
    rule not_attribute: ShLI(x, _) => toy::Shift(x) { amount: 1.5 };
    rule not_type: ShRUI(x, _) => TruncI(ExtUI(x): { 64 });
    rule not_values: ShRSI(x, _) => helper(x);
    rule arguments: DivUI(x, y) => same(x, y);
    rule unknown_constraint: DivSI(x: Tensr, _) => x;
}

fn main() {}
