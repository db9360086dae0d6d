//! Places in source files, as messages give them.

use std::fmt;

use crate::Attribute;

/// A place in a file. It prints as `file:line:column`, with the file's name escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl Position {
    /// The first place in a file that a location mentions.
    pub fn of(location: Attribute<'_>) -> Option<Position> {
        let range = location.file_range()?;
        Some(Position {
            file: range.file.as_str()?.to_owned(),
            line: range.line,
            column: range.column,
        })
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", super::inert(&self.file), self.line, self.column)
    }
}
