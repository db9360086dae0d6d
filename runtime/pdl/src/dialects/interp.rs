//! The declaration of `pdl_interp`.

use drr::Op;
use drr_compiler::pattern::Sort;

use super::handles::{
    Handle, OperationRange, TypeRange, ValueRange, range_of, sort_of, verify_range,
};
use super::pdl::pdl::{AttributeHandle, OperationHandle, RangeHandle, TypeHandle, ValueHandle};
use super::text::{
    parse_attributes, parse_created_results, parse_extracted, parse_foreach, parse_func,
    parse_range_type, parse_typed, print_attributes, print_created_results, print_extracted,
    print_foreach, print_func, print_range_type, print_typed,
};
use super::{Verdict, require, verify_names};

drr::dialect! {
    /// Compiled rewrite patterns: a function `@matcher`, and the rewriters that it names.
    #[rename_all = "camelCase"]
    pub mod pdl_interp {
        const CALL: &str = "$function (`(` $arguments^ `:` type($arguments) `)`)? (`:` type($outputs)^)? attr-dict";
        const CHECK_COUNT: &str = "`of` $op `is` (`at_least` $compare_at_least^)? $count attr-dict `->` successors";
        const CREATE: &str = "$value attr-dict";
        const GET_GROUP: &str = "($index^)? `of` $op `:` type($group) attr-dict";
        const GET_ONE: &str = "$index `of` $op attr-dict";
        const OF_VALUE: &str = "`of` $value `:` type($value) attr-dict";
        const SWITCH: &str = "$subject `to` $case_values `(` $cases `)` attr-dict `->` $otherwise";
        const SWITCH_OF: &str = "`of` $subject `to` $case_values `(` $cases `)` attr-dict `->` $otherwise";

        /// A matcher or a rewriter.
        #[isolated, symbol, verify(verify_func), parse(parse_func), print(print_func)]
        op Func {
            #[name = "sym_name"] sym_name: String,
            #[name = "function_type"] function_type: FunctionType,
            #[name = "arg_attrs"] arg_attrs: Option<[Dictionary]>,
            #[name = "res_attrs"] res_attrs: Option<[Dictionary]>,
            body: Region,
        };
        /// Goes on at another block.
        #[pure, terminator, format = "$dest attr-dict"]
        op Branch { dest: Block };
        /// Runs its body for each item of a range, and then goes on at `after`.
        #[terminator, name = "foreach", verify(verify_foreach), parse(parse_foreach), print(print_foreach)]
        op ForEach(range: RangeHandle) { body: Region, after: Block };
        /// Goes on with the next item of the [`ForEach`] around it.
        #[pure, terminator, parent(ForEach), format = "attr-dict"]
        op Continue;
        /// Ends a matcher or a rewriter.
        #[pure, terminator, format = "attr-dict"]
        op Finalize;
        /// Notes a match, for `rewriter` to be called with `inputs` if no better one applies.
        #[terminator, verify(verify_record)]
        #[format = "$rewriter (`(` $inputs^ `:` type($inputs) `)`)? `:` `benefit` `(` $benefit `)` `,`
            (`generatedOps` `(` $generated_ops^ `)` `,`)? `loc` `(` `[` $matched_ops `]` `)`
            (`,` `root` `(` $root_kind^ `)`)? attr-dict `->` $dest"]
        op RecordMatch(inputs: [Handle], matched_ops: [OperationHandle]) {
            rewriter: SymbolRef,
            root_kind: Option<String>,
            generated_ops: Option<[String]>,
            benefit: i16,
            dest: Block,
        };

        /// Asks a native function.
        #[terminator]
        #[format = "$function `(` $arguments `:` type($arguments) `)` (`:` type($outputs)^)? attr-dict `->` successors"]
        op ApplyConstraint(arguments: [Handle]) {
            #[name = "name"] function: String,
            is_negated: bool = false,
            yes: Block,
            no: Block,
        } -> (outputs: [Handle]);
        /// Tests whether two things are the same.
        #[pure, terminator, format = "operands `:` type($lhs) attr-dict `->` successors"]
        op AreEqual<T: Handle>(lhs: T, rhs: T) { yes: Block, no: Block };
        /// Tests whether something is there.
        #[pure, terminator, format = "$value `:` type($value) attr-dict `->` successors"]
        op IsNotNull(value: Handle) { yes: Block, no: Block };
        /// Tests an attribute.
        #[pure, terminator, format = "$subject `is` $constant_value attr-dict `->` successors"]
        op CheckAttribute(subject: AttributeHandle) { constant_value: Attribute, yes: Block, no: Block };
        /// Tests an op's name.
        #[pure, terminator, format = "`of` $op `is` $op_name attr-dict `->` successors"]
        op CheckOperationName(op: OperationHandle) { #[name = "name"] op_name: String, yes: Block, no: Block };
        /// Tests how many operands an op has.
        #[pure, terminator, format = CHECK_COUNT]
        op CheckOperandCount(op: OperationHandle) { count: i32, compare_at_least: Option<Unit>, yes: Block, no: Block };
        /// Tests how many results an op has.
        #[pure, terminator, format = CHECK_COUNT]
        op CheckResultCount(op: OperationHandle) { count: i32, compare_at_least: Option<Unit>, yes: Block, no: Block };
        /// Tests a type.
        #[pure, terminator, format = "$subject `is` $expected attr-dict `->` successors"]
        op CheckType(subject: TypeHandle) { #[name = "type"] expected: Type, yes: Block, no: Block };
        /// Tests a range of types.
        #[pure, terminator, format = "$subject `are` $types attr-dict `->` successors"]
        op CheckTypes(subject: TypeRange) { types: [Type], yes: Block, no: Block };

        /// Switches on an attribute.
        #[pure, terminator, verify(verify_switch), format = SWITCH]
        op SwitchAttribute(subject: AttributeHandle) { case_values: [Attribute], otherwise: Block, cases: [Block] };
        /// Switches on an op's name.
        #[pure, terminator, verify(verify_switch), format = SWITCH_OF]
        op SwitchOperationName(subject: OperationHandle) { case_values: [String], otherwise: Block, cases: [Block] };
        /// Switches on how many operands an op has.
        #[pure, terminator, verify(verify_switch), format = SWITCH_OF]
        op SwitchOperandCount(subject: OperationHandle) { case_values: DenseElements, otherwise: Block, cases: [Block] };
        /// Switches on how many results an op has.
        #[pure, terminator, verify(verify_switch), format = SWITCH_OF]
        op SwitchResultCount(subject: OperationHandle) { case_values: DenseElements, otherwise: Block, cases: [Block] };
        /// Switches on a type.
        #[pure, terminator, verify(verify_switch), format = SWITCH]
        op SwitchType(subject: TypeHandle) { case_values: [Type], otherwise: Block, cases: [Block] };
        /// Switches on a range of types.
        #[pure, terminator, verify(verify_switch), format = SWITCH]
        op SwitchTypes(subject: TypeRange) { case_values: [[Type]], otherwise: Block, cases: [Block] };

        /// An attribute of an op, or null.
        #[pure, format = "$key `of` $op attr-dict"]
        op GetAttribute(op: OperationHandle) { #[name = "name"] key: String } -> AttributeHandle;
        /// An attribute's type, or null.
        #[pure, format = "`of` $value attr-dict"]
        op GetAttributeType(value: AttributeHandle) -> TypeHandle;
        /// The op that defines a value or the first of a range, or null.
        #[pure, format = OF_VALUE]
        op GetDefiningOp(value: ValueHandle | ValueRange) -> OperationHandle;
        /// An operand, or null.
        #[pure, format = GET_ONE]
        op GetOperand(op: OperationHandle) { index: i32 } -> ValueHandle;
        /// A group of operands or all of them, or null.
        #[pure, format = GET_GROUP]
        op GetOperands(op: OperationHandle) { index: Option<i32> } -> (group: ValueHandle | ValueRange);
        /// A result, or null.
        #[pure, format = GET_ONE]
        op GetResult(op: OperationHandle) { index: i32 } -> ValueHandle;
        /// A group of results or all of them, or null.
        #[pure, format = GET_GROUP]
        op GetResults(op: OperationHandle) { index: Option<i32> } -> (group: ValueHandle | ValueRange);
        /// The op of each use of a value, or of a range of them.
        #[pure, format = OF_VALUE]
        op GetUsers(value: ValueHandle | ValueRange) -> OperationRange;
        /// The type of a value, or the types of a range of them.
        #[pure, verify(verify_value_type), format = "`of` $value `:` custom<Typed>(type($value), type($ty)) attr-dict"]
        op GetValueType(value: ValueHandle | ValueRange) -> (ty: TypeHandle | TypeRange);
        /// An item of a range, or null.
        #[pure, verify(verify_extract), format = "$index `of` $range `:` custom<Extracted>(type($range), type($item)) attr-dict"]
        op Extract(range: RangeHandle) { index: i32 } -> (item: Handle);

        /// An attribute.
        #[pure, format = "$value attr-dict-with-keyword"]
        op CreateAttribute { value: Attribute } -> AttributeHandle;
        /// A type.
        #[pure, format = CREATE]
        op CreateType { value: Type } -> TypeHandle;
        /// A range of types.
        #[pure, format = CREATE]
        op CreateTypes { value: [Type] } -> TypeRange;
        /// Joins values or types, and ranges of them.
        #[pure, verify(verify_range)]
        #[format = "($parts^ `:` type($parts))? custom<RangeType>(ref(type($parts)), type($range)) attr-dict"]
        op CreateRange(parts: [Handle]) -> (range: ValueRange | TypeRange);
        /// Builds an op.
        #[verify(verify_create)]
        #[format = "$op_name (`(` $inputs^ `:` type($inputs) `)`)? `` custom<Attributes>($values, $names)
            custom<CreatedResults>($types, type($types), $inferred_result_types) attr-dict"]
        op CreateOperation(inputs: [ValueHandle | ValueRange], values: [AttributeHandle], types: [TypeHandle | TypeRange]) {
            #[name = "name"] op_name: String,
            /// The name of the attribute that each of `values` is.
            #[name = "inputAttributeNames"]
            names: [String],
            inferred_result_types: Option<Unit>,
        } -> OperationHandle;
        /// Calls a native function in a rewriter.
        #[format = CALL]
        op ApplyRewrite(arguments: [Handle]) { #[name = "name"] function: String } -> (outputs: [Handle]);
        /// Replaces an op's results, and erases it.
        #[format = "$op `with` ` ` `(` ($values^ `:` type($values))? `)` attr-dict"]
        op Replace(op: OperationHandle, values: [ValueHandle | ValueRange]);
        /// Erases an op.
        #[format = "$op attr-dict"]
        op Erase(op: OperationHandle);
    }
}

fn verify_func(op: pdl_interp::Func<'_>) -> Verdict {
    let inputs = op.function_type().inputs();
    let takes_inputs = |entry: drr::Block<'_>| {
        entry.arguments().map(|it| it.ty().id()).eq(inputs.ids().iter().copied())
    };
    require(
        op.body().entry().is_some_and(takes_inputs),
        "needs a body whose arguments are its inputs",
    )
}

fn verify_foreach(op: pdl_interp::ForEach<'_>) -> Verdict {
    let arguments = op.body().entry().into_iter().flat_map(|entry| entry.arguments());
    let takes_item = arguments.map(sort_of).eq(sort_of(op.range()).item());
    require(takes_item, "needs a body with one argument, of the range's element type")
}

fn verify_record(op: pdl_interp::RecordMatch<'_>) -> Verdict {
    require(op.benefit() >= 0, "needs a benefit that is not negative")
}

fn verify_switch(op: Op<'_>) -> Verdict {
    let counts = |values: drr::DenseElements<'_>| {
        (values.element_type() == drr::TypeId::I32).then(|| values.len())
    };
    let count = op.field(0).and_then(|values| match values.as_array() {
        Some(array) => Some(array.len() as u64),
        None => counts(values.as_dense()?),
    });
    require(
        count == Some(op.successors().len() as u64 - 1),
        "needs a list of cases, with one block for each",
    )
}

fn verify_value_type(op: pdl_interp::GetValueType<'_>) -> Verdict {
    let agree = (sort_of(op.value()) == Sort::Values) == (sort_of(op.ty()) == Sort::Types);
    require(agree, "needs a range of values for a range of types, and one value for one type")
}

fn verify_extract(op: pdl_interp::Extract<'_>) -> Verdict {
    let (range, item) = (sort_of(op.range()), sort_of(op.item()));
    require(
        range != item && range_of(item) == Some(range),
        "needs a result of its range's element type",
    )
}

fn verify_create(op: pdl_interp::CreateOperation<'_>) -> Verdict {
    verify_names(Some(op.op_name()), op.names().iter(), op.values().len())?;
    require(
        op.inferred_result_types().is_none() || op.types().len() == 0,
        "cannot both infer and give result types",
    )
}
