//! Results that keep the object borrowed. A shared borrow can be taken first and checked after. An
//! exclusive one is checked just before it is taken, so it must do nothing but pick a place; a name
//! proves nothing, so each step is put to the compiler.
//!
//! ```text
//! &mut self.items[next()].count
//! let index = next(); check; const { &element(&this.items).count }; &mut indexed_mut(&mut self.items, &index)[index].count
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Type, UnOp};

use super::locals::Locals;
use crate::syntax::signature::{Argument, has_exclusive_reference, holds};
use crate::tokens::{any, code, is_punct, is_word, local, mention, text};

pub const WAYS_OUT: &str = "split the function, check at the call site with `assert_frame!`, or write `#[frame(*)]`";

/// Accessors of std's containers that only lead to elements.
pub const ACCESSORS: &[&str] = &[
    "get_mut",
    "first_mut",
    "last_mut",
    "front_mut",
    "back_mut",
    "as_mut",
    "as_deref_mut",
    "iter_mut",
    "values_mut",
    "split_at_mut",
];
/// Other methods of theirs that give an exclusive borrow.
const BORROWERS: &[&str] =
    &["as_mut_slice", "as_mut_str", "entry", "drain", "get_or_insert", "get_or_insert_with", "get_or_insert_default"];

pub struct Borrows<'a> {
    output: &'a Type,
    pub locked: &'a [&'a Argument],
    /// The variables of the body that may hold an exclusive borrow of one of those.
    holders: Vec<Ident>,
    /// Whether a borrow may come from a raw pointer, where the compiler would not see the check alias it.
    is_unsafe: bool,
}

/// An exit that only picks a place.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct Picked {
    /// What is evaluated before the check, and the names that `place` knows it by.
    pub arguments: Vec<Expr>,
    pub names: Vec<Ident>,
    pub place: TokenStream,
    /// Whether it is a literal `Ok` or `Some`.
    pub is_success: Option<bool>,
    /// Whether it hands out a watched object itself.
    pub lends_root: bool,
    /// Whether it has a struct literal.
    pub names_a_type: bool,
    /// The statements that have the frame answer for what the place may write to, if it does more than pick.
    pub reserve: TokenStream,
    /// The tokens of the user's that are evaluated after the check.
    pub rest: TokenStream,
    /// Places, in a constant, where rustc lets no `Deref` of the user's run.
    proofs: Vec<TokenStream>,
    /// Whether a `?` has been passed, and whether something after it must not be evaluated early.
    may_have_left: bool,
    is_premature: bool,
}

/// A step of the way to a place: its code, and the place that it stands for in the proof.
type Step = (TokenStream, TokenStream);

fn constructor(expr: &Expr) -> Option<(&syn::ExprCall, String)> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(path) = &*call.func else { return None };
    (call.args.len() == 1).then_some((call, path.path.segments.last()?.ident.to_string()))
}

impl<'a> Borrows<'a> {
    pub fn new(output: &'a Type, locked: &'a [&'a Argument], locals: &Locals, is_unsafe: bool) -> Self {
        let mut borrows = Self { output, locked, holders: Vec::new(), is_unsafe };
        for (name, value) in &locals.0 {
            if borrows.borrows_exclusively(value) || (borrows.is_exclusive() && borrows.mentions_holder(value)) {
                borrows.holders.push(name.clone());
            }
        }
        borrows
    }

    /// Whether the type of the result shows that it is an exclusive borrow. Of a named type only the compiler knows.
    fn is_exclusive(&self) -> bool {
        !self.locked.is_empty() && has_exclusive_reference(self.output)
    }

    /// Whether the type of the result leaves that open.
    pub fn may_be_exclusive(&self) -> bool {
        let has_lifetime = |ty: &Type| {
            matches!(ty, Type::Path(_))
                && any(ty, |around| is_punct(Some(around.token()), '\'') && !is_punct(around.get(-1), '&'))
        };
        self.is_exclusive() || (!self.locked.is_empty() && holds(self.output, has_lifetime))
    }

    pub fn mentions_holder(&self, tokens: impl ToTokens) -> bool {
        self.holders.iter().any(|name| mention(&tokens, &name.to_string()).is_some())
            || (self.is_unsafe
                && self.may_be_exclusive()
                && any(&tokens, |around| {
                    is_word(Some(around.token()), "mut") || is_word(Some(around.token()), "as_mut")
                }))
    }

    pub fn mentions_locked(&self, tokens: impl ToTokens) -> bool {
        self.locked.iter().any(|argument| mention(&tokens, &argument.name.to_string()).is_some())
    }

    /// Whether an expression borrows a locked object in a way that may be exclusive. Keys and
    /// indices are left out: they are not what is returned.
    fn borrows_exclusively(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Reference(reference) => {
                (reference.mutability.is_some() && self.mentions_locked(expr))
                    || self.borrows_exclusively(&reference.expr)
            }
            Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. }) => self.borrows_exclusively(expr),
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let is_mutator = ACCESSORS.contains(&&*name) || BORROWERS.contains(&&*name);
                self.root(&call.receiver).is_some()
                    || (is_mutator && self.mentions_locked(&call.receiver))
                    || self.borrows_exclusively(&call.receiver)
            }
            Expr::Call(call) if constructor(expr).is_some_and(|(_, name)| name == "Err") => call
                .args
                .iter()
                .any(|argument| matches!(argument, Expr::Reference(_)) && self.borrows_exclusively(argument)),
            Expr::Call(call) => call.args.iter().any(|argument| self.borrows_exclusively(argument)),
            Expr::Struct(literal) => literal.fields.iter().any(|field| self.borrows_exclusively(&field.expr)),
            Expr::Tuple(tuple) => tuple.elems.iter().any(|element| self.borrows_exclusively(element)),
            _ => false,
        }
    }

    /// Whether the value of an exit may keep an object borrowed exclusively.
    pub fn holds(&self, value: &Expr) -> bool {
        let is_failure = constructor(value).is_some_and(|(_, name)| name == "Err");
        let has_variable =
            any(value, |around| around.variable().is_some_and(|name| name.to_string().starts_with(char::is_lowercase)));
        let is_holder = matches!(value, Expr::Path(_)) && self.mentions_holder(value);
        self.borrows_exclusively(value)
            || is_holder
            || (self.is_unsafe && self.mentions_holder(value))
            || (self.is_exclusive()
                && !is_failure
                && (self.mentions_locked(value) || self.mentions_holder(value) || has_variable))
    }

    pub fn root(&self, expr: &Expr) -> Option<&Argument> {
        match expr {
            Expr::Path(path) => self.locked.iter().copied().find(|argument| path.path.is_ident(&argument.name)),
            Expr::Group(group) => self.root(&group.expr),
            _ => None,
        }
    }

    pub fn pick(&self, value: &Expr) -> Option<Picked> {
        let mut picked = Picked { is_success: constructor(value).map(|(_, name)| name != "Err"), ..Picked::default() };
        let place = self
            .result(value, &mut picked)
            .filter(|_| self.may_be_exclusive() && self.mentions_locked(value) && !picked.is_premature)?;
        let proofs = &picked.proofs;
        picked.place =
            code!(use __frame::NotAnAccessorOfStd as _; const { if false { #(let _ = &#proofs;)* } }; #place);
        Some(picked)
    }

    /// A returned value, or a part of one.
    fn result(&self, value: &Expr, picked: &mut Picked) -> Option<TokenStream> {
        if let Some((call, name)) = constructor(value).filter(|(_, name)| ["Some", "Ok", "Err"].contains(&&**name)) {
            let (name, inner) = (Ident::new(&name, call.func.span()), self.result(&call.args[0], picked)?);
            return Some(code!(__frame::#name(#inner)));
        }
        let reference = match value {
            _ if !self.mentions_locked(value) && !self.mentions_holder(value) => {
                return Some(picked.hoist(value).into_token_stream());
            }
            Expr::Tuple(tuple) => {
                let elements =
                    tuple.elems.iter().map(|element| self.result(element, picked)).collect::<Option<Vec<_>>>()?;
                return Some(code!((#(#elements,)*)));
            }
            Expr::Struct(syn::ExprStruct { path, fields, rest: None, .. }) => {
                let values = fields.iter().map(|field| self.result(&field.expr, picked)).collect::<Option<Vec<_>>>()?;
                picked.names_a_type = true;
                let members = fields.iter().map(|field| &field.member);
                return Some(code!(#path { #(#members: #values),* }));
            }
            // What is read out of a field is a copy.
            Expr::Field(_) => return Some(picked.hoist(value).into_token_stream()),
            Expr::Reference(reference) if reference.mutability.is_some() => {
                let (place, proof) = self.place(&reference.expr, picked)?;
                picked.proofs.push(proof);
                code!(value.span() => &mut #place)
            }
            _ if self.root(value).is_some() => {
                picked.lends_root = true;
                code!(value.span() => &mut *#value)
            }
            Expr::MethodCall(_) | Expr::Try(_) => {
                let (call, proof) = self.place(value, picked)?;
                picked.proofs.push(proof);
                if !matches!(value, Expr::MethodCall(call) if call.method == "unwrap" || call.method == "expect" || call.method == "as_mut_slice")
                {
                    return Some(call);
                }
                call
            }
            _ => return None,
        };
        // On its way to the function's result, the reference may go through a `DerefMut`.
        Some(if holds(self.output, |ty| matches!(ty, Type::TraitObject(_) | Type::ImplTrait(_))) {
            code!(value.span() => match __frame::Cell::new(#reference) { unsizing => __frame::Cell::into_inner(unsizing) })
        } else {
            code!(value.span() => match (__frame::Coercion::new(), #reference) { (coercion, picked) => if false { coercion.expected() } else { coercion.of(&picked); picked } })
        })
    }

    fn place(&self, expr: &Expr, picked: &mut Picked) -> Option<Step> {
        let span = expr.span();
        Some(match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.place(expr, picked)?
            }
            Expr::Path(_) => {
                let root = self.root(expr).filter(|root| !self.holders.contains(&root.name))?;
                let ty = crate::syntax::signature::nameable(&root.reference()?.elem);
                (code!(span => (*#expr)), code!(span => (*__frame::never::<&#ty>())))
            }
            Expr::Field(field) => {
                let ((base, proof), member) = (self.place(&field.base, picked)?, &field.member);
                (code!(span => #base.#member), code!(span => #proof.#member))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => match self.place(&unary.expr, picked)? {
                step if self.root(&unary.expr).is_some() => step,
                (base, proof) if matches!(*unary.expr, Expr::MethodCall(_) | Expr::Try(_)) => {
                    (code!(span => (*#base)), proof)
                }
                (base, proof) => (code!(span => (*#base)), code!(span => (*#proof))),
            },
            Expr::Index(index) => {
                let ((base, proof), name) = (self.place(&index.expr, picked)?, picked.hoist(&index.index));
                let base = container(&index.expr, &base);
                (
                    code!(span => __frame::indexed_mut(&mut #base, &#name)[#name]),
                    code!(span => (*__frame::element(&#proof))),
                )
            }
            Expr::Try(attempt) => {
                let (base, proof) = self.place(&attempt.expr, picked)?;
                (picked.is_success, picked.may_have_left) = (None, true);
                (code!(span => __frame::Fallible::itself(#base)?), proof)
            }
            Expr::MethodCall(call) => self.accessor(call, picked)?,
            _ => return None,
        })
    }

    fn accessor(&self, call: &syn::ExprMethodCall, picked: &mut Picked) -> Option<Step> {
        let ((base, proof), method, span) = (self.place(&call.receiver, picked)?, &call.method, call.method.span());
        let container = container(&call.receiver, &base);
        let (name, own) = (method.to_string(), code!(span => __frame::Container::own_mut(&mut #container)));
        if let ("map", Some(Expr::Closure(closure))) = (&*name, call.args.first()) {
            let fields = projection(closure)?;
            return Some((
                code!(span => __frame::Fallible::itself(#base).map(#closure)),
                code!(span => #proof #fields),
            ));
        }
        let arguments: Vec<_> = call.args.iter().map(|argument| picked.hoist(argument)).collect();
        let element = code!(span => (*__frame::element(&#proof)));
        Some(match &*name {
            "unwrap" | "expect" | "ok" | "ok_or" if matches!(*call.receiver, Expr::MethodCall(_)) => {
                (code!(span => __frame::Fallible::itself(#base).#method(#(#arguments),*)), proof)
            }
            "as_mut_slice" | "as_mut_str" => (own, proof),
            "as_deref_mut" => (code!(span => #own.#method()), code!(span => (*__frame::pointee(&#element)))),
            name if ACCESSORS.contains(&name) => (code!(span => #own.#method(#(#arguments),*)), element),
            _ => return None,
        })
    }
}

/// `.a.b`, of `|x| &mut x.a.b`.
fn projection(closure: &syn::ExprClosure) -> Option<TokenStream> {
    let (Some(Pat::Ident(parameter)), Expr::Reference(reference)) = (closure.inputs.first(), &*closure.body) else {
        return None;
    };
    let tokens: Vec<_> = reference.expr.to_token_stream().into_iter().collect();
    let (first, fields) = tokens.split_first()?;
    let are_fields = fields
        .chunks(2)
        .all(|field| is_punct(field.first(), '.') && field.len() == 2 && !is_word(field.last(), "await"));
    (is_word(Some(first), &parameter.ident.to_string()) && are_fields).then(|| fields.iter().cloned().collect())
}

/// Whether evaluating an expression can neither fail nor do anything.
fn is_inert(expr: &Expr) -> bool {
    match expr {
        Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. }) => is_inert(expr),
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|bound| is_inert(bound)),
        _ => matches!(expr, Expr::Path(_) | Expr::Lit(_)),
    }
}

/// The place of a container. A step that ends in a call gives a reference to it.
fn container(step: &Expr, code: &TokenStream) -> TokenStream {
    let is_reference = match step {
        Expr::MethodCall(call) => {
            ["unwrap", "expect", "as_mut_slice", "as_mut_str"].iter().any(|name| call.method == name)
        }
        _ => matches!(step, Expr::Try(_)),
    };
    if is_reference { code!((*#code)) } else { code.clone() }
}

impl Picked {
    /// The expression that was picked from, with the names in place of its arguments.
    pub fn written(&self, value: &Expr) -> Expr {
        struct Naming<'a>(Vec<(String, &'a Ident)>);
        impl VisitMut for Naming<'_> {
            fn visit_expr_mut(&mut self, expr: &mut Expr) {
                match self.0.first() {
                    Some((argument, name)) if *argument == text(&*expr) => {
                        *expr = syn::parse_quote!(#name);
                        self.0.remove(0);
                    }
                    _ => visit_mut::visit_expr_mut(self, expr),
                }
            }
        }
        let (mut written, mut naming) =
            (value.clone(), Naming(self.arguments.iter().map(text).zip(&self.names).collect()));
        naming.visit_expr_mut(&mut written);
        written
    }

    pub fn hoist(&mut self, argument: &Expr) -> Ident {
        self.is_premature |= self.may_have_left && !is_inert(argument);
        self.arguments.push(argument.clone());
        self.names.push(local(&format!("argument{}", self.names.len())));
        self.names[self.names.len() - 1].clone()
    }
}
