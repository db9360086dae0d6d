//! The grammar of a format, with its variables resolved against the op.

use super::{Element, Groups, Values};
use crate::diagnostics::did_you_mean;
use crate::shape::OpShape;

const MAX_NESTING: usize = 16;
const PUNCTUATION: [&str; 18] =
    ["->", ":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "*", "-", "|", "..."];
const DIRECTIVES: [&str; 13] = [
    "attr-dict",
    "attr-dict-with-keyword",
    "custom",
    "functional-type",
    "oilist",
    "operands",
    "prop-dict",
    "qualified",
    "ref",
    "regions",
    "results",
    "successors",
    "type",
];

/// The elements, or else every unknown name and the first syntax error.
pub fn parse(text: &str, op: &OpShape) -> Result<Vec<Element>, Vec<String>> {
    let mut parser = Parser { rest: text, op, depth: 0, problems: Vec::new() };
    let parsed = parser.sequence().and_then(|elements| match parser.rest {
        "" => Ok(elements),
        rest if rest.starts_with('^') => {
            Err("`^` marks the anchor of an optional group, and this is in none".to_owned())
        }
        _ => Err(parser.expected("a literal, a variable or a directive")),
    });
    match parsed {
        Ok(elements) if parser.problems.is_empty() => Ok(elements),
        parsed => Err(parser.problems.into_iter().chain(parsed.err()).collect()),
    }
}

struct Parser<'a> {
    rest: &'a str,
    op: &'a OpShape,
    depth: usize,
    problems: Vec<String>,
}

/// What a `$name` stands for.
enum Variable {
    Element(Element),
    Result(usize),
    /// It has been reported.
    Unknown,
}

type ByPosition = fn(usize) -> Variable;
type Parsed<T> = Result<T, String>;

impl<'a> Parser<'a> {
    fn peek(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.starts_with(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek(token);
        self.rest = &self.rest[if found { token.len() } else { 0 }..];
        found
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim().chars().take(20).collect::<String>().as_str() {
            "" => format!("expected {what} at the end of the format"),
            rest => format!("expected {what} in the format at {rest:?}"),
        }
    }

    /// The longest run of letters, digits, `_` and `also`.
    fn word(&mut self, also: &str) -> &'a str {
        self.rest = self.rest.trim_start();
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_' && !also.contains(c));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!("a format can be nested at most {MAX_NESTING} deep"));
        }
        let parsed = inside(self)?;
        self.depth -= 1;
        self.expect(")").map(|()| parsed)
    }

    fn sequence(&mut self) -> Parsed<Vec<Element>> {
        let mut elements = Vec::new();
        while ![")", "|", "^"].iter().any(|end| self.peek(end)) && !self.rest.is_empty() {
            elements.push(self.element()?);
        }
        Ok(elements)
    }

    fn element(&mut self) -> Parsed<Element> {
        if self.eat("`") {
            return self.literal();
        }
        if self.peek("(") {
            return self.optional_group();
        }
        if !self.eat("$") {
            return self.directive();
        }
        match self.variable() {
            Variable::Element(element) => Ok(element),
            Variable::Result(index) => {
                let name = &self.op.results[index].name;
                Err(format!("a format can hold only the type of a result: write `type(${name})`"))
            }
            Variable::Unknown => Ok(Element::NoSpace),
        }
    }

    fn literal(&mut self) -> Parsed<Element> {
        let (text, rest) = self
            .rest
            .split_once('`')
            .ok_or("a literal in the format lacks its closing backquote")?;
        self.rest = rest;
        let is_keyword = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
        match text {
            "" => Ok(Element::NoSpace),
            " " => Ok(Element::Space),
            "\n" | "\\n" => Ok(Element::Newline),
            _ if is_keyword || PUNCTUATION.contains(&text) => Ok(Element::Literal(text.to_owned())),
            _ => Err(format!(
                "the literal {text:?} is neither a keyword nor one piece of punctuation"
            )),
        }
    }

    fn variable(&mut self) -> Variable {
        let (name, op) = (self.word(""), self.op);
        let kinds: [(Vec<&String>, ByPosition); 5] = [
            (op.operands.iter().map(|it| &it.name).collect(), |at| {
                Variable::Element(Element::Operands(Groups::One(at)))
            }),
            (op.regions.iter().map(|it| &it.name).collect(), |at| {
                Variable::Element(Element::Regions(Groups::One(at)))
            }),
            (op.successors.iter().map(|it| &it.name).collect(), |at| {
                Variable::Element(Element::Successors(Groups::One(at)))
            }),
            (op.fields.iter().map(|it| &it.name).collect(), |index| {
                Variable::Element(Element::Field { index, qualified: false })
            }),
            (op.results.iter().map(|it| &it.name).collect(), Variable::Result),
        ];
        let found = kinds.iter().find_map(|(names, variable)| {
            names.iter().position(|known| *known == name).map(variable)
        });
        found.unwrap_or_else(|| {
            let hint = did_you_mean(name, kinds.iter().flat_map(|(names, _)| names));
            self.problems
                .push(format!("the format names `${name}`, which this op does not have{hint}"));
            Variable::Unknown
        })
    }

    fn optional_group(&mut self) -> Parsed<Element> {
        let (then, anchor) = self.parenthesized(|parser| {
            let mut then = parser.sequence()?;
            let anchor = then.len().checked_sub(1).filter(|_| parser.eat("^"));
            let anchor = anchor
                .ok_or("an optional group needs `^` after the part whose presence decides it")?;
            then.extend(parser.sequence()?);
            if parser.peek("^") {
                Err("an optional group has only one `^`".to_owned())
            } else {
                Ok((then, anchor))
            }
        })?;
        let otherwise =
            if self.eat(":") { self.parenthesized(Self::sequence)? } else { Vec::new() };
        self.expect("?").map(|()| Element::Optional { then, anchor, otherwise })
    }

    fn directive(&mut self) -> Parsed<Element> {
        Ok(match self.word("-") {
            "attr-dict" => Element::AttrDict { keyword: false },
            "attr-dict-with-keyword" => Element::AttrDict { keyword: true },
            "prop-dict" => Element::PropDict,
            "operands" => Element::Operands(Groups::All),
            "regions" => Element::Regions(Groups::All),
            "successors" => Element::Successors(Groups::All),
            "type" => Element::Types(self.parenthesized(Self::values)?),
            "functional-type" => self.parenthesized(|parser| {
                let inputs = parser.values()?;
                parser.expect(",")?;
                Ok(Element::FunctionalType(inputs, parser.values()?))
            })?,
            "qualified" => match self.parenthesized(Self::element)? {
                Element::Field { index, .. } => Element::Field { index, qualified: true },
                types @ (Element::Types(_) | Element::NoSpace) => types,
                _ => return Err("`qualified` takes a field or a `type(..)`".to_owned()),
            },
            "oilist" => Element::AnyOrder(
                self.parenthesized(|parser| parser.separated("|", Self::sequence))?,
            ),
            "custom" => self.custom()?,
            "results" => {
                return Err(
                    "a format can hold only the types of results: write `type(results)`".to_owned()
                );
            }
            "ref" => return Err("`ref` belongs in the arguments of `custom`".to_owned()),
            "" => return Err(self.expected("a literal, a variable or a directive")),
            other => {
                let hint = did_you_mean(other, DIRECTIVES);
                let hint = if hint.is_empty() {
                    "; a keyword goes in backquotes".to_owned()
                } else {
                    hint
                };
                return Err(format!("`{other}` is not a directive{hint}"));
            }
        })
    }

    fn separated<T>(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// What `type` and `functional-type` take.
    fn values(&mut self) -> Parsed<Values> {
        const PROBLEM: &str =
            "only operands and results have types: expected one of them, `operands` or `results`";
        if !self.eat("$") {
            return match self.word("") {
                "operands" => Ok(Values::Operands(Groups::All)),
                "results" => Ok(Values::Results(Groups::All)),
                _ => Err(PROBLEM.to_owned()),
            };
        }
        match self.variable() {
            Variable::Element(Element::Operands(groups)) => Ok(Values::Operands(groups)),
            Variable::Result(index) => Ok(Values::Results(Groups::One(index))),
            Variable::Unknown => Ok(Values::Results(Groups::All)),
            Variable::Element(_) => Err(PROBLEM.to_owned()),
        }
    }

    fn custom(&mut self) -> Parsed<Element> {
        self.expect("<")?;
        let name = self.word("");
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.is_ascii() {
            return Err(self.expected("the name of a custom directive"));
        }
        self.expect(">")?;
        let argument = |parser: &mut Self| match parser.eat("ref") {
            // The functions can read all that has been parsed, so a reference only documents.
            true => parser.parenthesized(Self::element).map(|_| None),
            false if parser.peek(")") => Ok(None),
            false => parser.element().map(Some),
        };
        let arguments = self.parenthesized(|parser| parser.separated(",", argument))?;
        Ok(Element::Custom(name.to_owned(), arguments.into_iter().flatten().collect()))
    }
}
