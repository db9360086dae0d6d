// RUN: drr-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{out of range}}
"demo.op"() {a = 256 : i8} : () -> ()

// -----

// expected-error @+1 {{out of range}}
"demo.op"() {a = 128 : si8} : () -> ()

// -----

// expected-error @+1 {{out of range}}
"demo.op"() {a = -129 : i8} : () -> ()

// -----

// expected-error @+1 {{negative integer literal}}
"demo.op"() {a = -1 : ui8} : () -> ()

// -----

// expected-error @+1 {{decimal integer literal}}
"demo.op"() {a = 1 : f32} : () -> ()

// -----

// expected-error @+1 {{floating point value not valid}}
"demo.op"() {a = 1.5 : i32} : () -> ()

// -----

// expected-error @+1 {{out of range}}
"demo.op"() {a = 0x10000 : f16} : () -> ()

// -----

// expected-error @+1 {{bitwidth is limited}}
"demo.op"() {a = i16777216} : () -> ()

// -----

// expected-error @+1 {{unknown escape}}
"demo.op"() {a = "\q"} : () -> ()

// -----

// expected-error @+1 {{undefined alias '#nowhere'}}
"demo.op"() {a = #nowhere} : () -> ()

// -----

// expected-error @+1 {{unbalanced '('}}
"demo.op"() {a = #demo.a<(>} : () -> ()

// -----

// expected-error @+1 {{invalid tensor element type}}
"demo.op"() {a = tensor<2xnone>} : () -> ()

// -----

// expected-error @+1 {{positive constant sizes}}
"demo.op"() {a = vector<0xf32>} : () -> ()

// -----

// expected-error @+1 {{expected 'x'}}
"demo.op"() {a = tensor<2f32>} : () -> ()

// -----

// expected-error @+1 {{layout mismatch}}
"demo.op"() {a = memref<2xf32, strided<[1, 1]>>} : () -> ()

// -----

// expected-error @+1 {{must come last}}
"demo.op"() {a = memref<2xf32, 1, strided<[1]>>} : () -> ()

// -----

// expected-error @+1 {{does not match type}}
"demo.op"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----

// expected-error @+1 {{ranks are not consistent}}
"demo.op"() {a = dense<[[1], 2]> : tensor<2x1xi8>} : () -> ()

// -----

// expected-error @+1 {{static shape}}
"demo.op"() {a = dense<1> : tensor<?xi8>} : () -> ()

// -----

// expected-error @+1 {{amount of data}}
"demo.op"() {a = dense<"0x0102"> : tensor<3xi8>} : () -> ()

// -----

// expected-error @+1 {{expected i1 type}}
"demo.op"() {a = dense<true> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{inside the shape}}
"demo.op"() {a = sparse<[[2]], [1]> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{whole bytes}}
"demo.op"() {a = array<i3: 1>} : () -> ()

// -----

// expected-error @+1 {{non-affine}}
"demo.op"() {a = affine_map<(i) -> (i * i)>} : () -> ()

// -----

// expected-error @+1 {{undeclared identifier 'j'}}
"demo.op"() {a = affine_map<(i) -> (j)>} : () -> ()

// -----

// expected-error @+1 {{redefinition}}
"demo.op"() {a = affine_map<(i, i) -> ()>} : () -> ()

// -----

// expected-error @+1 {{does not match previous}}
"demo.op"() {a = [distinct[0]<1>, distinct[0]<2>]} : () -> ()

// -----

// expected-error @+1 {{expected a location}}
"demo.op"() {a = loc(1)} : () -> ()

// -----

// expected-error @+1 {{expected ',' or ']', found '2'}}
"demo.op"() {a = [1 2]} : () -> ()

// -----

// expected-error @+1 {{use of undeclared SSA value '%x'}}
"demo.op"(%x) : (i32) -> ()

// -----

// expected-error @+1 {{defines 1 results but was provided 2}}
%a, %b = "demo.op"() : () -> i1

// -----

// expected-error @+1 {{expected 0 operand types but had 1}}
"demo.op"() : (i1) -> ()

// -----

// expected-error @+1 {{expected a function type}}
"demo.op"() : i1

// -----

// expected-error @+1 {{cannot be empty}}
""() : () -> ()

// -----

// expected-error @+1 {{undefined block}}
"demo.op"()[^nowhere] : () -> ()

// -----

// expected-error @+1 {{undefined alias}}
"demo.op"() : () -> () loc(#never)

// -----

// expected-error @+1 {{reserved for dialects}}
#a.b = 1

// -----

// expected-error-re @below {{'linalg.fill' is unknown{{.*}}generic form}}
linalg.fill ins(%x : f32)

// -----

// expected-error @below {{duplicate key "a"}}
// expected-note @below {{first given here}}
"demo.op"() {a, a} : () -> ()

// -----

%x = "demo.op"() : () -> i1 // expected-note {{previously defined here}}
%x = "demo.op"() : () -> i1
// expected-error @above {{redefinition of SSA value '%x'}}

// -----

"demo.op"(%x) : (i8) -> () // expected-note {{previously used here with type 'i8'}}
%x = "demo.op"() : () -> i1 // expected-error {{has type 'i1'}}

// -----

%x:2 = "demo.op"() : () -> (i1, i1) // expected-note {{defined here}}
"demo.op"(%x#2) : (i1) -> () // expected-error {{invalid result number}}

// -----

%x = "demo.op"() : () -> i1 // expected-note {{isolated from above}}
func.func @f() -> i1 {
  return %x : i1 // expected-error {{undeclared SSA value}}
}

// -----

"demo.op"() ({
^a: // expected-note {{previously defined here}}
^a: // expected-error {{redefinition of block}}
}) : () -> ()

// -----

func.func private @f() // expected-note {{first defined here}}
func.func private @f() // expected-error {{redefines the symbol}}
