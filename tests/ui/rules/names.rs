drr::rules! {
    use drr_dialects::arith::*;
    use drr_dialects::scf;

    struct Names;

    pattern Not(x) = XOrI(x, -1);
    pattern Even(x) = Odd(AddI(x, 1));
    pattern Odd(x) = Even(SubI(x, 1));

    rule unknown_op: Addi(x, 0) => x;
    rule unknown_new_op: SubI(x, y) => Mull(x, y);
    rule needs_prefix: If(c) => c;
    rule unknown_pattern: Nott(Not(x)) => x;
    rule unknown_field: CmpI(x, x) { predicat: Eq } => true;
    rule unknown_new_field: SubI(x, y) => CmpI(x, y) { predicat: Eq };
    rule unknown_case: CmpI(x, x) { predicate: Slee } => true;
    rule unknown_result: ExtUI(AddUIExtended(_, 0).overflw) => 0;
    rule unknown_op: SubI(x, 0) => x;
    rule unbound: SubI(value, 1) => AddI(valeu, valeu);
    rule one_sided: MulI(x, 0) | AndI(y, 0) => 0;
    #[benefits(+1)]
    rule unknown_option: MulI(x, 1) => x;
    rules unknown_item: MulI(x, 1) => x;
    for Op in [AddI, SubI, MulI] {
        rule reported_once: Op(x, 2) => Shli(x, 1);
    }
}

fn main() {
    drr::Greedy::new(Names);
}
