//! The bytecode interpreter. The format is described in `drr_compiler::bytecode`.

use drr_compiler::Word;
use drr_compiler::bytecode::{Code, control};
use drr_compiler::primitive::Primitive;
use smallvec::SmallVec;

use crate::rewrite::{Machine, Match};

/// The functions that a set's bytecode can call.
pub trait Natives {
    /// Calls one, which fills `results`. `constants` is the part of the frame after the registers. False if it fails.
    fn call(
        &self,
        function: Word,
        machine: &mut Machine<'_>,
        constants: &[Word],
        arguments: &[Word],
        results: &mut [Word],
    ) -> bool;
}

/// The operands of the instruction at `at`, which has `N` words after its opcode.
#[inline(always)]
fn operands<const N: usize>(code: &Code, at: usize) -> [usize; N] {
    let words = &code[at + 1..][..N];
    std::array::from_fn(|index| Word::from_le_bytes(words[index]) as usize)
}

#[inline(always)]
fn place(word: &[u8; 4]) -> usize {
    Word::from_le_bytes(*word) as usize
}

macro_rules! execute {
    (test replace_root($($argument:ident)*) in $($names:ident)*) => {
        execute!(test replace_root_if_sound($($argument)*) in $($names)*)
    };
    ($form:ident $name:ident($($argument:ident)*) in $code:ident $at:ident $machine:ident $frame:ident) => {
        execute!(@$form [$($argument)*] { $machine.$name($($frame[$argument]),*) } $code $at $frame)
    };
    (@decode [$($operand:ident)*] $code:ident $at:ident) => {
        let [$($operand),*] = operands($code, $at);
        $at += 1 + <[usize]>::len(&[$($operand),*]);
    };
    (@get [$($argument:ident)*] $call:block $code:ident $at:ident $frame:ident) => {{
        execute!(@decode [$($argument)* result] $code $at);
        $frame[result] = $call;
    }};
    (@find [$($argument:ident)*] $call:block $code:ident $at:ident $frame:ident) => {{
        execute!(@decode [$($argument)* result otherwise] $code $at);
        match $call {
            Some(found) => $frame[result] = found,
            None => $at = otherwise,
        }
    }};
    (@test [$($argument:ident)*] $call:block $code:ident $at:ident $frame:ident) => {{
        execute!(@decode [$($argument)* otherwise] $code $at);
        if !$call {
            $at = otherwise;
        }
    }};
    (@run [$($argument:ident)*] $call:block $code:ident $at:ident $frame:ident) => {{
        execute!(@decode [$($argument)*] $code $at);
        $call;
    }};
}

macro_rules! interpreter {
    ($($(#[$_doc:meta])* $variant:ident: $form:ident $name:ident($($argument:ident: $_sort:ident),*) $(-> $_result:ident)?;)*) => {
        #[allow(non_upper_case_globals, reason = "named as the primitives are")]
        mod opcode {
            $(pub(super) const $variant: super::Word = super::Primitive::$variant as super::Word;)*
        }

        /// Runs the routine at `entry` on `root`, as [`Matcher::apply`](crate::rewrite::Matcher::apply) does.
        /// The first `registers` words of the frame are its registers.
        #[inline]
        pub fn interpret(
            (code, registers): (&Code, Word),
            natives: &dyn Natives,
            entry: Word,
            machine: &mut Machine<'_>,
            frame: &mut [Word],
            root: Word,
        ) -> bool {
            frame[0] = root;
            run((code, registers), natives, entry as usize, machine, frame)
        }

        fn run(
            (code, registers): (&Code, Word),
            natives: &dyn Natives,
            mut at: usize,
            machine: &mut Machine<'_>,
            frame: &mut [Word],
        ) -> bool {
            loop {
                match Word::from_le_bytes(code[at]) {
                    $(opcode::$variant => execute!($form $name($($argument)*) in code at machine frame),)*
                    control::JUMP => [at] = operands(code, at),
                    control::DONE => return true,
                    control::NATIVE => at = call_native((code, registers), at, natives, machine, frame),
                    control::SWITCH => at = switch(code, at, frame),
                    control::RECORD_MATCH => at = record_match(code, at, machine, frame),
                    control::APPLY_MATCHES => return apply_matches((code, registers), at, natives, machine, frame),
                    _ => return false,
                }
            }
        }
    };
}

drr_compiler::with_primitives!(interpreter);

/// Runs the native call at `at`, and returns where to go on.
fn call_native(
    (code, registers): (&Code, Word),
    at: usize,
    natives: &dyn Natives,
    machine: &mut Machine<'_>,
    frame: &mut [Word],
) -> usize {
    let [function, argument_count, result_count, otherwise] = operands(code, at);
    let (argument_places, rest) = code[at + 5..].split_at(argument_count);
    let arguments: SmallVec<Word, 16> =
        argument_places.iter().map(|word| frame[place(word)]).collect();
    let mut results: SmallVec<Word, 4> = SmallVec::from_elem(0, result_count);
    if !natives.call(
        function as Word,
        machine,
        &frame[registers as usize..],
        &arguments,
        &mut results,
    ) {
        return otherwise;
    }
    for (word, result) in rest.iter().zip(results) {
        frame[place(word)] = result;
    }
    at + 5 + argument_count + result_count
}

/// Returns where the switch at `at` goes.
#[inline(never)]
fn switch(code: &Code, at: usize, frame: &[Word]) -> usize {
    let [subject, table, count, default] = operands(code, at);
    let cases = &code[at + 5..].as_chunks::<2>().0[..count];
    let case = |index: &Word| {
        cases.get(*index as usize).map(|[case, target]| (frame[place(case)], place(target)))
    };
    let order = &frame[frame.len() - table..][..count];
    let first =
        order.partition_point(|index| case(index).is_some_and(|(word, _)| word < frame[subject]));
    let found = order.get(first).and_then(case).filter(|(word, _)| *word == frame[subject]);
    found.map_or(default, |(_, target)| target)
}

/// Notes the match at `at`, and returns where to go on.
#[inline(never)]
fn record_match(code: &Code, at: usize, machine: &mut Machine<'_>, frame: &[Word]) -> usize {
    let [site, rewriter, count] = operands(code, at);
    let arguments: SmallVec<Word, 16> =
        code[at + 4..][..count].iter().map(|word| frame[place(word)]).collect();
    let arguments = machine.take_list(&arguments);
    machine.recorded().matches.push(Match { site, rewriter, arguments });
    at + 4 + count
}

#[inline(never)]
fn apply_matches(
    (code, registers): (&Code, Word),
    at: usize,
    natives: &dyn Natives,
    machine: &mut Machine<'_>,
    frame: &mut [Word],
) -> bool {
    let [site, matcher] = operands(code, at);
    let (key, recorded) = (code[matcher..].as_ptr().addr(), machine.recorded());
    let found = if let Some((_, found)) = recorded.runs.iter().find(|(other, _)| *other == key) {
        found.clone()
    } else {
        let start = recorded.runs.last().map_or(0, |(_, found)| found.end);
        recorded.matches.truncate(start);
        frame[0] = machine.root();
        if run((code, registers), natives, matcher, machine, frame) || machine.refusal.is_some() {
            return true;
        }
        let recorded = machine.recorded();
        recorded.matches[start..].sort_by_key(|found| found.site);
        recorded.runs.push((key, start..recorded.matches.len()));
        start..recorded.matches.len()
    };
    let first = found.start
        + machine.recorded().matches[found.clone()].partition_point(|it| it.site < site);
    for index in first..found.end {
        let Match { site: other, rewriter, arguments } = machine.recorded().matches[index];
        if other != site {
            break;
        }
        let arguments = machine.view_list(arguments);
        frame[..arguments.len()].copy_from_slice(arguments);
        if run((code, registers), natives, rewriter, machine, frame) {
            return true;
        }
    }
    false
}
