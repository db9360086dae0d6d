//! Each form of `dialect!`, through the verifier, the views, the builders and text.

#![deny(clippy::pedantic)]

use drr::constraint::TypeConstraint;
use drr::eval::{Datum, Fault, Outcome};
use drr::field::{AttrConstraint, IntoAttr};
use drr::{At, AttrId, Attribute, Context, Float, Module, NewOp, Op, Type, TypeId};
use drr_dialects::arith;

drr::dialect! {
    /// Tensors and a few operations on them.
    #[compatible(same_but_for_unknown_sizes)]
    pub mod toy {
        enum Padding { Same, Valid }
        flags FastMath { Reassoc, NoNan }
        type Record(fields: [Type]);
        attr Layout { order: [i64], tile: Option<i64> }

        #[pure, commutative, eval(add)]
        op Add<T: Tensor>(lhs: T, rhs: T) { #[droppable] fast_math: FastMath = FastMath::empty() } -> T;
        #[pure, infer(transposed), format = "`(` $input `:` type($input) `)` attr-dict `to` type(results)"]
        op Transpose(input: Tensor<FloatLike | i8>) -> Tensor;
        #[constant(value)]
        op Constant { value: DenseElements } -> TypeOf<value>;
        #[pure, verify(same_rank)]
        op Concat(inputs: [Tensor]) { axis: i64 = 0 } -> Tensor;
        op Conv(input: Tensor, filter: Tensor, bias: Option<Tensor>) { padding: Padding } -> Tensor;
        #[pure, name = "addui_extended"]
        op AddCarry<T: IntLike>(lhs: T, rhs: T) -> (sum: T, carry: BoolLike<T>);
        #[isolated, symbol]
        op Func { sym_name: String, function_type: Type, body: Region };
        op If(condition: i1) { then: Region, otherwise: Region } -> [Any];
        #[terminator]
        op CondBr(condition: i1, yes: [Any], no: [Any]) { on_true: Block(yes), on_false: Block(no) };
    }
}

drr::dialect! {
    #[name = "x", rename_all = "camelCase", constants(arith)]
    mod extra {
        #[repr(i8)]
        flags Access { Read, Write }
        type Token;
        type Buffer(element: Type, access: Access, size: Option<usize>);
        attr Chain { label: String, weights: [[f32]], depth: si32 = 1, next: Option<Chain> }

        #[format = "$after attr-dict"]
        op Wait(after: [Token]) -> Token;
        op Insert<T: Vector>(element: ElementOf<T>, into: T) -> T;
        #[same_size]
        op Zip(keys: [Any], r#in: i1, values: [Any]);
        op Split -> (heads: [Token], tails: [Matrix | toy::Record]);
        #[pure, eval(first)]
        op First<T>(values: [T]) -> T;
        op Fields { max_size: Option<Even>, layout: Option<toy::Layout>, flags: Option<arith::Overflow>, names: [String] = ["a"] };

        #[format = "$name `:` $access (`at` $offset^) : (`anywhere`)? oilist(`hot` $hot | `with` $with `:` type($with))
            prop-dict attr-dict (`like` qualified($layout)^)?"]
        op Clauses(with: [Any]) {
            name: String,
            access: Access,
            offset: i32 = 0,
            hot: Option<Unit>,
            layout: Option<toy::Layout>,
            rest: Option<i64>,
        };
        #[implicit_terminator(End), format = "(`finally` $last^)? `try` $first attr-dict"]
        op Try { first: Region, last: Region };
        #[terminator, format = "attr-dict"]
        op End;
        #[format = "operands attr-dict `:` functional-type(operands, results)"]
        op Apply(callee: Function, arguments: [Any]) -> (status: i1, outputs: [Any]);
        #[format = "$padding $layout ($ty^)? attr-dict"]
        op Stripped { padding: toy::Padding, layout: toy::Layout, ty: Option<Buffer> };
        #[infer(copies), format = "$input `by` $count attr-dict `:` type($input)"]
        op Copies(input: Any) { count: usize } -> [Any];
        #[infer(|op: Peel<'_>| [op.input().ty(); 3]), format = "$input attr-dict `:` type($input)"]
        op Peel<T>(input: T) -> (head: T, tail: [T]);
        #[infer(|op: Curious<'_>| [op.last().ty(), op.input().ty(), op.input().ty()])]
        op Curious(input: Any) -> (first: Any, others: [Any], last: Any);
        #[format = "(`from` $start^ `to` $end)? attr-dict"]
        op Span(start: Option<i1>, end: Option<i1>);
    }
}

struct Matrix;

impl TypeConstraint for Matrix {
    fn accepts(ty: Type<'_>) -> bool {
        ty.rank() == Some(2)
    }
}

pub struct Even;

impl AttrConstraint for Even {
    type View<'c> = i64;

    fn read(attr: Attribute<'_>) -> Option<i64> {
        attr.as_i64().filter(|value| value % 2 == 0)
    }
}

impl IntoAttr<Even> for i64 {
    fn into_attr(self, cx: &Context) -> AttrId {
        cx.i64_attr(self).id()
    }
}

fn same_but_for_unknown_sizes(a: Type<'_>, b: Type<'_>) -> bool {
    a.is_tensor()
        && b.is_tensor()
        && a.element_type() == b.element_type()
        && !(a.has_static_shape() && b.has_static_shape())
}

fn add(a: Float, b: Float) -> Float {
    a + b
}

fn transposed(op: toy::Transpose<'_>) -> Option<Type<'_>> {
    let ty = op.input().ty();
    Some(ty.with_shape(ty.shape()?.iter().rev().copied().collect::<Vec<_>>()))
}

fn copies(op: extra::Copies<'_>) -> Vec<Type<'_>> {
    vec![op.input().ty(); op.count()]
}

fn same_rank(op: toy::Concat<'_>) -> bool {
    op.inputs().all(|input| input.ty().rank() == op.result().ty().rank())
}

fn first<'a>(_: Op<'a>, inputs: &[Datum<'a>]) -> Outcome<'a> {
    inputs.first().map(|first| [*first].into_iter().collect()).ok_or(Fault::Unknown)
}

fn context() -> Context {
    Context::new().with(toy::Dialect).with(extra::Dialect)
}

const VALUES: &str = r#"%t, %u, %w, %c, %v, %f = "test.values"()
    : () -> (tensor<2x3xf32>, tensor<*xf32>, tensor<4xf32>, i1, vector<2xi1>, () -> ())
"#;

fn parse(ops: &str) -> Result<Module, String> {
    Module::parse(&context(), &format!("{VALUES}{ops}")).map_err(|error| error.to_string())
}

#[track_caller]
fn refuses(ops: &str, message: &str) {
    let error = parse(ops).unwrap_err();
    assert!(error.contains(message), "{error}");
}

#[test]
fn signatures_are_verified() {
    parse(r#"%0 = "toy.add"(%t, %u) : (tensor<2x3xf32>, tensor<*xf32>) -> tensor<*xf32>"#).unwrap();
    refuses(
        r#"%0 = "toy.add"(%t, %w) : (tensor<2x3xf32>, tensor<4xf32>) -> tensor<*xf32>"#,
        "operand #1 (`rhs`)",
    );
    refuses(
        r#"%0 = "toy.concat"(%t) : (tensor<2x3xf32>) -> tensor<6xf32>"#,
        "does not satisfy `same_rank`",
    );
    refuses(
        r#"%0 = "toy.conv"(%t) {padding = #toy<padding same>} : (tensor<2x3xf32>) -> tensor<6xf32>"#,
        "2 or 3 operands",
    );
    parse(r#"%0 = "x.insert"(%c, %v) : (i1, vector<2xi1>) -> vector<2xi1>"#).unwrap();
    refuses(
        r#"%0 = "x.insert"(%v, %v) : (vector<2xi1>, vector<2xi1>) -> vector<2xi1>"#,
        "needs `i1` for operand #0",
    );
    refuses(r#""x.zip"(%c, %c) : (i1, i1) -> ()"#, "1 operand and 2 groups of one size");
    let split = r#"%0:3 = "x.split"() <{resultSegmentSizes = array<i32: 1, 2>}> : () -> (!x.token, !toy.record<>, "#;
    parse(&format!("{split}vector<2x2xi1>)")).unwrap();
    refuses(&format!("{split}vector<2xi1>)"), "needs `Matrix | toy::Record` for result #2");
    refuses(r#""x.fields"() {maxSize = 3} : () -> ()"#, "needs `Even` for the attribute `maxSize`");
}

#[test]
fn views_read_each_part() {
    let module = parse(
        r#""x.zip"(%t, %u, %c, %v, %f) : (tensor<2x3xf32>, tensor<*xf32>, i1, vector<2xi1>, () -> ()) -> ()
        "x.fields"() {layout = #toy.layout<tile = 4, order = [1, 0]>, flags = #arith.overflow<nuw>} : () -> ()
        %0 = "toy.concat"() : () -> tensor<0xf32>"#,
    )
    .unwrap();
    let zip = module.walk().find_map(extra::Zip::new).unwrap();
    assert_eq!(
        (zip.keys().len(), zip.r#in().index(), zip.values().next().unwrap().index()),
        (2, 3, 4)
    );
    let fields = module.walk().find_map(extra::Fields::new).unwrap();
    let layout = fields.layout().unwrap();
    assert_eq!((layout.order(), layout.tile(), fields.max_size()), (&[1, 0][..], Some(4), None));
    assert!(fields.flags() == Some(arith::Overflow::Nuw) && fields.names() == ["a"]);
    assert_eq!(module.walk().find_map(toy::Concat::new).unwrap().axis(), 0);
}

#[test]
fn builders_infer_types_and_fill_in_sizes() {
    let cx = context();
    let mut module = Module::new(&cx);
    let end = At::End(module.body().unwrap().id());
    let value = cx.dense_f64s(cx.tensor_type([1, 2], TypeId::F32), &[1.0, 2.0]).unwrap();
    let constant = module.build_value(end, toy::Constant::build(&cx, value)).unwrap();
    let turned = module.build_value(end, toy::Transpose::build(&cx, constant)).unwrap();
    assert_eq!(module.value(turned).unwrap().ty().shape(), Some(&[2, 1][..]));
    let conv = toy::Conv::build(&cx, turned, turned, None, toy::Padding::Valid);
    assert!(module.build(end, conv.clone()).is_err());
    module.build(end, conv.results([cx.unranked_tensor_type(TypeId::F32)])).unwrap();
    let token = extra::Token::get(&cx).unwrap().id();
    let split = module.build(end, extra::Split::build(&cx, &[token, token], &[])).unwrap();
    assert_eq!(extra::Split::new(module.op(split).unwrap()).unwrap().heads().len(), 2);
    let sum = module.build(end, toy::Add::build(&cx, constant, constant)).unwrap();
    let chosen = module.build(end, extra::First::build(&cx, &[constant, constant])).unwrap();
    module.verify().unwrap();

    let folded = |op| {
        cx.attr(drr::eval::fold(module.op(op).unwrap()).unwrap()[0]).as_dense().unwrap().to_f64s()
    };
    assert_eq!((folded(sum), folded(chosen)), (Some(vec![2.0, 4.0]), Some(vec![1.0, 2.0])));

    let odd = module
        .build(end, NewOp::new(extra::Fields::DEF).set(&cx, extra::Fields::MAX_SIZE, 3))
        .unwrap();
    assert!(extra::Fields::new(module.op(odd).unwrap()).is_none() && module.verify().is_err());
}

#[test]
fn an_infer_function_sees_results_of_type_none() {
    let mut module = parse("").unwrap();
    let (cx, end) = (module.context().clone(), At::End(module.body().unwrap().id()));
    let input = module.walk().find_map(|op| op.result(3)).unwrap().id();
    let op = module.build(end, extra::Curious::build(&cx, input)).unwrap();
    let types: Vec<TypeId> = module.op(op).unwrap().results().map(|it| it.ty().id()).collect();
    assert_eq!(types, [TypeId::NONE, TypeId::I1, TypeId::I1]);
}

#[test]
fn parameters_must_suit_their_declaration() {
    let (cx, def) = (context(), toy::Layout::DEF);
    let order = Some(cx.i64_array(&[0]).id());
    assert_eq!(def.make_attr(&cx, &[order, None]).unwrap().to_string(), "#toy.layout<order = [0]>");
    for params in [&[][..], &[order], &[None, None], &[order, order], &[order, None, None]] {
        assert!(def.make_attr(&cx, params).is_none());
    }
}

#[test]
fn types_and_attributes_read_back() {
    let cx = context();
    for text in [
        "!x.token",
        "!toy.record<i32, !toy.record<>>",
        "!x.buffer<f32, read | write>",
        "!x.buffer<f32, none, 8>",
        "#toy.padding<valid>",
        "#toy.fast_math<reassoc, no_nan>",
        "#toy.layout<order = []>",
        r#"#x.chain<label = "a", weights = [[1.500000e+00], []], depth = -2, next = #x.chain<label = "b", weights = []>>"#,
    ] {
        assert_eq!(cx.parse_attr(text).unwrap().to_string(), text);
    }
    assert_eq!(
        cx.parse_type("!toy.record<[i32]>").unwrap(),
        *toy::Record::get(&cx, [TypeId::I32]).unwrap()
    );
    assert!(toy::Layout::get(&cx, cx.string_attr("no list"), None).is_none());
    for (text, message) in [
        ("#toy.padding<full>", "expected one of same, valid"),
        ("#toy.layout<tile = 1>", "'toy.layout' needs `order`"),
        ("#toy.layout<order = [], order = []>", "`order` is given twice"),
        ("#toy.layout<size = 1>", "expected one of order, tile"),
        (r#"#x.chain<label = "", weights = [], next = 1>"#, "expected `Chain`"),
        ("!x.buffer<f32>", "expected ','"),
    ] {
        let error = cx.parse_attr(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn formats_read_back() {
    for line in [
        "%1 = toy.transpose(%0#0 : tensor<2x3xf32>) {note} to tensor<3x2xf32>",
        r#"x.clauses "a" : none anywhere"#,
        r#"x.clauses "a" : read | write at -4 hot with %0#3, %0#3 : i1, i1 <{rest = 1 : i64}> {note} like #toy.layout<order = [0]>"#,
        "x.try finally {\n    \"test.last\"() : () -> ()\n  } try {\n    x.end {note}\n  }",
        "%1:2 = x.apply %0#5, %0#3 : (() -> (), i1) -> (i1, f32)",
        "%1 = x.wait %2, %2\n  %2 = x.wait %1",
        "%1:2 = x.copies %0#3 by 2 : i1",
        "x.copies %0#3 by 0 : i1",
        "%1:3 = x.peel %0#3 : i1",
        "x.span from  to %0#3",
        "x.stripped same <order = [0]> !x.buffer<i1, read>",
    ] {
        let text = format!(
            "{}\n  {line}\n}}\n",
            parse("").unwrap().to_string().strip_suffix("\n}\n").unwrap()
        );
        let module = Module::parse(&context(), &text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(module.to_string(), text);
        assert_eq!(
            Module::parse(&context(), &module.generic().to_string()).unwrap().to_string(),
            text
        );
    }
    let module = parse(r#"x.try finally { "test.last"() : () -> () } try {}"#).unwrap();
    assert_eq!(module.walk().find_map(extra::Try::new).unwrap().last().walk().count(), 2);
    parse(r#"x.clauses "a" : read anywhere with %c : i1 hot"#).unwrap();
    refuses(r#"x.clauses "a" : read anywhere hot hot"#, "given twice");
    refuses(
        r#"x.clauses "a" : read anywhere with %c : i1, i1"#,
        "has 1 operands for `with`, but 2 types",
    );
    let typed = r#""x.clauses"() {name = "a" : i1, access = 0 : i8} : () -> ()"#;
    assert!(parse(typed).unwrap().to_string().contains(r#"x.clauses "a" : none"#));
    refuses("x.apply : () -> i1", "takes at least 1 operand");
}

#[test]
fn a_dialect_can_be_declared_in_a_function() {
    fn never(_: Op<'_>) -> Result<(), &'static str> {
        Err("is never valid")
    }
    drr::dialect! {
        mod local {
            #[verify(never)]
            op Option;
            op Op(cx: Any, inner: Any) { value: i64 };
        }
    }
    let error =
        Module::parse(&Context::new().with(local::Dialect), r#""local.option"() : () -> ()"#)
            .unwrap_err();
    assert!(error.to_string().contains("'local.option' op is never valid"), "{error}");
}
