//! What it means for a module to survive printing. The fuzz target shares this file.

use drr::{Context, Module};
use drr_dialects::{arith, cf, func, scf};

pub fn context() -> Context {
    Context::new().with(func::Dialect).with(arith::Dialect).with(cf::Dialect).with(scf::Dialect)
}

/// Asserts that each form of `module` reads back, in a new context, as the same program.
pub fn assert_survives(module: &Module) {
    for (generic, locations) in [(true, true), (false, false), (false, true)] {
        let text = module.display().generic(generic).locations(locations).to_string();
        let again =
            Module::parse(&context(), &text).unwrap_or_else(|error| panic!("{error}\nin\n{text}"));
        // A custom form may leave out an op, and so its location.
        let [before, after] =
            [module, &again].map(|module| module.generic().locations(generic).to_string());
        assert!(before == after, "this\n{before}\nwas printed as\n{text}\nand became\n{after}");
    }
}
