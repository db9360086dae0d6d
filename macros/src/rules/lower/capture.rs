//! Rust code as native calls: which of the rule's names it takes, and in what form.

use drr_compiler::pattern::{Action, NativeCall, Pat, Sort, Var};
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::format_ident;

use super::item::{Item, OpItem};
use super::{Env, Lowerer, RULE};
use crate::rules::ast::Condition;
use crate::rules::native::{Code, Native, Output, View};
use crate::rules::rust;
use crate::shape::Arity;
use crate::tokens::{is_group, is_member, is_punct, plain_name, with_stream};

/// What one native call takes from its rule.
#[derive(Default)]
pub struct Captures {
    inputs: Vec<(Ident, View)>,
    arguments: Vec<Var>,
    slots: Vec<(Ident, usize)>,
    early_names: Vec<Ident>,
    pub aliases: Vec<(Ident, TokenStream)>,
    pub is_late: bool,
    /// The code gets the rewriter or a builder, and so handles in place of views.
    as_handles: bool,
}

impl Captures {
    /// For code that runs in its place among the building, with handles.
    pub fn handles() -> Captures {
        Captures { is_late: true, as_handles: true, ..Captures::default() }
    }

    pub fn late() -> Captures {
        Captures { is_late: true, ..Captures::default() }
    }

    fn add(&mut self, name: Ident, view: View, var: Var) {
        if !self.inputs.iter().any(|(other, _)| *other == name) {
            self.inputs.push((name, view));
            self.arguments.push(var);
        }
    }
}

impl<'s> Lowerer<'s, '_> {
    /// Notes what `code` takes, and returns it with each `op.result` as a name of its own.
    pub(super) fn capture(
        &mut self,
        env: Env,
        code: TokenStream,
        captures: &mut Captures,
    ) -> TokenStream {
        self.is_guarded |= rust::can_decline(code.clone());
        let code = self.name_results(env, code, captures);
        for text in rust::mentioned(code.clone()) {
            if let Some(name) = self.lookup(env, &text).cloned() {
                self.used.extend((env == RULE).then_some(text));
                self.capture_item(name.ident, &name.item, captures);
            }
        }
        code
    }

    pub(super) fn capture_item(&mut self, name: Ident, item: &Item<'s>, captures: &mut Captures) {
        let handle =
            |view: View| if captures.as_handles { View::Handle(Box::new(view)) } else { view };
        let handles = |method| {
            if captures.as_handles {
                View::Handles(Box::new(View::Plain(method)))
            } else {
                View::Plain(method)
            }
        };
        let view = match item {
            Item::Value(..) => handle(View::Plain("view_value")),
            Item::Op(OpItem { declared: Some(op), .. }) if !captures.as_handles => {
                View::Op(op.path())
            }
            Item::Op(_) => handle(View::Plain("view_op")),
            Item::Optional(..) if captures.as_handles => {
                View::OptionalHandle(Box::new(View::Plain("view_optional_value")))
            }
            Item::Optional(..) => View::Plain("view_optional_value"),
            Item::Values(..) => handles("view_values"),
            Item::Returned(list) => {
                let only = self.returned_item(*list, 0, Some(1));
                return self.capture_item(name, &only, captures);
            }
            Item::Type(..) => View::Plain("ty"),
            Item::Attr(attr) => attr.view.clone(),
            Item::Other(_, Sort::Region) => handle(View::Plain("view_region")),
            Item::Other(_, Sort::Block) => handle(View::Plain("view_block")),
            Item::Other(_, Sort::Regions) => handles("view_regions"),
            Item::Other(_, Sort::Blocks) => handles("view_blocks"),
            Item::Other(..) => handles("view_types"),
            Item::Rust { slot, is_early } => {
                captures.is_late |= !is_early;
                captures.early_names.extend(is_early.then(|| name.clone()));
                if let Some(slot) =
                    slot.filter(|slot| captures.slots.iter().all(|(_, other)| other != slot))
                {
                    captures.slots.push((name, slot));
                }
                return;
            }
            Item::Error => return self.failed = true,
        };
        if let Some(var) = item.var() {
            self.rule.looks_around |=
                !matches!(self.rule.sort(var), Sort::Attr | Sort::Type | Sort::Types);
            captures.is_late |= self.rewrite.is_pending(var);
            captures.add(name, view, var);
        }
    }

    fn name_results(
        &mut self,
        env: Env,
        code: TokenStream,
        captures: &mut Captures,
    ) -> TokenStream {
        let tokens: Vec<TokenTree> = code.into_iter().collect();
        let (mut out, mut at) = (Vec::new(), 0);
        while let Some(token) = tokens.get(at) {
            let (replacement, length) = match token {
                TokenTree::Group(group) => {
                    (with_stream(group, self.name_results(env, group.stream(), captures)), 1)
                }
                _ => self
                    .name_result(env, &tokens, at, captures)
                    .map_or((token.clone(), 1), |name| (name.into(), 3)),
            };
            out.push(replacement);
            at += length;
        }
        out.into_iter().collect()
    }

    /// The name for the three tokens at `at`, if they are `op.result`.
    fn name_result(
        &mut self,
        env: Env,
        tokens: &[TokenTree],
        at: usize,
        captures: &mut Captures,
    ) -> Option<Ident> {
        let [TokenTree::Ident(name), dot, member, rest @ ..] = &tokens[at..] else { return None };
        if !is_punct(Some(dot), '.')
            || is_member(tokens, at)
            || is_group(rest.first(), Delimiter::Parenthesis)
        {
            return None;
        }
        let op = self.lookup(env, &plain_name(name))?.item.op()?.clone();
        let selected = op
            .select(&syn::parse2(member.clone().into()).ok()?)
            .map_err(|error| self.report(error))
            .ok()?;
        let index = match selected.part {
            drr_compiler::pattern::Part::Sole => 0,
            drr_compiler::pattern::Part::At(index) if selected.arity == Arity::One => index,
            _ => return None,
        };
        let alias = format_ident!("__{}_{index}", plain_name(name), span = name.span());
        let view = if captures.as_handles {
            View::Handle(Box::new(View::Result(index)))
        } else {
            View::Result(index)
        };
        self.used.extend((env == RULE).then(|| plain_name(name)));
        self.rule.looks_around = true;
        captures.is_late |= self.rewrite.is_pending(op.var);
        captures.add(alias.clone(), view, op.var);
        captures.aliases.push((alias.clone(), tokens[at..at + 3].iter().cloned().collect()));
        Some(alias)
    }

    /// A call to `code`, which takes what was captured and then `extra`.
    pub(super) fn native(
        &mut self,
        captures: Captures,
        code: Code,
        extra: &[Var],
        result: Option<Var>,
    ) -> NativeCall {
        let Captures { inputs, mut arguments, slots, early_names, aliases, is_late, .. } = captures;
        let carried = if is_late { early_names } else { Vec::new() };
        arguments.extend(extra);
        self.natives.push(Native { inputs, slots, is_early: !is_late, carried, aliases, code });
        NativeCall {
            function: self.natives.len() as u32 - 1,
            arguments,
            results: result.into_iter().collect(),
        }
    }

    /// Sends a Rust value from a pattern to `name`.
    pub(super) fn output(
        &mut self,
        env: Env,
        name: &Ident,
        value: TokenStream,
        ty: Option<TokenStream>,
    ) -> Output {
        let key = (env, plain_name(name));
        let earlier = self.lookup(env, &key.1).map(|name| name.item.clone());
        let slot = self.slots.iter().position(|other| *other == key).unwrap_or_else(|| {
            self.slots.push(key);
            self.slots.len() - 1
        });
        match &earlier {
            Some(Item::Rust { .. }) => self.used.extend((env == RULE).then(|| plain_name(name))),
            Some(other) => self.mismatch(name.span(), "a name for a Rust value", other),
            None => self.declare(env, name, Item::Rust { slot: Some(slot), is_early: true }),
        }
        Output { value, ty, slot, is_repeat: earlier.is_some() }
    }

    fn capture_conditions(
        &mut self,
        env: Env,
        conditions: &mut [Condition],
        captures: &mut Captures,
    ) {
        self.is_guarded |= !conditions.is_empty();
        for condition in conditions {
            condition.expr = self.capture(env, condition.expr.clone(), captures);
            for name in condition.pattern.clone().map(rust::bound_by).unwrap_or_default() {
                self.declare(env, &name, Item::Rust { slot: None, is_early: true });
            }
        }
    }

    /// A pattern that holds if Rust conditions on the names of `env` do.
    pub(super) fn check(
        &mut self,
        env: Env,
        mut conditions: Vec<Condition>,
        mut outputs: Vec<Output>,
    ) -> Pat {
        if conditions.is_empty() && outputs.is_empty() {
            return Pat::Any;
        }
        let (mut captures, names) = (Captures::default(), self.names.len());
        self.capture_conditions(env, &mut conditions, &mut captures);
        for output in &mut outputs {
            self.is_guarded |= output.is_repeat;
            output.value = self.capture(env, output.value.clone(), &mut captures);
        }
        self.names.truncate(names);
        Pat::Where(self.native(captures, Code::Check(conditions, outputs), &[], None))
    }

    /// A pattern that holds if a Rust condition on `var`, which it knows as `name`, does.
    pub(super) fn check_on(
        &mut self,
        var: Var,
        name: Ident,
        view: View,
        condition: Condition,
        outputs: Vec<Output>,
    ) -> Pat {
        let mut captures = Captures::default();
        captures.add(name, view, var);
        self.is_guarded = true;
        Pat::Where(self.native(captures, Code::Check(vec![condition], outputs), &[], None))
    }

    /// Lowers the rule's guard. From here on, the Rust values from its patterns are plain variables.
    pub(super) fn guard(&mut self, conditions: &[Condition]) {
        let mut captures = Captures::default();
        for name in self.names.iter_mut().filter(|name| name.env == RULE) {
            if let Item::Rust { slot, .. } = &mut name.item {
                captures.slots.extend(slot.take().map(|slot| (name.ident.clone(), slot)));
            }
        }
        if !conditions.is_empty() || !captures.slots.is_empty() {
            // A name that the pattern has twice is used, though rustc cannot see that.
            let repeated =
                captures.slots.iter().filter(|(name, _)| self.used.contains(&plain_name(name)));
            let mut conditions: Vec<Condition> = repeated
                .map(|(name, _)| Condition::using(name))
                .chain(conditions.iter().cloned())
                .collect();
            self.capture_conditions(RULE, &mut conditions, &mut captures);
            let call = self.native(captures, Code::Guard(conditions), &[], None);
            self.rule.actions.push(Action::Native(call));
        }
    }
}
