//! Bytecode as text, one instruction to a line.

use std::fmt::{self, Display, Write};

use super::Listing;
use super::decode::{Decoded, Operation, instructions};
use crate::Word;
use crate::pattern::Constant;

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (words, registers, constants) = (self.code.len(), self.registers, self.constants.len());
        writeln!(f, "; {words} words, {registers} registers, {constants} constants")?;
        let mut rules = self.rules.to_vec();
        rules.sort_by_key(|(_, entry)| *entry);
        let mut rules = rules.into_iter().peekable();
        let mut end = 0;
        for (at, decoded) in instructions(self.code) {
            while let Some((name, _)) = rules.next_if(|(_, entry)| *entry as usize <= at) {
                writeln!(f, "\nrule {}:", Inert(name))?;
            }
            write!(f, "{at:6}  ")?;
            self.instruction(&decoded, f)?;
            f.write_char('\n')?;
            end = decoded.end;
        }
        if end < words { writeln!(f, "{end:6}  (no instruction)") } else { Ok(()) }
    }
}

impl Listing<'_> {
    fn instruction(&self, decoded: &Decoded, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Decoded { operation, arguments, results, targets, .. } = decoded;
        if !results.is_empty() {
            self.places(results, f)?;
            f.write_str(" = ")?;
        }
        match *operation {
            Operation::Call(primitive) => f.write_str(primitive.signature().name)?,
            Operation::Native(function) => {
                match self.natives.and_then(|natives| natives.get(function as usize)) {
                    Some(native) => write!(f, "native {:?}", native.name)?,
                    None => write!(f, "native {function}")?,
                }
            }
            Operation::Jump => return write!(f, "jump {}", targets[0]),
            Operation::Switch { .. } => {
                f.write_str("switch ")?;
                self.places(&arguments[..1], f)?;
                for (case, target) in arguments.iter().zip(targets).skip(1) {
                    f.write_str(", ")?;
                    self.places(&[*case], f)?;
                    write!(f, " -> {target}")?;
                }
                return write!(f, " else {}", targets[0]);
            }
            Operation::RecordMatch { site, rewriter } => {
                write!(f, "record_match #{site} for {rewriter} with")?
            }
            Operation::ApplyMatches { site, matcher } => {
                write!(f, "apply_matches #{site} of {matcher}")?
            }
            Operation::Done => f.write_str("done")?,
            Operation::NoMatch => f.write_str("no_match")?,
        }
        if !arguments.is_empty() {
            f.write_char(' ')?;
            self.places(arguments, f)?;
        }
        targets.iter().try_for_each(|target| write!(f, " else {target}"))
    }

    fn places(&self, places: &[Word], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, place) in places.iter().enumerate() {
            f.write_str(if index > 0 { ", " } else { "" })?;
            match place.checked_sub(self.registers).and_then(|id| self.constants.get(id as usize)) {
                None => write!(f, "r{place}"),
                Some(Constant::Word(word)) => write!(f, "{word}"),
                Some(Constant::Op(name)) => write!(f, "op({})", Inert(name)),
                Some(Constant::ConstantOp(dialect)) => write!(f, "constant_op({})", Inert(dialect)),
                Some(Constant::String(text)) => write!(f, "{text:?}"),
                Some(Constant::Attr(text)) => write!(f, "attr({})", Inert(text)),
                Some(Constant::Type(text)) => write!(f, "type({})", Inert(text)),
                Some(Constant::Constraint(text)) => write!(f, "constraint({})", Inert(text)),
            }?;
        }
        Ok(())
    }
}

/// Text that a terminal shows, and does not obey.
struct Inert<'a>(&'a str);

impl Display for Inert<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '"' | '\'' | '\\' => f.write_char(c),
            _ => c.escape_debug().fmt(f),
        })
    }
}
