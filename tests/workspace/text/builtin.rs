//! Builtin types and attributes: how each is printed, and what its view says.

use drr::{AttrId, Context, DYNAMIC, Int, Module, TypeId};

#[test]
fn attributes_print_as_mlir_prints_them() {
    let cx = Context::new();
    for (written, printed) in [
        ("255 : i8", "-1 : i8"),
        ("1 : i1", "true"),
        ("-0x80 : si8", "-128 : si8"),
        (
            "340282366920938463463374607431768211455 : ui128",
            "340282366920938463463374607431768211455 : ui128",
        ),
        ("0x1FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF : i129", "-1 : i129"),
        ("[1, 1., 1 : i32, 123456789.0]", "[1, 1.000000e+00, 1 : i32, 0x419D6F3454000000 : f64]"),
        ("0.1 : f16", "9.997550e-02 : f16"),
        ("3.14159274 : f32", "3.14159274 : f32"),
        ("0.1234567891", "0.12345678910000001 : f64"),
        ("-0.0 : bf16", "-0.000000e+00 : bf16"),
        ("0x7FC00001 : f32", "0x7FC00001 : f32"),
        ("0.1 : f128", "0.100000000000000005551115123125782702 : f128"),
        (r#""é\n\"\FF" : i32"#, r#""\C3\A9\0A\22\FF" : i32"#),
        (r#"{b, "a b" = @x::@"y z"}"#, r#"{"a b" = @x::@"y z", b}"#),
        ("dense<[[7, 7], [7, 7]]> : tensor<2x2xi32>", "dense<7> : tensor<2x2xi32>"),
        ("dense<[[], []]> : tensor<2x0xi8>", "dense<> : tensor<2x0xi8>"),
        (r#"dense<"0x05"> : tensor<3xi1>"#, "dense<[true, false, true]> : tensor<3xi1>"),
        (r#"dense<"0x01000200"> : vector<2xi16>"#, "dense<[1, 2]> : vector<2xi16>"),
        ("dense<(1, -2)> : tensor<2xcomplex<i8>>", "dense<(1,-2)> : tensor<2xcomplex<i8>>"),
        (
            "sparse<[[1, 1], [1, 1]], [3, 4]> : tensor<2x2xi8>",
            "sparse<[[1, 1], [1, 1]], [3, 4]> : tensor<2x2xi8>",
        ),
        ("array<i0: 0>", "array<i0: 0>"),
        (
            "affine_map<(i, j)[n] -> (2 * i + 3, i - j * 3, -(i + n), 4 mod 3)>",
            "affine_map<(d0, d1)[s0] -> (d0 * 2 + 3, d0 - d1 * 3, -(d0 + s0), 1)>",
        ),
        (
            "affine_map<(i, j)[n] -> (i * 4 mod 2, j + i, i + 2 + j, i + i * 2, i * 2 * n, i - i floordiv 4 * 4)>",
            "affine_map<(d0, d1)[s0] -> (0, d0 + d1, d0 + d1 + 2, d0 * 3, (d0 * s0) * 2, d0 mod 4)>",
        ),
        (
            "affine_map<(i, j) -> ((i * 8 + j) floordiv 4, (i * 8 + j) mod 4, i mod 8 mod 2, i * 6 ceildiv 3, 7 floordiv -2)>",
            "affine_map<(d0, d1) -> (d0 * 2 + d1 floordiv 4, d1 mod 4, d0 mod 2, d0 * 2, -4)>",
        ),
        ("affine_set<(i) : (i <= 5, i == 3)>", "affine_set<(d0) : (-d0 + 5 >= 0, d0 - 3 == 0)>"),
        ("memref<4 x ? x f32, strided<[?, 1], offset: 0>, 0>", "memref<4x?xf32, strided<[?, 1]>>"),
        ("memref<0xf32, affine_map<(i) -> (i)>, 1>", "memref<0xf32, 1>"),
        ("() -> (() -> vector<[4]x2xf32>)", "() -> (() -> vector<[4]x2xf32>)"),
        (
            r#"loc(fused["a":1:2 to :5, unknown, fused["b", "b"]])"#,
            r#"loc(fused["a":1:2 to :5, "b"])"#,
        ),
        ("#demo<name<(a) -> b>>", "#demo.name<(a) -> b>"),
        ("#demo<a<1> b<2>> : i8", "#demo<a<1> b<2>> : i8"),
    ] {
        let attr = cx.parse_attr(written).unwrap();
        assert_eq!(attr.to_string(), printed);
        assert_eq!(cx.parse_attr(printed).unwrap(), attr);
    }
}

#[test]
fn each_value_has_one_handle() {
    let cx = Context::new();
    for value in [0, -1, (1 << 27) - 1, 1 << 27, -(1 << 27), -(1 << 27) - 1, i32::MIN] {
        let parsed = cx.parse_attr(&format!("{value} : i32")).unwrap();
        assert_eq!(parsed, cx.i32_attr(value));
        assert_eq!(Some(parsed), cx.int_attr(TypeId::I32, Int::fit(32, value.into()).unwrap()));
        assert_eq!(parsed.as_i64(), Some(value.into()));
    }
    // Only the first few files, and only small positions, fit in a handle.
    for (index, (line, column)) in
        [(1, 1), (1 << 21, 1), (1, 128), (7, 127)].repeat(2).into_iter().enumerate()
    {
        let made = cx.file_loc(cx.string_attr(&index.to_string()).id(), line, column);
        assert_eq!(made.to_string(), format!("loc(\"{index}\":{line}:{column})"));
        assert_eq!(cx.parse_attr(&made.to_string()).unwrap(), made);
    }
    assert_eq!(cx.parse_attr("{}").unwrap(), AttrId::EMPTY_DICTIONARY);
    assert_eq!(cx.parse_attr("array<i32: -1, 2>").unwrap(), cx.i32_array(&[-1, 2]));
    assert_eq!(cx.parse_attr("array<f32: -1.5>").unwrap(), cx.f32_array(&[-1.5]));
    assert_eq!(cx.parse_attr("array<i1: true>").unwrap(), cx.bool_array(&[true]));
    assert_ne!(cx.distinct_attr(AttrId::UNIT), cx.distinct_attr(AttrId::UNIT));
}

#[test]
fn threads_agree_on_handles() {
    let cx = Context::new();
    let intern =
        || (0..2000).map(|size| cx.tensor_type([size], TypeId::F32).id()).collect::<Vec<_>>();
    let [a, b] = std::thread::scope(|scope| {
        [scope.spawn(intern), scope.spawn(intern)].map(|thread| thread.join().unwrap())
    });
    assert_eq!(a, b);
}

#[test]
fn a_handle_from_another_context_reads_as_nothing() {
    let (cx, other) = (Context::new(), Context::new());
    let last =
        (0..100).fold(other.ty(TypeId::NONE), |_, size| other.tensor_type([size], TypeId::F32));
    assert_eq!(cx.ty(last.id()).to_string(), "none");
}

#[test]
fn views_of_shapes() {
    let cx = Context::new();
    let ty = cx.parse_type("tensor<2x?xsi16>").unwrap();
    assert_eq!(
        (ty.shape(), ty.dim(0), ty.dim(1), ty.element_count()),
        (Some(&[2, DYNAMIC][..]), Some(2), None, None)
    );
    assert_eq!((ty.rank(), ty.bit_width()), (Some(2), Some(16)));
    assert_eq!(ty.with_element(TypeId::I1).to_string(), "tensor<2x?xi1>");
    assert_eq!(ty.with_shape([3, 4]).element_count(), Some(12));
    assert_eq!(cx.ty(TypeId::F32).with_element(TypeId::I1), TypeId::I1);
}

#[test]
fn views_of_elements() {
    let cx = Context::new();
    let dense =
        cx.parse_attr("dense<[[1, -2], [3, 4]]> : tensor<2x2xi8>").unwrap().as_dense().unwrap();
    assert_eq!(dense.to_i64s().unwrap(), [1, -2, 3, 4]);
    assert_eq!(
        (dense.element(1).unwrap().as_i64(), dense.element(4), dense.splat()),
        (Some(-2), None, None)
    );
    assert_eq!(
        dense.reshape(cx.tensor_type([4], TypeId::I8)).unwrap().to_string(),
        "dense<[1, -2, 3, 4]> : tensor<4xi8>"
    );
    assert_eq!(dense.reshape(cx.tensor_type([5], TypeId::I8)), None);

    let huge = cx
        .int_attr(cx.tensor_type([1 << 40, 1 << 40], TypeId::I32), Int::new(32, 7).unwrap())
        .unwrap();
    assert_eq!((huge.as_int().map(Int::to_i128), huge.to_i64s()), (Some(7), None));
    assert_eq!(cx.int_attr(TypeId::I8, Int::new(32, 7).unwrap()), None);
}

#[test]
fn aliases_inside_undeclared_attributes_stay_defined() {
    let text = "#map = 1 : i8\n!t = i32\n#node = #demo.node<#map, !t, distinct[5]<>>\n\
        \"demo.op\"() {a = #demo.list<#node>, b = affine_map<(i) -> (i)>, c = distinct[5]<>} : () -> i32";
    insta::assert_snapshot!(Module::parse(&Context::new(), text).unwrap(), @r#"
    !t = i32
    #map = 1 : i8
    #map1 = affine_map<(d0) -> (d0)>
    #node = #demo.node<#map, !t, distinct[5]<>>
    module {
      %0 = "demo.op"() {a = #demo.list<#node>, b = #map1, c = distinct[5]<>} : () -> i32
    }
    "#);
}

#[test]
fn resources_are_kept() {
    let text = r#""demo.op"() {a = dense_resource<w> : tensor<2xi8>} : () -> ()
        {-# external_resources: { tool: { fast: true, "a b": "c" } }, dialect_resources: { builtin: { w: "0x040000000102" } } #-}"#;
    let module = Module::parse(&Context::new(), text).unwrap();
    let again = Module::parse(&Context::new(), &module.to_string()).unwrap();
    assert_eq!(again.dense_resource("w"), Some(&[1, 2][..]));
    assert!(
        again.resources().len() == 3
            && module.resources().iter().all(|entry| again.resources().contains(entry))
    );
}
