// RUN: drr-opt %s -split-input-file -verify-diagnostics | FileCheck %s

// expected-error @+1 {{'demo.op' is of the unregistered dialect 'demo'}}
"demo.op"() : () -> ()

// -----

// expected-error @+1 {{--allow-unregistered-dialect}}
func.func private @f(!demo.handle)

// -----

// expected-error @+1 {{dialect 'arith' does not declare 'arith.adi'}}
"arith.adi"() : () -> ()

// -----

// CHECK: func.func private @fine()
func.func private @fine()
