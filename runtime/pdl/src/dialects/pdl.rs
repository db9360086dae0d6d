//! The declaration of `pdl`.

use drr::Op;

use super::handles::{Handle, TypeRange, ValueRange, is_range, verify_range};
use super::text::{
    parse_attributes, parse_range_type, parse_results_type, print_attributes, print_range_type,
    print_results_type,
};
use super::{Verdict, require, verify_names};

drr::dialect! {
    /// Rewrite patterns, as IR.
    #[rename_all = "camelCase"]
    pub mod pdl {
        /// What a range holds.
        #[repr(i8)]
        enum Element { Attribute, Operation, Type, Value }

        /// Stands for an attribute.
        #[name = "attribute"]
        type AttributeHandle;
        /// Stands for an op.
        #[name = "operation"]
        type OperationHandle;
        /// Stands for a type.
        #[name = "type"]
        type TypeHandle;
        /// Stands for a value.
        #[name = "value"]
        type ValueHandle;
        /// Stands for a list.
        #[name = "range"]
        type RangeHandle(element: Element);

        /// One rule: what it matches, and then a [`Rewrite`].
        #[isolated, symbol, single_block, default_dialect, verify(verify_pattern)]
        #[format = "($sym_name^)? `:` `benefit` `(` $benefit `)` attr-dict-with-keyword $body"]
        op Pattern { benefit: i16, #[name = "sym_name"] sym_name: Option<String>, body: Region };
        /// What to do with a match: its body, or else the native function `function`.
        #[terminator, no_terminator, single_block, default_dialect, parent(Pattern), verify(verify_rewrite)]
        #[format = "($root^)? (`with` $function^ (`(` $arguments^ `:` type($arguments) `)`)?)? ($body^)? attr-dict-with-keyword"]
        op Rewrite(root: Option<OperationHandle>, arguments: [Handle]) {
            #[name = "name"]
            function: Option<String>,
            body: Region,
        };

        /// Matches an operand, perhaps of a given type.
        #[parent(Pattern), format = "(`:` $value_type^)? attr-dict"]
        op Operand(value_type: Option<TypeHandle>) -> ValueHandle;
        /// Matches any number of operands, perhaps of given types.
        #[parent(Pattern), format = "(`:` $value_type^)? attr-dict"]
        op Operands(value_type: Option<TypeRange>) -> ValueRange;
        /// Matches or makes an attribute.
        #[name = "attribute", verify(verify_attribute)]
        #[format = "(`:` $value_type^)? (`=` $value^)? attr-dict-with-keyword"]
        op AttributeOp(value_type: Option<TypeHandle>) { value: Option<Attribute> } -> AttributeHandle;
        /// Matches or makes a type.
        #[name = "type", format = "attr-dict (`:` $constant_type^)?"]
        op TypeOp { constant_type: Option<Type> } -> TypeHandle;
        /// Matches or makes any number of types.
        #[format = "attr-dict (`:` $constant_types^)?"]
        op Types { constant_types: Option<[Type]> } -> TypeRange;
        /// Matches or builds an op.
        #[verify(verify_operation)]
        #[format = "($op_name^)? (`(` $inputs^ `:` type($inputs) `)`)? custom<Attributes>($values, $names)
            (`->` `(` $types^ `:` type($types) `)`)? attr-dict"]
        op Operation(inputs: [ValueHandle | ValueRange], values: [AttributeHandle], types: [TypeHandle | TypeRange]) {
            op_name: Option<String>,
            /// The name of the attribute that each of `values` is.
            #[name = "attributeValueNames"]
            names: [String],
        } -> OperationHandle;
        /// One result of an op.
        #[pure, name = "result", format = "$index `of` $op attr-dict"]
        op ResultOp(op: OperationHandle) { index: i32 } -> ValueHandle;
        /// A group of an op's results, or all of them.
        #[pure, verify(verify_results)]
        #[format = "($index^)? `of` $op custom<ResultsType>(ref($index), type($group)) attr-dict"]
        op Results(op: OperationHandle) { index: Option<i32> } -> (group: ValueHandle | ValueRange);
        /// Joins values or types, and ranges of them.
        #[pure, parent(Rewrite), verify(verify_range)]
        #[format = "($parts^ `:` type($parts))? custom<RangeType>(ref(type($parts)), type($range)) attr-dict"]
        op Range(parts: [Handle]) -> (range: ValueRange | TypeRange);

        /// Matches only if a native function agrees.
        #[parent(Pattern)]
        #[format = "$function `(` $arguments `:` type($arguments) `)` (`:` type($outputs)^)? attr-dict"]
        op ApplyNativeConstraint(arguments: [Handle]) {
            #[name = "name"]
            function: String,
            is_negated: bool = false,
        } -> (outputs: [Handle]);
        /// Calls a native function in a rewrite.
        #[parent(Rewrite)]
        #[format = "$function (`(` $arguments^ `:` type($arguments) `)`)? (`:` type($outputs)^)? attr-dict"]
        op ApplyNativeRewrite(arguments: [Handle]) { #[name = "name"] function: String } -> (outputs: [Handle]);
        /// Replaces an op's results with those of another, or with values, and erases it.
        #[parent(Rewrite), verify(verify_replace)]
        #[format = "$op `with` (`(` $values^ `:` type($values) `)`)? ($replacement^)? attr-dict"]
        op Replace(op: OperationHandle, replacement: Option<OperationHandle>, values: [ValueHandle | ValueRange]);
        /// Erases an op.
        #[parent(Rewrite), format = "$op attr-dict"]
        op Erase(op: OperationHandle);
    }
}

fn is_in_rewrite(op: Op<'_>) -> bool {
    op.parent().is_some_and(|parent| parent.def() == Some(pdl::Rewrite::DEF))
}

fn verify_pattern(op: pdl::Pattern<'_>) -> Verdict {
    require(op.benefit() >= 0, "needs a benefit that is not negative")?;
    let body = op.body().entry().filter(|body| body.arguments().len() == 0);
    let last = body.and_then(|body| body.last()?.def());
    require(
        last == Some(pdl::Rewrite::DEF),
        "needs a body without arguments that ends in 'pdl.rewrite'",
    )
}

fn verify_rewrite(op: pdl::Rewrite<'_>) -> Verdict {
    match (op.function(), op.body().entry()) {
        (Some(_), Some(body)) => {
            require(body.first().is_none(), "cannot have both a native function and a body")
        }
        (Some(_), None) => Ok(()),
        (None, None) => require(false, "needs a native function or a body"),
        (None, Some(body)) => require(
            op.arguments().len() + body.arguments().len() == 0,
            "has arguments, but no native function",
        ),
    }
}

fn verify_attribute(op: pdl::AttributeOp<'_>) -> Verdict {
    match op.value() {
        Some(_) => require(op.value_type().is_none(), "cannot have both a type and a value"),
        None => require(!is_in_rewrite(*op), "needs a value in a rewrite"),
    }
}

fn verify_operation(op: pdl::Operation<'_>) -> Verdict {
    verify_names(op.op_name(), op.names().iter(), op.values().len())?;
    require(op.op_name().is_some() || !is_in_rewrite(*op), "needs a name in a rewrite")
}

fn verify_results(op: pdl::Results<'_>) -> Verdict {
    require(op.index().is_some() || is_range(op.group()), "needs an index, or else gives a range")
}

fn verify_replace(op: pdl::Replace<'_>) -> Verdict {
    require(
        op.replacement().is_none() || op.values().len() == 0,
        "cannot have both an op and values to replace with",
    )
}
