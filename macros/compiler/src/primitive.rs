//! The functions through which rules read and change the IR.
//!
//! A static matcher calls them by name, and the bytecode has one instruction for each, so the two cannot differ. This
//! table is their only list: the emitters, the assembler and the interpreter are all derived from it.

use crate::pattern::Sort;

/// Calls a macro with the table of primitives.
///
/// Each row is `Variant: form name(argument: Sort, ..) -> Sort;`. The form says what the runtime's function returns:
/// `get` a word, `find` a word or failure, `test` success or failure, `run` nothing.
#[macro_export]
macro_rules! with_primitives {
    ($callback:ident) => {
        $callback! {
            /// Its argument.
            Copy: get copy(word: Any) -> Any;
            /// `first` if `choice` is zero, else `second`.
            Pick: get pick(choice: Number, first: Any, second: Any) -> Any;
            /// The number after `choice`, if that is below `count`.
            NextChoice: find next_choice(choice: Number, count: Number) -> Number;
            /// Whether two words are the same.
            Equal: test equal(left: Any, right: Any);
            /// Whether two words differ.
            Differ: test differ(left: Any, right: Any);

            /// Whether an op is of that kind. A value stands for the op that defines it.
            IsKind: test is_kind(op: Entity, kind: Kind);
            /// An op's kind, to switch on.
            KindOf: get kind_of(op: Op) -> Number;
            /// Whether an op is a `builtin.module`, and the only op in the outermost one.
            HoldsProgram: test holds_program(op: Op);
            /// The op whose result a value is.
            DefiningOp: find defining_op(value: Value) -> Op;
            /// An operand, or none.
            Operand: get operand(op: Op, index: Number) -> Value;
            /// A result, or none.
            Result: get result(op: Op, index: Number) -> Value;
            /// Whether an op has that many operands.
            OperandCountIs: test operand_count_is(op: Op, count: Number);
            /// Whether an op has that many results.
            ResultCountIs: test result_count_is(op: Op, count: Number);
            /// How many operands an op has.
            OperandCount: get operand_count(op: Op) -> Number;
            /// How many results an op has.
            ResultCount: get result_count(op: Op) -> Number;
            /// All operands.
            Operands: get operands(op: Op) -> Values;
            /// All results.
            Results: get results(op: Op) -> Values;
            /// All successors.
            Successors: get successors(op: Op) -> Blocks;
            /// All regions.
            Regions: get regions(op: Op) -> Regions;
            /// The operands of one declared group.
            OperandGroup: find operand_group(op: Op, group: Number) -> Values;
            /// The results of one declared group.
            ResultGroup: find result_group(op: Op, group: Number) -> Values;
            /// A group of operands, if the op records their sizes. If not, those from `index` on but for the last
            /// `after`; of these only the last, unless `one` is zero.
            OperandSegment: find operand_segment(op: Op, index: Number, after: Number, one: Number) -> Values;
            /// The same for results.
            ResultSegment: find result_segment(op: Op, index: Number, after: Number, one: Number) -> Values;
            /// A declared field, or none.
            Field: get field(op: Op, index: Number) -> Attr;
            /// The field, property or discardable attribute of that name, or none.
            Attribute: get attribute(op: Op, name: Attr) -> Attr;
            /// The attribute of the constant op that defines a value.
            Constant: find constant(value: Value) -> Attr;
            /// Whether exactly one op uses an op's results.
            HasOneUser: test has_one_user(op: Op);
            /// Whether nothing uses a value.
            IsUnused: test is_unused(value: Value);
            /// Where to start going round a value's uses: at its use by `near`, if there is one.
            FirstUse: find first_use(value: Value, near: Op) -> Use;
            /// The use after `current`, unless that is `first` again.
            NextUse: find next_use(current: Use, first: Use) -> Use;
            /// The op that a use belongs to.
            User: get user(at: Use) -> Op;
            /// The op of each use of each value.
            Users: get users(values: Values) -> Ops;

            /// A value's type.
            TypeOf: get type_of(value: Value) -> Type;
            /// The type of each value.
            TypesOf: get types_of(values: Values) -> Types;
            /// An attribute's type. As in MLIR, that of a string or an undeclared attribute is `none` by default.
            AttrType: find attr_type(attr: Attr) -> Type;
            /// A type's element type, or itself if it has none.
            ElementOf: get element_of(ty: Type) -> Type;
            /// `i1` in a type's shape.
            BoolLike: get bool_like(ty: Type) -> Type;
            /// Whether a type meets a constraint.
            Satisfies: test satisfies(ty: Type, constraint: Constraint);
            /// Whether all types meet a constraint.
            AllSatisfy: test all_satisfy(types: Types, constraint: Constraint);
            /// Whether an attribute is an integer of at most 128 bits, or a splat of one.
            IsInt: test is_int(attr: Attr);
            /// Whether an attribute is a float, or a splat of one.
            IsFloat: test is_float(attr: Attr);
            /// Whether an attribute is that `i128`, given from its lowest word up.
            IntIs: test int_is(attr: Attr, w0: Number, w1: Number, w2: Number, w3: Number);
            /// Whether an attribute is that `f64`, rounded to its own kind.
            FloatIs: test float_is(attr: Attr, low: Number, high: Number);
            /// That `i128` as an attribute of that type, if it fits.
            IntAttr: find int_attr(ty: Type, w0: Number, w1: Number, w2: Number, w3: Number) -> Attr;
            /// That `f64` as an attribute of that type.
            FloatAttr: find float_attr(ty: Type, low: Number, high: Number) -> Attr;

            /// A list with nothing in it.
            EmptyList: get empty_list() -> List;
            /// A list with one more item at its end.
            Push: get push(list: List, item: Item) -> List;
            /// As `push`, but an absent item leaves the list as it is.
            PushPresent: get push_present(list: List, item: Item) -> List;
            /// One list after another.
            Concat: get concat(front: List, back: List) -> List;
            /// The number of items.
            Length: get length(list: List) -> Number;
            /// Whether a number is at least `least`.
            AtLeast: test at_least(number: Number, least: Number);
            /// An item, or none.
            Item: get item(list: List, index: Number) -> Item;
            /// The item that has `index` others after it, or none.
            ItemFromEnd: get item_from_end(list: List, index: Number) -> Item;
            /// The item of a list that has exactly one.
            Only: find only(list: List) -> Item;
            /// A list without some items at each end.
            Slice: find slice(list: List, front: Number, back: Number) -> List;
            /// A list without one item.
            Without: get without(list: List, index: Number) -> List;
            /// Whether two lists have the same items.
            ListsEqual: test lists_equal(left: List, right: List);

            /// The location of an op or value.
            Location: get location(of: Entity) -> Loc;
            /// The fused locations of two to four ops or values; the last two may be absent.
            Fuse: get fuse(a: Entity, b: Entity, c: Entity, d: Entity) -> Loc;
            /// The fused locations of any number of ops.
            FuseAll: get fuse_all(ops: Ops) -> Loc;
            /// Two locations fused.
            Join: get join(left: Loc, right: Loc) -> Loc;
            /// A location with a name. Without a location, just the name.
            NameLoc: get name_loc(name: Attr, loc: Loc) -> Loc;

            /// Builds a declared op with one result, at most one field and at most three operands. It is its result.
            Build: get build(kind: Kind, loc: Loc, ty: Type, field: Attr, a: Value, b: Value, c: Value) -> Op;
            /// Builds a constant op, if it verifies. It is its result.
            BuildConstant: find build_constant(kind: Kind, loc: Loc, attr: Attr, ty: Type) -> Value;
            /// Builds an op with those operands, and with its fields at their defaults.
            Create: get create(kind: Kind, loc: Loc, operands: Values) -> Op;
            /// Gives a new op results of those types.
            AddResults: run add_results(op: Op, types: Types);
            /// Gives a new op the results that its declaration implies.
            InferResults: test infer_results(op: Op);
            /// As `infer_results`, but a failure is an error in the rule.
            RequireResults: test require_results(op: Op);
            /// Gives a new op successors.
            AddSuccessors: run add_successors(op: Op, blocks: Blocks);
            /// Moves regions of matched ops to a new op.
            MoveRegions: test move_regions(op: Op, regions: Regions);
            /// Sets a field of a new op. An absent attribute means its default.
            SetField: run set_field(op: Op, index: Number, attr: Attr);
            /// Sets an attribute of a new op by name, unless it is absent.
            SetAttribute: run set_attribute(op: Op, name: Attr, attr: Attr);
            /// Records how many operands each group of a new op has.
            SetOperandSizes: run set_operand_sizes(op: Op, sizes: Numbers);
            /// Records how many results each group of a new op has.
            SetResultSizes: run set_result_sizes(op: Op, sizes: Numbers);
            /// Gives a new op those attributes of `from` that are no declared fields, unless it has them already.
            CopyAttributes: run copy_attributes(op: Op, from: Op);
            /// Whether a new op verifies.
            Verify: test verify(op: Op);

            /// Whether the type of `new` may stand for that of `old`.
            CanReplace: test can_replace(old: Value, new: Value);
            /// Replaces an op that is its only result, erases it and commits. The rule vouches for the outcome.
            ReplaceRoot: test replace_root(op: Op, value: Value);
            /// Asks to replace an op's results and erase it. An absent value is for an unused result.
            Replace: run replace(op: Op, values: Values);
            /// Asks to erase an op.
            Erase: run erase(op: Op);
            /// Checks all that was built and asked for, and then does it. `checks` is a `pattern::Checks`.
            Commit: test commit(checks: Number);
            /// `replace` with one value and then `commit`, which is much faster if there proves to be little to check.
            ReplaceAndCommit: test replace_and_commit(op: Op, value: Value, checks: Number);
            /// Undoes a rewrite that was not committed. Fails if that was an error, and so matching must stop.
            RollBack: test roll_back();
        }
    };
}

/// What a primitive takes and gives.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The name of the runtime's function.
    pub name: &'static str,
    /// The sort of each argument.
    pub arguments: &'static [Sort],
    /// The sort of its result, if it has one.
    pub result: Option<Sort>,
    /// Whether it can fail.
    pub can_fail: bool,
}

macro_rules! declare {
    (@can_fail find) => { true };
    (@can_fail test) => { true };
    (@can_fail $form:ident) => { false };
    (@result) => { None };
    (@result $sort:ident) => { Some(Sort::$sort) };
    ($($(#[$doc:meta])* $variant:ident: $form:ident $name:ident($($_argument:ident: $sort:ident),*) $(-> $result:ident)?;)*) => {
        /// A function of the runtime that rules call. Its discriminant is its opcode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Primitive {
            $($(#[$doc])* $variant,)*
        }

        impl Primitive {
            /// All of them, by opcode.
            pub const ALL: &[Primitive] = &[$(Primitive::$variant),*];

            /// What it takes and gives.
            pub const fn signature(self) -> Signature {
                match self {
                    $(Primitive::$variant => Signature {
                        name: stringify!($name),
                        arguments: &[$(Sort::$sort),*],
                        result: declare!(@result $($result)?),
                        can_fail: declare!(@can_fail $form),
                    },)*
                }
            }
        }
    };
}

with_primitives!(declare);
