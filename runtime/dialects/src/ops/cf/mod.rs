//! The declaration of `cf`.

mod switch;

use switch::{parse_cases, print_cases};

use super::checks::{Verdict, require};

drr::dialect! {
    /// Branches between the blocks of a region.
    #[constants(crate::arith)]
    pub mod cf {
        /// Stops the program with a message unless the condition holds.
        #[format = "$condition `,` $message attr-dict"]
        op Assert(condition: i1) { #[name = "msg"] message: String };
        /// Goes on at another block.
        #[pure, terminator, format = "$dest (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"]
        op Br(arguments: [Any]) { dest: Block(arguments) };
        /// Goes on at one of two blocks.
        #[pure, terminator, verify(verify_weights)]
        #[format = "$condition (`weights` `(` $weights^ `)`)? `,`
            $on_true (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,`
            $on_false (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict"]
        op CondBr(condition: i1, true_arguments: [Any], false_arguments: [Any]) {
            /// How likely each branch is, relative to the other.
            #[droppable, name = "branch_weights"]
            weights: Option<[i32]>,
            on_true: Block(true_arguments),
            on_false: Block(false_arguments),
        };
        /// Goes on at the block of the case that equals `flag`. [`Switch::cases`] reads them.
        #[pure, terminator, verify(switch::verify)]
        #[format = "$flag `:` type($flag) `,` `[` custom<Cases>(ref(type($flag)),
                $default, $default_arguments, type($default_arguments),
                $case_values, $case_blocks, $case_arguments, type($case_arguments), $case_sizes)
            `]` attr-dict"]
        op Switch(flag: Integer, default_arguments: [Any], case_arguments: [Any]) {
            case_values: Option<DenseElements>,
            /// How many of `case_arguments` go to each block.
            #[name = "case_operand_segments"]
            case_sizes: [i32],
            default: Block(default_arguments),
            case_blocks: [Block],
        };
    }
}

fn verify_weights(op: cf::CondBr<'_>) -> Verdict {
    let Some(weights) = op.weights().filter(|weights| !weights.is_empty()) else { return Ok(()) };
    require(weights.len() == 2, "needs one weight for each successor")?;
    require(weights.iter().any(|weight| weight != 0), "needs a weight that is not zero")
}
