//! A limit on how deep a macro's input may nest, since parsing and lowering recurse on it.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// How many operators may be chained or nested in one expression, pattern or type.
const MAX_DEPTH: usize = 256;
/// A level of brackets takes about as much stack as this many operators.
const BRACKET_DEPTH: usize = 4;
/// A level of generic arguments takes more.
const ANGLE_DEPTH: usize = 7;

/// Refuses input whose syntax tree could be deep enough to overflow the stack.
pub fn check_depth(tokens: &TokenStream) -> syn::Result<()> {
    let mut pending = vec![(tokens.clone(), 0)];
    while let Some((tokens, outer)) = pending.pop() {
        let mut chain = Chain::default();
        for token in tokens {
            chain.advance(&token);
            let depth = outer + chain.operators + chain.open_angles * (ANGLE_DEPTH - 1);
            if depth > MAX_DEPTH {
                let brackets = MAX_DEPTH / BRACKET_DEPTH;
                let message = format!(
                    "this is nested too deeply: the limit is {brackets} levels of brackets, or {MAX_DEPTH} chained operators"
                );
                return Err(syn::Error::new(token.span(), message));
            }
            if let TokenTree::Group(group) = token {
                pending.push((group.stream(), depth + BRACKET_DEPTH - 1));
            }
        }
    }
    Ok(())
}

/// An upper bound on the depth of the tree that the tokens so far in one group can parse to.
#[derive(Default)]
struct Chain {
    operators: usize,
    /// Generic arguments and closure parameters hold commas without being in a group.
    open_angles: usize,
    bars: usize,
    starts_arrow: bool,
    after_braces: bool,
    after_hash: bool,
}

impl Chain {
    fn advance(&mut self, token: &TokenTree) {
        const NESTING_WORDS: [&str; 13] = [
            "as", "become", "break", "else", "for", "if", "impl", "in", "let", "match", "return",
            "while", "yield",
        ];
        let after_braces = std::mem::take(&mut self.after_braces);
        let after_hash = std::mem::take(&mut self.after_hash);
        let starts_arrow = std::mem::take(&mut self.starts_arrow);
        match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => *self = Chain::default(),
                ',' => self.operators = self.bars,
                '#' => self.after_hash = true,
                ':' if punct.spacing() == Spacing::Joint => {}
                other => {
                    self.starts_arrow = other == '-' && punct.spacing() == Spacing::Joint;
                    self.bars += usize::from(other == '|');
                    self.open_angles += usize::from(other == '<');
                    self.open_angles =
                        self.open_angles.saturating_sub(usize::from(other == '>' && !starts_arrow));
                    self.operators += 1;
                }
            },
            TokenTree::Group(_) if after_hash => {}
            TokenTree::Group(group) => {
                self.operators += 1;
                self.after_braces = group.delimiter() == Delimiter::Brace;
            }
            TokenTree::Ident(word) => {
                let word = word.to_string();
                if after_braces && !["as", "else", "if", "in"].contains(&word.as_str()) {
                    *self = Chain::default();
                }
                self.operators += usize::from(NESTING_WORDS.contains(&word.as_str()));
            }
            TokenTree::Literal(_) => {}
        }
    }
}
