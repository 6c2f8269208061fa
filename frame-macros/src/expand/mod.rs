//! Writes a plan out as tokens. Nothing here can fail, and nothing here decides from the user's code.

mod audit;
mod body;
mod conditions;
pub mod docs;
mod exits;
mod frame;
pub mod inline;
mod paths;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use crate::plan::clauses::Clauses;
use crate::plan::scope::Switch;
use crate::plan::{Checks, Plan};
use crate::tokens::{code, import, regroup};

/// The statements that run before a body, and those that run after it with `returned` bound to a borrow of the result.
#[derive(Default)]
struct Hooks {
    before: TokenStream,
    after: TokenStream,
}

impl Hooks {
    /// Puts `inner` closer to the body than these.
    fn around(&mut self, inner: Self) {
        self.before.extend(inner.before);
        self.after = inner.after.into_iter().chain(std::mem::take(&mut self.after)).collect();
    }
}

/// One checked function.
struct Function<'a> {
    checks: &'a Checks,
    clauses: &'a Clauses,
}

fn number(index: usize) -> Literal {
    Literal::usize_unsuffixed(index)
}

pub fn function(Plan { mut function, clauses, errors, announcements, checks }: Plan) -> TokenStream {
    function.attrs.extend(docs::of(&clauses));
    let Some(body) = function.body.clone() else { return quote!(#errors #function) };
    let announced = clauses
        .framing
        .as_ref()
        .filter(|framing| framing.has(crate::syntax::frame::Exit::Return))
        .map(|framing| audit::announce(&announcements, framing.span, &clauses, &function.sig.ident));
    let statements = if let Some(checks) = &checks {
        let (attrs, import, wrapped) =
            (&checks.inner_attrs, import(clauses.krate.as_ref()), Function { checks, clauses: &clauses }.wrap());
        quote!(#attrs #announced #import #wrapped)
    } else {
        // The errors go inside, so that they are configured out with the function.
        let (attrs, body) = crate::syntax::function::split_inner_attrs(&body);
        let body = body.stream();
        quote!(#attrs #announced #errors #body)
    };
    function.body = Some(regroup(&body, statements));
    function.into_token_stream()
}

impl Function<'_> {
    /// A `fn` that gives the name of the type that the function belongs to.
    fn owner(&self) -> TokenStream {
        if self.clauses.has_owner { code!(__frame::type_name::<Self>) } else { code!(|| __frame::enclosing(|| ())) }
    }

    /// Whether checks are on for an attribute. Some of its calls may still be skipped.
    fn enabled(&self, switch: &Switch) -> TokenStream {
        let enabled = match switch {
            Switch::Always => code!(true),
            Switch::Never => return code!(false),
            Switch::Default | Switch::If(_) | Switch::Sampled(_) => code!(__frame::enabled!()),
        };
        self.clauses.gate.as_ref().map_or_else(|| enabled.clone(), |gate| code!(#enabled && #gate))
    }

    /// Whether this call is to be checked, unless all are.
    fn due(&self, switch: &Switch, meter: &TokenStream) -> Option<TokenStream> {
        match switch {
            Switch::If(condition) if self.checks.scope.is_const => Some(code!((#condition))),
            Switch::If(condition) => Some(code!(__frame::only_if(|| __frame::Truth::holds(#condition)))),
            Switch::Sampled(share) => Some(code!(#meter.sample(#share))),
            _ => None,
        }
    }

    fn hooks(&self) -> Hooks {
        let mut hooks = Hooks { before: self.other_side().unwrap_or_default(), after: TokenStream::new() };
        for monitor in &self.clauses.monitors {
            let enabled = self.enabled(&Switch::Default);
            hooks.before.extend(code!(if #enabled { if let __frame::Some(_suspension) = __frame::Suspension::outermost() { #monitor } }));
        }
        self.checks.contracts.iter().for_each(|contract| hooks.around(self.contract(contract)));
        hooks.around(self.checks.frame.as_ref().map_or_default(|frame| self.frame(frame)));
        hooks
    }

    /// Hooks that are type-checked and never run. What comes after the body is left out if it needs a result
    /// whose type cannot be named.
    fn type_checked(&self, Hooks { before, after }: Hooks, needs_result: bool) -> Hooks {
        let is_nameable = |output: &&syn::Type| {
            !crate::syntax::signature::is_opaque(output) && !matches!(output, syn::Type::Never(_) | syn::Type::Infer(_))
        };
        let all = match self.checks.scope.output.as_ref().filter(is_nameable) {
            _ if !needs_result => code!(#before #after),
            Some(output) => code!(#before let returned = &__frame::never::<#output>(); #after),
            None => return Hooks::default(),
        };
        Hooks { before: code!(if false { let _ = || { #all }; loop {} }), after: TokenStream::new() }
    }
}
