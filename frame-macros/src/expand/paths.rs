//! Writes the chains of calls that put a frame's paths into its mask.
//!
//! ```text
//! accounts[id].balance
//! check.allow(0, self).part("accounts", |it| it.accounts).at("id", &id).part("balance", |it| it.balance);
//! ```

use proc_macro2::{Span, TokenStream};
use syn::spanned::Spanned;

use super::conditions::old_value;
use super::{Hooks, exits, number};
use crate::plan::audit;
use crate::plan::frame::{Attribute, FrameCheck, Key, KeyValue, Path, Step};
use crate::syntax::frame::Exit;
use crate::tokens::{code, part_field, text, view_id};

/// The paths of one frame. `roots` holds a reference to the model of each watched object.
pub(super) struct Paths<'a> {
    pub frame: &'a FrameCheck,
    pub roots: &'a [TokenStream],
}

fn keys(path: &Path) -> impl Iterator<Item = &Key> {
    path.steps.iter().flat_map(|step| if let Step::Keys(keys, _) = step { &keys[..] } else { &[] })
}

impl Paths<'_> {
    /// The variables that both ends use, and the statements of each end.
    pub fn all(&self) -> (TokenStream, Hooks) {
        let (mut variables, mut hooks) = (TokenStream::new(), Hooks::default());
        for attribute in &self.frame.attributes {
            let (olds, early) = (
                attribute.olds.iter().map(|old| &old.name),
                attribute.paths.iter().flat_map(keys).filter_map(|key| key.early.as_ref()),
            );
            variables.extend(code!(#(let mut #olds = __frame::None;)* #(let mut #early = __frame::Early::NONE;)*));
            let before = self.before(attribute);
            hooks.before.extend(if self.frame.has_exits() {
                let (exit, is_due) = (exits::name(attribute.exit), exits::is_due(attribute.exit));
                code!(if check.expects(#exit, #is_due) { #before })
            } else {
                before
            });
            hooks.after.extend(self.after(attribute));
        }
        if self.frame.has_exits() && self.frame.attributes.iter().all(|attribute| attribute.exit != Exit::Return) {
            hooks.before.extend(code!(check.expects(__frame::Exit::Return, false);));
        }
        if self.frame.paths().any(|path| path.is_late) {
            let after = hooks.after;
            hooks.after = code!(check.drop_provisional(); #after);
        }
        if let Some(view) = &self.frame.view {
            let id = view_id(&text(view));
            let answers = self.roots.iter().rev().fold(code!(()), |rest, root| {
                let answer = code!((&__frame::View::<#id, _>(__frame::shape_of(#root))).declares());
                code!((#answer, #rest))
            });
            let name = proc_macro2::Ident::new(&view.to_string(), crate::tokens::at(view.span()));
            hooks.before.extend(code!(view.span() => { let answers = #answers; { struct #name; __frame::known_view::<#name>(answers); } }));
        }
        (variables, hooks)
    }

    fn before(&self, attribute: &Attribute) -> TokenStream {
        let read = |expression: TokenStream| {
            if attribute.is_inert { expression } else { code!(check.evaluate(|check| #expression)) }
        };
        let late_guard = attribute.guard.as_ref().filter(|_| attribute.is_guard_late).map(|(guard, _)| number(*guard));
        // Each closure tests a pattern again, since the variables that it binds can live in none of the others.
        let pattern = attribute
            .guard
            .as_ref()
            .filter(|_| attribute.has_pattern && !attribute.is_guard_late)
            .map(|guard| &guard.1);
        let bound = |value: TokenStream| {
            pattern.map_or_else(|| value.clone(), |pattern| code!({ #[allow(unused_variables)] let value = if #pattern { #value } else { __frame::Default::default() }; value }))
        };
        let mut statements = TokenStream::new();
        for path in &attribute.paths {
            let steps = path.steps.iter().take_while(|step| !(path.is_late && matches!(step, Step::Keys(..))));
            let marks =
                [late_guard.as_ref().map(|guard| code!(.guarded(#guard))), path.is_late.then(|| code!(.provisional()))];
            let chain = self.chain(path, &code!(#(#marks)*), &steps.collect::<Vec<_>>());
            statements.extend(if attribute.is_inert {
                chain
            } else {
                let chain = bound(code!({ #chain }));
                code!(check.evaluate(|check| #chain);)
            });
            for (name, key) in keys(path).filter_map(|key| Some((key.early.as_ref()?, key))) {
                let arguments = arguments(key);
                let early = code!(key.span => check.early(#arguments));
                let early = read(bound(if path.may_fail {
                    code!('path: { if false { break 'path __frame::Default::default(); } #early })
                } else {
                    early
                }));
                statements.extend(code!(#name = #early;));
            }
        }
        for old in &attribute.olds {
            let (name, value) = (&old.name, old_value(old));
            statements.extend(code!(#name = __frame::Some(check.evaluate(|_| #value));));
        }
        let Some((guard, condition)) = attribute.guard.as_ref().filter(|_| !attribute.is_guard_late) else {
            return statements;
        };
        let (guard, holds) = (
            number(*guard),
            if attribute.has_pattern {
                bound(code!(true))
            } else {
                code!(condition.span() => __frame::Truth::holds(#condition))
            },
        );
        let holds = read(code!(check.guard(#guard, #holds)));
        code!(if #holds { #statements })
    }

    fn after(&self, attribute: &Attribute) -> TokenStream {
        let Some(result) = &attribute.result else { return TokenStream::new() };
        let late = attribute
            .paths
            .iter()
            .filter(|path| path.is_late)
            .map(|path| self.chain(path, &code!(), &path.steps.iter().collect::<Vec<_>>()));
        let (paths, olds): (_, Vec<_>) = (code!(#(#late)*), attribute.olds.iter().map(|old| &old.name).collect());
        let evaluate = |statements| code!(check.evaluate_with((returned, #(__frame::saved(#olds),)*), |check, (#result, #(#olds,)*)| { #statements }););
        match attribute.guard.as_ref().map(|(guard, condition)| (number(*guard), condition)) {
            Some((guard, pattern)) if attribute.is_guard_late && attribute.has_pattern => {
                evaluate(code!(if #pattern { check.guard(#guard, true); #paths } else { check.guard(#guard, false); }))
            }
            Some((guard, pattern)) if attribute.has_pattern => {
                let evaluate = evaluate(code!(#[allow(unused_variables)] let () = if #pattern { #paths };));
                code!(if check.held(#guard) { #evaluate })
            }
            Some((guard, condition)) if attribute.is_guard_late => {
                let holds = code!(condition.span() => __frame::Truth::holds(#condition));
                evaluate(if paths.is_empty() {
                    code!(check.guard(#guard, #holds);)
                } else {
                    code!(if check.guard(#guard, #holds) { #paths })
                })
            }
            Some((guard, _)) => {
                let evaluate = evaluate(paths);
                code!(if check.held(#guard) { #evaluate })
            }
            None => evaluate(paths),
        }
    }

    /// The statement that adds a path, or the start of one.
    fn chain(&self, path: &Path, marks: &TokenStream, steps: &[&Step]) -> TokenStream {
        let (index, root, nth) = (number(path.root), &self.roots[path.root], number(path.number));
        let numbered = audit::IS_ON.then(|| code!(.numbered(#nth)));
        let viewed = self
            .frame
            .view
            .as_ref()
            .map(|view| view_id(&text(view)))
            .map(|id| code!(.viewed(|at| (&__frame::View::<#id, _>(at)).in_view())));
        let mut chain = code!(path.span => check.allow(#index, #root) #numbered #marks);
        for (index, step) in steps.iter().enumerate() {
            chain.extend(match step {
                Step::EveryPart => code!(.every_part()),
                Step::Appears => code!(.appearing()),
                &Step::Part(name, span) => {
                    let field = part_field(name, *span);
                    let span = *span;
                    code!(span => #viewed.part(#name, |it| it.#field))
                }
                Step::Keys(keys, span) => {
                    let keys =
                        keyed(keys, *span, index + 1 < steps.len() && !matches!(steps[index + 1], Step::Appears));
                    code!(#viewed #keys)
                }
            });
        }
        let is_failing = path.may_fail && keys(path).any(|key| key.early.is_none()) && steps.len() == path.steps.len();
        if is_failing {
            code!(if !'path: { if false { break 'path false; } #chain; true } { check.drop_path(); })
        } else {
            code!(#chain;)
        }
    }
}

/// One step with keys. If the path goes on, they must lead to one shape.
fn keyed(keys: &[Key], span: Span, goes_on: bool) -> TokenStream {
    if let [key @ Key { early: None, .. }] = keys {
        let arguments = arguments(key);
        return code!(span => .at(#arguments));
    }
    let each = keys.iter().enumerate().map(|(index, key)| {
        let arguments = arguments(key);
        match &key.early {
            Some(early) => code!(key.span => .early(&#early)),
            None if goes_on && index > 0 => code!(key.span => .alike(#arguments)),
            None => code!(key.span => .key(#arguments)),
        }
    });
    let may_be_a_point = keys.len() > 1 && keys.iter().all(|key| !matches!(key.value, KeyValue::Tuple(_)));
    let unambiguous = may_be_a_point.then(|| code!(span => .unambiguous(|several| (&&&several).is_grid())));
    code!(span => .keys() #(#each)* #unambiguous.done())
}

/// The text of a key, and its value.
fn arguments(key: &Key) -> TokenStream {
    let (text, value) = (&key.text, value(&key.value, key.span));
    let Some((keys, is_variable)) = &key.iterated else { return code!(#text, #value) };
    let keys = if *is_variable { code!(keys.span() => (#keys).borrowed_keys()) } else { keys.clone() };
    // The keys are gathered first, so that all have one lifetime.
    code!(key.span => #text, __frame::each(&__frame::gather(#keys), |each| #value))
}

fn value(key: &KeyValue, span: Span) -> TokenStream {
    match key {
        KeyValue::Every => code!(span => __frame::Every),
        KeyValue::Star => code!(span => __frame::Star),
        KeyValue::AnyOne => code!(span => __frame::AnyOne),
        KeyValue::Each => code!(span => each),
        KeyValue::Tuple(keys) => {
            let keys = keys.iter().map(|key| value(key, span));
            code!(span => (#(#keys,)*))
        }
        KeyValue::Literal(literal) => code!(span => __frame::Literal(#literal)),
        KeyValue::Range(start, end, is_closed) => {
            let bound = |int: &Option<TokenStream>, kind| {
                int.as_ref().map_or_else(
                    || code!(__frame::Open),
                    |int| code!(int.span() => __frame::#kind(__frame::Integer::int(&(#int)))),
                )
            };
            let (start, end) =
                (bound(start, code!(Included)), bound(end, if *is_closed { code!(Included) } else { code!(Excluded) }));
            code!(span => __frame::Span(#start, #end))
        }
        KeyValue::Expr(expr, false) => code!(span => &#expr),
        KeyValue::Expr(expr, true) => code!(span => &(#expr)),
    }
}
