//! Why an edit was refused.

/// Why a handle did not resolve, or an edit was refused. The module is as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IrError {
    /// What the handle named is gone.
    #[error("the handle is stale: what it named was erased")]
    Stale,
    /// The handle is from another module, or from a function that is gone.
    #[error("the handle is from another module, or from a function that was erased")]
    Foreign,
    /// The edit would join two functions, or a function and what is outside it.
    #[error(
        "a function's body cannot share values, blocks or ops with anything outside it; clone the op instead"
    )]
    OtherFunction,
    /// A rule tried to change something outside the function that it is rewriting.
    #[error("only the function being rewritten can be changed")]
    ReadOnly,
    /// Something that would be erased is still used.
    #[error("cannot erase what `{user}` still uses")]
    StillUsed {
        /// The name of an op that uses it.
        user: String,
    },
    /// An index is past the end.
    #[error("there is no {what} {index}")]
    NoSuch {
        /// What was asked for, such as "operand".
        what: &'static str,
        /// The index asked for.
        index: usize,
    },
    /// An op would have a number of operands or results that its declaration does not allow.
    #[error("`{op}` cannot have {found} {what}")]
    WrongCount {
        /// The op's name.
        op: String,
        /// "operands" or "results".
        what: &'static str,
        /// How many it would have.
        found: usize,
    },
    /// No result types were given, and none follow from the op's declaration.
    #[error("the result types of `{op}` cannot be inferred; give them")]
    CannotInfer {
        /// The op's name.
        op: String,
    },
    /// A block argument was given where the result of an op was needed.
    #[error("a block argument has no defining op")]
    NotAResult,
    /// An op or block would end up inside itself.
    #[error("cannot move something into itself")]
    IntoItself,
    /// The root op stays, and stays alone.
    #[error("the root op cannot be moved, erased or given a neighbour")]
    Root,
    /// Two modules have different contexts.
    #[error("the modules belong to different contexts")]
    OtherContext,
    /// The op's dialect is not in the module's context.
    #[error("dialect `{0}` is not in the context; add it with `Context::with`")]
    MissingDialect(&'static str),
}
