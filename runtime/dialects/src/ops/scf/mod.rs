//! The declaration of `scf`.

mod branch_text;
mod loop_text;
mod verify;

use branch_text::{parse_cases, print_cases};

drr::dialect! {
    /// Structured control flow: loops and conditionals with regions.
    #[constants(crate::arith)]
    pub mod scf {
        /// Runs its body for each value from `lower` up to `upper`. What it yields are the next iteration's arguments.
        #[pure, single_block, verify(verify::for_loop), infer(|op: For<'_>| verify::type_ids(op.inits()))]
        #[parse(loop_text::parse_for), print(loop_text::print_for)]
        op For<T: SignlessInteger | index>(lower: T, upper: T, step: T, inits: [Any]) {
            /// Compares the bounds as unsigned.
            #[name = "unsignedCmp"]
            unsigned: Option<Unit>,
            body: Region,
        } -> (outputs: [Any]);
        /// Runs `before`, and then `after` and itself again for as long as the [`Condition`] in `before` holds.
        #[pure, single_block, verify(verify::while_loop), parse(loop_text::parse_while), print(loop_text::print_while)]
        op While(inits: [Any]) { before: Region, after: Region } -> (outputs: [Any]);
        /// Passes values to the `after` region of a [`While`] or, if the condition fails, out of the loop.
        #[pure, terminator, parent(While), format = "`(` $condition `)` attr-dict ($values^ `:` type($values))?"]
        op Condition(condition: i1, values: [Any]);
        /// Passes values to the op around it.
        #[pure, terminator, parent(ExecuteRegion, For, If, IndexSwitch, While), verify(verify::yielded)]
        #[format = "attr-dict ($values^ `:` type($values))?"]
        op Yield(values: [Any]);

        /// Runs one of two regions. Without results, `otherwise` may be empty.
        #[pure, single_block, verify(verify::conditional), parse(branch_text::parse_if), print(branch_text::print_if)]
        op If(condition: i1) { then: Region, otherwise: Region } -> (outputs: [Any]);
        /// Runs the region of the case that equals `index`.
        #[pure, implicit_terminator(Yield), verify(verify::index_switch)]
        #[format = "$index attr-dict (`->` type($outputs)^)? custom<Cases>($cases, $case_regions) `\n` `default` $default"]
        op IndexSwitch(index: index) { cases: [i64], default: Region, case_regions: [Region] } -> (outputs: [Any]);
        /// Runs a region of any number of blocks once.
        #[pure, verify(verify::execute_region), parse(branch_text::parse_execute), print(branch_text::print_execute)]
        op ExecuteRegion { no_inline: Option<Unit>, body: Region } -> (outputs: [Any]);

        /// A nest of loops whose iterations may run in any order, and whose results are reductions.
        #[pure, single_block, verify(verify::parallel), infer(|op: Parallel<'_>| verify::type_ids(op.inits()))]
        #[parse(loop_text::parse_parallel), print(loop_text::print_parallel)]
        op Parallel(lower: [index], upper: [index], step: [index], inits: [Any]) { body: Region } -> (outputs: [Any]);
        /// Ends the body of a [`Parallel`], with a region that combines two values for each of its results.
        #[pure, terminator, single_block, parent(Parallel), verify(verify::reduce)]
        #[format = "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict"]
        op Reduce(values: [Any]) { reductions: [Region] };
        /// Gives the combination of two values in a [`Reduce`].
        #[pure, terminator, name = "reduce.return", parent(Reduce), verify(verify::reduce_return)]
        #[format = "$value attr-dict `:` type($value)"]
        op ReduceReturn(value: Any);

        /// A nest of loops whose iterations run at once, and write to parts of shared tensors.
        ///
        /// Each `DYNAMIC` in a static list stands for the next operand of the matching group.
        #[pure, single_block, rename_all = "camelCase", verify(verify::forall)]
        #[infer(|op: Forall<'_>| verify::type_ids(op.shared())), parse(loop_text::parse_forall), print(loop_text::print_forall)]
        op Forall(lower: [index], upper: [index], step: [index], shared: [RankedTensor]) {
            static_lower_bound: [i64],
            static_upper_bound: [i64],
            static_step: [i64],
            mapping: Option<[Attribute]>,
            body: Region,
        } -> (outputs: [Any]);
        /// Ends the body of a [`Forall`], and holds the ops that write to its shared tensors.
        #[pure, terminator, graph_region, name = "forall.in_parallel", parent(Forall), verify(verify::in_parallel)]
        #[format = "$body attr-dict"]
        op InParallel { body: Region };
    }
}
