//! What the ops of `arith` compute.

use drr::eval::{Datum, Fault, evaluate, fold};
use drr::{Context, Module};
use drr_dialects::arith;

/// The outcome of `op`, whose operands are `%0`, `%1`.. An input is an attribute, or `poison : type`.
fn run(op: &str, inputs: &[&str]) -> String {
    let cx = Context::new().with(arith::Dialect);
    let mut text = String::new();
    for (index, input) in inputs.iter().enumerate() {
        text += &match input.strip_prefix("poison : ") {
            Some(ty) => format!("%{index} = \"test.poison\"() : () -> {ty}\n"),
            None => format!("%{index} = arith.constant {input}\n"),
        };
    }
    let module =
        Module::parse(&cx, &format!("{text}arith.{op}")).unwrap_or_else(|error| panic!("{error}"));
    let op = module.body().unwrap().last().unwrap();
    let data: Vec<Datum<'_>> = op
        .operands()
        .map(|input| input.constant().map_or(Datum::Poison, Datum::Constant))
        .collect();
    let outcome = evaluate(op, &data);
    let has_values = outcome
        .as_ref()
        .is_ok_and(|results| !results.iter().chain(&data).any(|it| *it == Datum::Poison));
    assert_eq!(fold(op).is_some(), has_values);
    let show = |datum: &Datum<'_>| {
        if let Datum::Constant(attr) = datum { attr.to_string() } else { "poison".to_owned() }
    };
    match outcome {
        Ok(results) => results.iter().map(show).collect::<Vec<_>>().join(", "),
        Err(Fault::Undefined) => "undefined".to_owned(),
        Err(_) => "unknown".to_owned(),
    }
}

/// Each line is `op | inputs, with | between | outcome`.
fn check(table: &str) {
    for line in table.trim().lines() {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        let [op, inputs @ .., expected] = cells.as_slice() else { panic!("{line}") };
        assert_eq!(run(op, inputs), *expected, "{line}");
    }
}

#[test]
fn integers() {
    check(
        "addi %0, %1 : i8 | 127 : i8 | 1 : i8 | -128 : i8
        addi %0, %1 overflow<nsw> : i8 | 127 : i8 | 1 : i8 | poison
        addi %0, %1 overflow<nuw> : i8 | 127 : i8 | 1 : i8 | -128 : i8
        subi %0, %1 overflow<nuw> : i8 | 0 : i8 | 1 : i8 | poison
        muli %0, %1 overflow<nsw> : i1 | true | true | poison
        addi %0, %1 : i8 | poison : i8 | 1 : i8 | poison
        andi %0, %1 : i8 | poison : i8 | 0 : i8 | poison
        addui_extended %0, %1 : i8, i1 | -1 : i8 | 2 : i8 | 1 : i8, true
        mulsi_extended %0, %1 : i8 | -128 : i8 | 3 : i8 | -128 : i8, -2 : i8
        mului_extended %0, %1 : i8 | poison : i8 | 3 : i8 | poison, poison
        shli %0, %1 : i8 | 1 : i8 | 8 : i8 | poison
        shli %0, %1 overflow<nsw> : i8 | 1 : i8 | 7 : i8 | poison
        shrsi %0, %1 : i8 | -7 : i8 | 1 : i8 | -4 : i8
        shrui %0, %1 exact : i8 | 7 : i8 | 1 : i8 | poison
        maxui %0, %1 : index | -1 : index | 1 : index | -1 : index
        cmpi slt, %0, %1 : i8 | -1 : i8 | 1 : i8 | true
        cmpi ult, %0, %1 : i8 | -1 : i8 | 1 : i8 | false
        addi %0, %1 : i129 | 1 : i129 | 1 : i129 | unknown",
    );
}

#[test]
fn division() {
    check(
        "divsi %0, %1 : i8 | -7 : i8 | 2 : i8 | -3 : i8
        floordivsi %0, %1 : i8 | -7 : i8 | 2 : i8 | -4 : i8
        ceildivui %0, %1 : i8 | -1 : i8 | 2 : i8 | -128 : i8
        divsi %0, %1 exact : i8 | -7 : i8 | 2 : i8 | poison
        divui %0, %1 exact : i8 | 8 : i8 | 2 : i8 | 4 : i8
        divui %0, %1 : i8 | 1 : i8 | 0 : i8 | undefined
        divsi %0, %1 : i8 | -128 : i8 | -1 : i8 | undefined
        remsi %0, %1 : i8 | -128 : i8 | -1 : i8 | 0 : i8
        remui %0, %1 : i8 | 1 : i8 | poison : i8 | undefined
        divui %0, %1 : i8 | poison : i8 | 0 : i8 | undefined
        divsi %0, %1 : i8 | poison : i8 | -1 : i8 | undefined
        divsi %0, %1 : i8 | poison : i8 | 2 : i8 | poison",
    );
}

#[test]
fn floats() {
    check(
        "addf %0, %1 : f16 | 2048.0 : f16 | 1.0 : f16 | 2.048000e+03 : f16
        divf %0, %1 : f32 | 1.0 : f32 | -0.0 : f32 | 0xFF800000 : f32
        divf %0, %1 fastmath<ninf> : f32 | 1.0 : f32 | 0.0 : f32 | poison
        divf %0, %1 : f4E2M1FN | 1.0 : f4E2M1FN | 0.0 : f4E2M1FN | unknown
        maxnumf %0, %1 : f32 | 0x7FC00000 : f32 | 1.0 : f32 | 1.000000e+00 : f32
        maxnumf %0, %1 fastmath<nnan> : f32 | 0x7FC00000 : f32 | 1.0 : f32 | poison
        remf %0, %1 : f64 | -7.0 | 4.0 | -3.000000e+00 : f64
        negf %0 : f8E4M3FNUZ | 0.0 : f8E4M3FNUZ | 0.000000e+00 : f8E4M3FNUZ
        cmpf oeq, %0, %1 : f64 | 0.0 | -0.0 | true
        cmpf ult, %0, %1 : f32 | 0x7FC00000 : f32 | 1.0 : f32 | true
        cmpf one, %0, %1 : f32 | 0x7FC00000 : f32 | 1.0 : f32 | false",
    );
}

#[test]
fn casts() {
    check(
        "extsi %0 : i1 to i8 | true | -1 : i8
        extui %0 : i8 to i256 | 1 : i8 | unknown
        trunci %0 overflow<nuw> : i16 to i8 | 255 : i16 | -1 : i8
        trunci %0 overflow<nsw> : i16 to i8 | 255 : i16 | poison
        index_cast %0 : i8 to index | -1 : i8 | -1 : index
        index_castui %0 : i8 to index | -1 : i8 | 255 : index
        truncf %0 upward : f32 to f16 | 2049.0 : f32 | 2.050000e+03 : f16
        scaling_extf %0, %1 : f4E2M1FN, f8E8M0FNU to f32 | 1.5 : f4E2M1FN | 4.0 : f8E8M0FNU | 6.000000e+00 : f32
        uitofp %0 : i8 to f32 | -1 : i8 | 2.550000e+02 : f32
        fptosi %0 : f64 to i8 | -3.9 | -3 : i8
        fptoui %0 : f64 to i8 | -1.0 | poison
        bitcast %0 : f32 to i32 | -0.0 : f32 | -2147483648 : i32",
    );
}

#[test]
fn elements() {
    check(
        "addi %0, %1 : vector<2xi8> | dense<[1, 2]> : vector<2xi8> | dense<3> : vector<2xi8> | dense<[4, 5]> : vector<2xi8>
        muli %0, %0 : tensor<1000000x1000000xi8> | dense<3> : tensor<1000000x1000000xi8> | dense<9> : tensor<1000000x1000000xi8>
        cmpf olt, %0, %1 : vector<2xf32> | dense<[1.0, 3.0]> : vector<2xf32> | dense<2.0> : vector<2xf32> | dense<[true, false]> : vector<2xi1>
        divui %0, %0 : vector<2xi8> | dense<[1, 0]> : vector<2xi8> | undefined
        shli %0, %0 : vector<2xi8> | dense<[8, 9]> : vector<2xi8> | poison
        shli %0, %0 : vector<2xi8> | dense<[1, 9]> : vector<2xi8> | unknown
        select %0, %1, %2 : i8 | true | 1 : i8 | poison : i8 | 1 : i8
        select %0, %1, %1 : i8 | poison : i1 | 1 : i8 | poison
        select %0, %1, %2 : vector<2xi1>, vector<2xi8> | dense<[true, false]> : vector<2xi1> | dense<1> : vector<2xi8> | dense<2> : vector<2xi8> | dense<[1, 2]> : vector<2xi8>",
    );
}
