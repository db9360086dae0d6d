drr::dialect! {
    #[compatibel(f), rename_all = "SHOUTING", name = "a.b"]
    pub mod toy {
        #[pur]
        op Typo;
        #[pure, pure]
        op Twice;
        #[pure(yes), verify, name(x)]
        op Forms;
        #[name = "no spaces"]
        op Name;
        #[name = 5]
        op Number;
        #[repr(u8)]
        enum Repr { A }
        #[separator = ";"]
        flags Separated { A }
        #[droppable]
        enum Misplaced { #[pure] A }
        op Operand(#[droppable] a: Any) { #[droppable] body: Region };
        attr Param { #[droppable] a: i64 }
    }
}

fn main() {}
