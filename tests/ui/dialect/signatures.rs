drr::dialect! {
    pub mod toy {
        op UnknownParam<Elem>(a: Elem) -> (ElementOf<Elme>, BoolLike<Other>);
        op UnknownField { value: Typed } -> TypeOf<vaule>;
        op Unused<T, U>(a: T) -> ElementOf<U>;
        op Inside<T>(a: T, b: Tensor<T>);
        op FieldAsOperand(name: String, flag: bool);
        op OperandAsField { input: Tensor };
        op Both { axis: Option<i64> = 0 };
        op Regions { a: [Region], b: Option<Region> };
        op Branch(arguments: [Any]) { dest: Block(argumnets) };

        #[commutative, symbol, same_size, isolated, symbol_table]
        op Flags(a: Any);
        #[constant(valeu)]
        op Constant { value: Typed } -> Any;
        #[constant(value)]
        op WithOperand(a: Any) { value: Typed } -> Any;
        #[constant(value)]
        op Optional { value: Option<Typed> } -> Any;
        #[infer(f), eval(g)]
        op NoResults;
        #[parent(Brnach)]
        op Child;
    }
}

fn main() {}
