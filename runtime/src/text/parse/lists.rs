//! Lists with commas between their items.

use super::{OpParser, Parser, Result};

/// An item gets the parser that reads the list, so `Deref` cannot lend these from one parser to the other.
macro_rules! lists {
    ($($parser:ty),*) => {$(
        impl $parser {
            /// Reads one or more of `item` with commas between.
            #[inline]
            pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
                item(self)?;
                while self.eat(",") {
                    item(self)?;
                }
                Ok(())
            }

            /// Reads `open`, any number of `item` with commas between, and `close`.
            #[inline(always)]
            pub fn delimited(
                &mut self,
                open: &str,
                close: &str,
                item: impl FnMut(&mut Self) -> Result<()>,
            ) -> Result<()> {
                self.expect(open)?;
                if !self.at(close) {
                    self.separated(item)?;
                }
                self.close_list(close)
            }
        }
    )*};
}
lists!(Parser<'_>, OpParser<'_>);

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn close_list(&mut self, close: &str) -> Result<()> {
        if self.eat(close) { Ok(()) } else { Err(self.expected(format_args!("',' or '{close}'"))) }
    }
}
