//! Collecting every error of one macro call, and the wording that messages share.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};

/// The errors found so far, in the order found.
#[derive(Default)]
pub struct Diagnostics {
    errors: Vec<syn::Error>,
}

impl Diagnostics {
    pub fn error(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        self.errors.push(error);
    }

    pub fn append(&mut self, other: Diagnostics) {
        self.errors.extend(other.errors);
    }

    /// The value, or `None` once the error is recorded.
    pub fn ok<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn len(&self) -> usize {
        self.errors.len()
    }

    pub fn into_errors(self) -> impl Iterator<Item = syn::Error> {
        self.errors.into_iter().flatten()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.errors.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// The end of a message about an unknown name: the closest candidate, or nothing if none is close.
pub fn did_you_mean(name: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const LONGEST_NAME: usize = 100;
    if name.len() > LONGEST_NAME {
        return String::new();
    }
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref() != name)
        .map(|candidate| {
            (strsim::osa_distance(&lower, &candidate.as_ref().to_lowercase()), candidate)
        })
        .filter(|(distance, _)| *distance <= name.len().max(3) / 3)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, closest)| format!("; did you mean `{}`?", closest.as_ref()))
        .unwrap_or_default()
}

/// "1 operand", "2 operands".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
