//! Turns a path into the calls that put its keys into the mask. The same calls have rustc check it.
//!
//! ```text
//! accounts[id].balance
//! before.allow(0, shape_of(self).parts().accounts.keyed(), Key(&id)).parts().balance
//! ```

use proc_macro2::{Ident, Literal, Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Expr, Lit, RangeLimits, UnOp};

use super::user::{Olds, Scope, old_in};
use crate::names::{part_field, view_id};
use crate::syntax::frame::{Key, KeyKind, Step};
use crate::tokens::{Errors, at, code, local, text};

/// The code for the paths of one attribute.
#[derive(Default)]
pub struct Paths {
    /// Only type-checked.
    pub checked: TokenStream,
    /// Variables that both phases use.
    pub shared: TokenStream,
    pub before: TokenStream,
    pub after: TokenStream,
    pub olds: Olds,
    pub late: TokenStream,
}

pub struct Writer<'a> {
    pub scope: &'a Scope,
    pub view: Option<&'a Ident>,
    /// The source of the key in each slot.
    pub slots: Vec<String>,
    pub errors: &'a mut Errors,
}

impl Writer<'_> {
    /// Adds the code of a path that starts at the place `root`, and returns its steps as constants.
    pub fn path(&mut self, root: TokenStream, steps: &[Step], paths: &mut Paths) -> Vec<TokenStream> {
        let keys =
            || steps.iter().filter_map(|step| if let Step::Keys(keys, _) = step { Some(keys) } else { None }).flatten();
        let is_late = keys().any(|key| self.scope.result_in(&key.tokens).is_some());
        let (mut place, mut statements, mut constants) = (root, TokenStream::new(), Vec::new());
        for (index, step) in steps.iter().enumerate() {
            constants.push(match step {
                Step::EveryPart => code!(__frame::Step::EveryPart),
                &Step::Part(ref name, span) => {
                    let (seen, field) = (self.in_view(&place), part_field(name, span));
                    place = code!(span => #seen.parts().#field);
                    code!(__frame::part(#name))
                }
                &Step::Keys(ref keys, span) => {
                    if steps[..index].iter().any(|step| matches!(step, Step::Keys(..))) {
                        statements.extend(code!(let at = #place;));
                        place = code!(at);
                    }
                    let (first, seen) = (Literal::usize_unsuffixed(self.slots.len()), self.in_view(&place));
                    let collection = code!(span => #seen.keyed());
                    place = if let [key] = &keys[..] {
                        self.allow(key, &collection, is_late, paths)
                    } else {
                        let picked: Vec<_> =
                            keys.iter().map(|key| self.allow(key, &code!(at), is_late, paths)).collect();
                        statements.extend(several(&collection, keys, &picked, index + 1 < steps.len(), span));
                        code!(item)
                    };
                    let end = Literal::usize_unsuffixed(self.slots.len());
                    code!(__frame::keys(#first, #end))
                }
            });
        }
        let phase = match keys().next() {
            None if steps.is_empty() => return constants,
            None => &mut paths.checked,
            Some(_) if is_late => &mut paths.after,
            Some(_) => &mut paths.before,
        };
        phase.extend(code!(#statements let _ = #place;));
        constants
    }

    fn in_view(&self, place: &TokenStream) -> TokenStream {
        self.view
            .map(|view| view_id(&text(view)))
            .map_or_else(|| place.clone(), |id| code!((&__frame::View::<#id, _>(#place)).in_view()))
    }

    /// The call that adds one key. In a path that is followed after the body, a key that does not
    /// mention `result` is still evaluated before it.
    fn allow(&mut self, key: &Key, collection: &TokenStream, is_late: bool, paths: &mut Paths) -> TokenStream {
        let slot = Literal::usize_unsuffixed(self.slots.len());
        self.slots.push(text(&key.tokens).trim_start_matches("in ").to_owned());
        if self.scope.result_in(&key.tokens).is_some() {
            return self.call(&local("after"), &slot, collection, key, Some(paths));
        }
        if let Some(old) = old_in(&key.tokens) {
            self.errors.at(old, "a key without `result` is evaluated before the body, so it needs no `old`: write the expression itself");
        }
        if !is_late {
            return self.call(&local("before"), &slot, collection, key, None);
        }
        let early = self.scope.fresh("key");
        let call = self.call(&local("before"), &slot, &code!(#early.collection()), key, None);
        paths.shared.extend(code!(let #early = __frame::Early::KEY;));
        paths.before.extend(code!(#early.picks(#call);));
        code!(key.span => after.allowed(#slot, #collection, &#early))
    }

    fn call(
        &mut self,
        phase: &Ident,
        slot: &Literal,
        collection: &TokenStream,
        key: &Key,
        mut late: Option<&mut Paths>,
    ) -> TokenStream {
        let mut evaluate = |expr: &Expr| {
            let Some(paths) = &mut late else { return self.scope.evaluate(expr) };
            let expr = self.scope.take_olds(expr, &mut paths.olds, self.errors);
            paths.late.extend(code!(#expr;));
            self.scope.evaluate(expr)
        };
        let value = value(key, &mut evaluate);
        let Some(&iterated) = key.iterated().first() else {
            return code!(key.span => #phase.allow(#slot, #collection, #value));
        };
        let (span, keys) = (iterated.span(), evaluate(iterated));
        let keys = if matches!(iterated, Expr::Path(_) | Expr::Field(_)) {
            code!(span => (#keys).borrowed_keys())
        } else {
            keys
        };
        // The keys are gathered first, so that all have one lifetime.
        code!(key.span => #phase.allow_each(#slot, #collection, &__frame::gather(#keys), |each| #value))
    }
}

/// Adds several keys at one step. If the path goes on, they must lead to one shape.
fn several(collection: &TokenStream, keys: &[Key], picked: &[TokenStream], goes_on: bool, span: Span) -> TokenStream {
    let (first, rest) = (&picked[0], &picked[1..]);
    let rest = if goes_on { code!(let _ = [item, #(#rest),*];) } else { code!(#(#rest;)*) };
    let may_be_a_point = keys.iter().all(|key| !matches!(key.kind, KeyKind::Tuple(_)));
    let unambiguous = may_be_a_point
        .then(|| code!(span => if false { __frame::unambiguous((&&&__frame::Several(at, item)).is_grid()); }));
    code!(let at = #collection; let item = #first; #rest #unambiguous)
}

/// An integer with no suffix, as an `i128`.
fn literal(expr: &Expr) -> Option<TokenStream> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) if int.suffix().is_empty() => {
            let mut literal = Literal::i128_suffixed(int.base10_parse().ok()?);
            literal.set_span(at(int.span()));
            Some(code!(#literal))
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => literal(&unary.expr).map(|literal| code!(-#literal)),
        Expr::Group(group) => literal(&group.expr),
        _ => None,
    }
}

fn value(key: &Key, evaluate: &mut impl FnMut(&Expr) -> TokenStream) -> TokenStream {
    let span = key.span;
    match &key.kind {
        KeyKind::Every => code!(span => __frame::Every),
        KeyKind::Star => code!(span => __frame::Star),
        KeyKind::AnyOne => code!(span => __frame::AnyOne),
        KeyKind::In(_) => code!(span => __frame::Key(each)),
        KeyKind::Tuple(keys) => {
            let keys: Vec<_> = keys.iter().map(|key| value(key, evaluate)).collect();
            code!(span => __frame::Tuple((#(#keys,)*)))
        }
        KeyKind::Expr(Expr::Range(range)) => {
            let mut bound = |expr: Option<&Expr>, kind: TokenStream| {
                let Some(expr) = expr else { return code!(__frame::Open) };
                let int = literal(expr).unwrap_or_else(|| evaluate(expr));
                code!(expr.span() => __frame::#kind(__frame::Integer::int(&(#int))))
            };
            let start = bound(range.start.as_deref(), code!(Included));
            let end = bound(
                range.end.as_deref(),
                if matches!(range.limits, RangeLimits::Closed(_)) { code!(Included) } else { code!(Excluded) },
            );
            code!(span => __frame::Span(#start, #end))
        }
        KeyKind::Expr(expr) => match (literal(expr), evaluate(expr)) {
            (Some(literal), _) => code!(span => __frame::Literal(#literal)),
            (None, value) if matches!(expr, Expr::Path(_) | Expr::Field(_) | Expr::MethodCall(_) | Expr::Lit(_)) => {
                code!(span => __frame::Key(&#value))
            }
            (None, value) => code!(span => __frame::Key(&(#value))),
        },
    }
}
