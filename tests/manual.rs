//! Runs the examples in the manual: `cargo test --doc`.

#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../docs/checking.md")]
struct Checking;

#[doc = include_str!("../docs/dialects.md")]
struct Dialects;

#[doc = include_str!("../docs/drr-opt.md")]
struct DrrOpt;

#[doc = include_str!("../docs/from-mlir.md")]
struct FromMlir;

#[doc = include_str!("../docs/ir.md")]
struct Ir;

#[doc = include_str!("../docs/pdl.md")]
struct Pdl;

#[doc = include_str!("../docs/rules.md")]
struct Rules;

#[doc = include_str!("../docs/text.md")]
struct Text;

#[doc = include_str!("../docs/bytecode.md")]
struct Bytecode;

#[doc = include_str!("../docs/canonicalisation.md")]
struct Canonicalisation;

#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;
