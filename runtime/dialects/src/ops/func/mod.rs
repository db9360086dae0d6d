//! The declaration of `func`.

mod text;
mod verify;

drr::dialect! {
    /// Functions, and calls to them.
    pub mod func {
        /// A function. One with an empty body is declared here and defined elsewhere.
        #[isolated, symbol, default_dialect, verify(verify::func), parse(text::parse_func), print(text::print_func)]
        op Func {
            sym_name: String,
            function_type: FunctionType,
            sym_visibility: Option<String>,
            arg_attrs: Option<[Dictionary]>,
            res_attrs: Option<[Dictionary]>,
            no_inline: Option<Unit>,
            body: Region,
        };
        /// Returns from a function.
        #[pure, terminator, parent(Func), verify(verify::returned)]
        #[format = "attr-dict ($values^ `:` type($values))?"]
        op Return(values: [Any]);
        /// Calls a function by name.
        #[verify(verify::call), infer(verify::call_results)]
        #[format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)"]
        op Call(arguments: [Any]) {
            callee: Symbol,
            #[droppable] arg_attrs: Option<[Dictionary]>,
            #[droppable] res_attrs: Option<[Dictionary]>,
            no_inline: Option<Unit>,
        } -> (outputs: [Any]);
        /// Calls a function value.
        #[verify(verify::call_indirect), infer(verify::call_indirect_results)]
        #[parse(text::parse_call_indirect), print(text::print_call_indirect)]
        op CallIndirect(callee: Function, arguments: [Any]) {
            #[droppable] arg_attrs: Option<[Dictionary]>,
            #[droppable] res_attrs: Option<[Dictionary]>,
        } -> (outputs: [Any]);
        /// A function as a value.
        #[constant(value), verify(verify::constant), infer(verify::constant_type)]
        #[format = "attr-dict $value `:` type(results)", value_name(|_: Constant<'_>, _| Some("f"))]
        op Constant { value: Symbol } -> Function;
    }
}
