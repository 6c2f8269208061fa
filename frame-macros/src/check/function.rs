//! Builds the one wrapper of a function from all its clauses.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{FnArg, Type};

use super::hooks::frame::{Pieces, are_frozen, with_probes};
use super::hooks::user::Scope;
use super::hooks::{Hooks, audit, conditions};
use super::marker::{Kind, Marker};
use super::plan::roots::{self, Held};
use super::plan::{Framing, Plan, reach};
use super::wrap::future::Returned;
use super::{docs, wrap};
use crate::syntax::function::{Function, split_inner_attrs};
use crate::syntax::options::When;
use crate::syntax::signature::{self, Hold, nameable};
use crate::tokens::{Errors, bare, code, has_word, import, regroup, warning, words};

pub fn expand(markers: &[Marker], function: Function) -> TokenStream {
    if let Some((condition, [holding, failing])) = configurations(&function) {
        let (holding, failing) = (expand(markers, holding), expand(markers, failing));
        return quote!(#[cfg(#condition)] #holding #[cfg(not(#condition))] #failing);
    }
    let (mut function, mut errors) = (function, Errors::default());
    let arguments = signature::arguments(&function.sig);
    let plan = Plan::new(markers, &function, arguments.first().filter(|argument| argument.is_receiver()), &mut errors);
    function.attrs.extend(docs::of(&plan));
    let Some(body) = function.body.clone().filter(|_| !plan.is_declaration) else {
        if !plan.is_declaration {
            errors.add(
                &function.sig.ident,
                "a method with no body is checked in its impls: put `#[contract]` on the trait",
            );
        }
        return quote!(#errors #function);
    };
    let (inner_attrs, body) = split_inner_attrs(&body);
    let mut wrapped = function.clone();
    let mut announced = TokenStream::new();
    let mut statements =
        errors.is_empty().then(|| statements(&plan, &mut wrapped, &body, &mut announced, &mut errors)).flatten();
    if !announced.is_empty()
        && plan.framing.as_ref().is_some_and(|framing| framing.infer.is_some())
        && !errors.is_empty()
    {
        // No frame but `*` would do for it, so none is inferred.
        announced = audit::refusal(&announced);
        (wrapped, statements, errors) = (function.clone(), Some(body.stream()), Errors::default());
    }
    if !errors.is_empty() {
        // The errors go inside, so that they are configured out with the function.
        let body = body.stream();
        (wrapped, statements) = (function.clone(), Some(quote!(#errors #body)));
    }
    let statements = statements.unwrap_or_else(|| body.stream());
    wrapped.body = Some(regroup(&body, quote!(#inner_attrs #announced #statements)));
    wrapped.into_token_stream()
}

/// If a parameter has a `cfg`: its predicate, and the function with and without that parameter.
fn configurations(function: &Function) -> Option<(TokenStream, [Function; 2])> {
    let is_cfg = |attr: &syn::Attribute| attr.path().is_ident("cfg");
    let index = function
        .sig
        .inputs
        .iter()
        .position(|input| matches!(input, FnArg::Typed(typed) if typed.attrs.iter().any(is_cfg)))?;
    let (mut holding, mut failing) = (function.clone(), function.clone());
    let FnArg::Typed(typed) = &mut holding.sig.inputs[index] else { return None };
    let attr = typed.attrs.remove(typed.attrs.iter().position(is_cfg)?);
    failing.sig.inputs = function
        .sig
        .inputs
        .iter()
        .enumerate()
        .filter(|(other, _)| *other != index)
        .map(|(_, input)| input.clone())
        .collect();
    Some((attr.meta.require_list().ok()?.tokens.clone(), [holding, failing]))
}

/// The new body, unless the function needs none.
fn statements(
    plan: &Plan,
    function: &mut Function,
    body: &proc_macro2::Group,
    announced: &mut TokenStream,
    errors: &mut Errors,
) -> Option<TokenStream> {
    // A block is given no argument that neither it nor the checks use: it would keep that alive.
    let is_used = |future: &Returned, name: &str| words(&future.body.to_string()).any(|word| word == name);
    let has_postcondition = plan.clauses.iter().any(|clause| clause.kind == Kind::Ensures);
    let future = Returned::find(&function.sig, body)
        .filter(|future| function.sig.receiver().is_none() || has_postcondition || is_used(future, "self"));
    let mut arguments = signature::arguments(&function.sig);
    arguments.retain(|argument| {
        let name = argument.name.to_string();
        argument.is_receiver()
            || plan.words.contains(&name)
            || future.as_ref().is_none_or(|future| is_used(future, &name))
    });
    let paths = plan.framing.iter().flat_map(|framing| &framing.frames).flat_map(|frame| &frame.paths);
    let mut scope = Scope {
        arguments,
        paths: paths.map(|path| path.text.clone()).filter(|path| path.contains('[')).collect(),
        is_returned: future.is_some(),
        output: Some(future.as_ref().map_or_else(|| signature::output(&function.sig), |future| future.output.clone())),
        function: plan.name.clone().unwrap_or_else(|| function.sig.ident.unraw().to_string()),
        owner: if plan.has_owner { code!(__frame::type_name::<Self>) } else { code!(|| __frame::enclosing(|| ())) },
        span: Some(function.sig.ident.span()),
        gate: plan.gate.clone(),
        is_const: function.sig.constness.is_some(),
        is_async: function.sig.asyncness.is_some() || future.is_some(),
        ..Scope::default()
    };
    let body = future.as_ref().map_or(body, |future| &future.body);
    if let Some(receiver) = scope
        .arguments
        .first_mut()
        .filter(|first| first.hold == Hold::Counted && wrap::receiver::is_moved(&body.stream()))
    {
        receiver.hold = Hold::Owned;
    }
    scope.calls_nothing = !scope.is_async
        && conditions::is_scalar(&scope, &body.stream())
        && !scope.arguments.iter().any(signature::Argument::is_by_value);
    let never_returns = scope.output.as_ref().is_some_and(|output| matches!(bare(output), Type::Never(_)));
    let mut hooks = Hooks::default();
    let mut add = |own: Hooks, when: Option<&When>| {
        let is_idle = matches!(when, Some(When::Never)) || (never_returns && !own.after.is_empty());
        hooks.around(if is_idle { type_checked(&scope, &own) } else { own });
    };
    for (monitor, when) in &plan.monitors {
        let enabled = scope.enabled(when.as_ref(), errors);
        let before = code!(if #enabled { if let __frame::Some(_checking) = __frame::Checking::start() { #monitor } });
        add(Hooks { before, ..Hooks::default() }, when.as_ref());
    }
    for kind in [Kind::BlockInvariant, Kind::Helper, Kind::Invariant, Kind::Requires, Kind::Ensures] {
        let clauses = plan.clauses.iter().filter(|clause| clause.kind == kind);
        // What is added later is tested earlier after the body, and postconditions go in order.
        for clause in if kind == Kind::Ensures { clauses.rev().collect::<Vec<_>>() } else { clauses.collect() } {
            add(conditions::hooks(&scope, clause, errors), clause.conditions.options.check.as_ref());
        }
    }
    if let Some(framing) = &plan.framing {
        let is_safe = !has_word(&function.sig, "unsafe") && !reach::may_be_unsafe(&body.stream());
        add(frame(&scope, plan, framing, &body.stream(), is_safe, announced, errors), framing.options.check.as_ref());
        if audit::IS_ON && announced.is_empty() {
            *announced = audit::announcements(&scope, framing, &body.stream(), &[]);
        }
    }
    if hooks.before.is_empty() && hooks.after.is_empty() && hooks.midway.is_none() {
        return None;
    }
    let (import, statements) = (import(plan.krate.as_ref()), wrap::wrap(&scope, hooks, function, body, errors));
    let statements = future.as_ref().map_or_else(|| statements.clone(), |future| future.with_body(&statements));
    Some(code!(#import #statements))
}

/// Hooks that are never run.
fn type_checked(scope: &Scope, hooks: &Hooks) -> Hooks {
    let (before, output) = (
        &hooks.before,
        scope.output.as_ref().filter(|output| !has_word(output, "impl") && !matches!(bare(output), Type::Never(_))),
    );
    let after = match output.map(nameable) {
        Some(output) if !hooks.after.is_empty() => Some((&hooks.after, output)),
        _ => None,
    };
    let before = match after {
        Some((after, output)) => code!(#before let returned = &__frame::never::<#output>(); #after),
        None if hooks.after.is_empty() || scope.result_in(&hooks.late).is_some() && hooks.has_check => before.clone(),
        None => return Hooks::default(),
    };
    Hooks { before: code!(if false { let _ = || { #before }; loop {} }), ..Hooks::default() }
}

fn frame(
    scope: &Scope,
    plan: &Plan,
    framing: &Framing,
    body: &TokenStream,
    is_safe: bool,
    announced: &mut TokenStream,
    errors: &mut Errors,
) -> Hooks {
    if let (Some(span), false) = (framing.infer, audit::IS_ON && !scope.is_const) {
        return Hooks {
            before: warning(
                "FrameToInfer",
                span,
                "this frame checks nothing until it is filled in: run `cargo frame infer --write`",
            ),
            ..Hooks::default()
        };
    }
    let when = framing.options.check.as_ref();
    let mut roots = roots::of_function(&scope.arguments, &framing.options.watch, plan.model.as_ref(), is_safe, errors);
    let mut pieces = Pieces::new(scope, framing, &roots, errors);
    if matches!(when, Some(When::Never)) {
        pieces.is_released.fill(true);
        pieces.is_unread.fill(true);
    } else if audit::IS_ON && !scope.is_const {
        for (root, is_unread) in roots.iter().zip(&mut pieces.is_unread) {
            *is_unread &= framing.infer.is_none() && !(root.name.is_empty() && audit::is_readable(scope));
        }
        let routes = roots::routes(&framing.frames, &roots, &mut Errors::default());
        announced.extend(audit::announcements(
            scope,
            framing,
            body,
            &routes.iter().map(|route| (route.path, !pieces.is_unread[route.root])).collect::<Vec<_>>(),
        ));
        audit::extend(&mut pieces, scope, framing, &roots);
        let owner = &scope.owner;
        return pieces.hooks(
            scope,
            framing,
            &roots,
            &scope.enabled(when, errors),
            &code!(__FRAME.of(#owner).audited()),
            plan.model.as_ref(),
        );
    }
    let receiver = scope.receiver().filter(|_| !pieces.is_released[0]);
    if receiver.is_some_and(|receiver| receiver.hold == Hold::Owned) {
        roots[0].held = if has_word(&scope.arguments[0].ty, "Rc") || has_word(&scope.arguments[0].ty, "Arc") {
            Held::Shared
        } else {
            Held::Alone
        };
        for result in framing.frames.iter().filter_map(|frame| scope.result_in(&frame.guard)) {
            errors
                .add(result, "this function consumes `self`, so a failure leaves nothing to compare: remove the guard");
        }
    }
    let owner = &scope.owner;
    let mut site = code!(__FRAME.of(#owner));
    if let (Some(receiver), None) = (receiver, &plan.model) {
        let fields = match receiver.hold {
            _ if !is_safe || !receiver.is_plain_borrow_of_self() => None,
            Hold::Shared => Some(Vec::new()),
            _ => reach::fields(body),
        };
        let reach = fields.map_or_else(|| code!(Unknown), |fields| code!(Fields(&[#(#fields),*])));
        let this = proc_macro2::Ident::new("Self", receiver.name.span());
        site = code!(__FRAME.on::<#this>(&__frame::Reach::#reach));
    }
    if scope.is_const && !matches!(when, Some(When::Never)) {
        return proven(scope, framing, &roots, &pieces, &site, errors);
    }
    pieces.hooks(scope, framing, &roots, &scope.enabled(when, errors), &site, plan.model.as_ref())
}

/// A `const fn` cannot run a check, so the compiler must prove its frame.
fn proven(
    scope: &Scope,
    framing: &Framing,
    roots: &[roots::Root],
    pieces: &Pieces,
    site: &TokenStream,
    errors: &mut Errors,
) -> Hooks {
    const MESSAGE: &str = "a `const fn` cannot run a check, and the types do not prove this frame: remove `const`, check at the call site with `assert_frame!`, or write `#[frame(*)]`";
    let open: Vec<_> = (0..roots.len()).filter(|&root| !pieces.is_released[root]).collect();
    let proof = match &open[..] {
        [] => return Hooks::default(),
        [0] if roots.len() == 1 && scope.receiver().is_some_and(|receiver| receiver.hold != Hold::Owned) => {
            Some(code!(#site.proven))
        }
        _ => are_frozen(roots),
    };
    let Some(proof) = proof.filter(|_| pieces.late.clone().into_iter().all(|token| token.to_string() == ";")) else {
        errors.at(framing.span, MESSAGE);
        return Hooks::default();
    };
    let (constant, checked, paths) = (&pieces.site, &pieces.checked, with_probes(&pieces.early));
    let assertion = with_probes(&code!(framing.span => __frame::assert!(#proof, #MESSAGE)));
    let unused = code!(let mut before = __frame::never::<__frame::Phase<'_>>(););
    Hooks {
        before: code!(#constant const { #assertion }; if false { let _ = || { #unused #checked #paths }; loop {} }),
        ..Hooks::default()
    }
}
