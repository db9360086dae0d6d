//! The declaration of the dialect that every context has.

crate::dialect! {
    /// The ops that every context has.
    pub mod builtin {
        /// Holds functions and other symbols.
        #[isolated, symbol, symbol_table, graph_region, default_dialect, verify(verify_module)]
        #[format = "($sym_name^)? attr-dict-with-keyword $body"]
        op Module { sym_name: Option<String>, sym_visibility: Option<String>, body: Region };
        /// Stands for a conversion between types that a later pass will make.
        #[pure, verify(verify_cast), format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict"]
        op UnrealizedConversionCast(inputs: [Any]) -> (outputs: [Any]);
    }
}

fn verify_module(op: builtin::Module<'_>) -> Result<(), String> {
    if op.body().entry().is_none_or(|block| block.arguments().len() > 0) {
        return Err("needs one block, with no arguments".to_owned());
    }
    let attributes = op.attributes().and_then(crate::Attribute::as_dictionary);
    match attributes
        .into_iter()
        .flat_map(crate::Dictionary::iter)
        .find(|(name, _)| !name.contains('.'))
    {
        Some((name, _)) => Err(format!("needs a dialect's prefix on the attribute {name:?}")),
        None => Ok(()),
    }
}

fn verify_cast(op: builtin::UnrealizedConversionCast<'_>) -> Result<(), &'static str> {
    if op.outputs().len() == 0 { Err("needs at least one result") } else { Ok(()) }
}
