//! The check of a frame: a snapshot and a mask before the body, and a comparison after it.

use proc_macro2::{Ident, Literal, TokenStream};

use super::Hooks;
use super::keys::{Paths, Writer};
use super::user::{Olds, Scope, old_in};
use crate::check::plan::Framing;
use crate::check::plan::roots::{Held, Root, routes};
use crate::names::view_id;
use crate::syntax::signature::Hold;
use crate::tokens::{Errors, any, code, is_word, text};

/// The parts of the check, which attributes and macros put together in their own ways.
#[derive(Default)]
pub struct Pieces {
    /// The constant `__FRAME`: a `Site`, before the compiler has proved anything of it.
    pub site: TokenStream,
    /// The paths with no keys, which are only type-checked.
    pub checked: TokenStream,
    pub shared: TokenStream,
    /// What both phases start with.
    pub prelude: TokenStream,
    /// Evaluates the keys and guards that are known before the body, through `before`.
    pub early: TokenStream,
    /// Evaluates the others, through `after`.
    pub later: TokenStream,
    pub late: TokenStream,
    /// For each root, whether a path names it, and whether all of it may change.
    pub is_named: Vec<bool>,
    pub is_released: Vec<bool>,
    /// For each root, whether it is left alone after the body.
    pub is_unread: Vec<bool>,
    /// What comes just before the verdict.
    pub epilogue: TokenStream,
}

fn number(index: usize) -> Literal {
    Literal::usize_unsuffixed(index)
}

/// Brings the probes into scope, if the code uses one.
pub fn with_probes(code: &TokenStream) -> TokenStream {
    const PROBES: &[&str] = &["Probe", "Typed", "View", "Several", "Outcome", "Frozen", "borrowed_keys"];
    let import = any(code, |around| PROBES.iter().any(|probe| is_word(Some(around.token()), probe))).then(|| {
        code!(
            use __frame::probing::*;
        )
    });
    code!(#import #code)
}

impl Pieces {
    pub fn new(scope: &Scope, framing: &Framing, roots: &[Root], errors: &mut Errors) -> Self {
        let routes = routes(&framing.frames, roots, errors);
        let from = |root| routes.iter().filter(move |route| route.root == root);
        let mut pieces = Self {
            is_named: (0..roots.len()).map(|root| from(root).any(|route| !route.steps.is_empty())).collect(),
            is_released: (0..roots.len())
                .map(|root| {
                    from(root).any(|route| route.steps.is_empty() && framing.frames[route.clause].guard.is_none())
                })
                .collect(),
            ..Self::default()
        };
        pieces.is_unread.clone_from(&pieces.is_released);
        let view = framing.options.view.as_ref();
        let (mut writer, mut constants, mut checked) =
            (Writer { scope, view, slots: Vec::new(), errors }, Vec::new(), TokenStream::new());
        for (clause, frame) in framing.frames.iter().enumerate() {
            let mut paths = Paths::default();
            for route in routes.iter().filter(|route| route.clause == clause) {
                let value = &roots[route.root].value;
                let steps = writer.path(code!(route.path.span => __frame::shape_of(#value)), route.steps, &mut paths);
                let (root, clause) = (number(route.root), number(clause));
                constants.push(code!(__frame::path(#root, #clause, &[#(#steps),*])));
            }
            checked.extend(std::mem::take(&mut paths.checked));
            pieces.add_clause(scope, clause, frame.guard.as_ref(), paths, writer.errors);
        }
        if let Some(view) = view {
            let id = view_id(&text(view));
            let answers = (0..roots.len()).rev().fold(code!(()), |rest, root| {
                let value = pieces.watched(root, &roots[root]);
                let answer = code!((&__frame::View::<#id, _>(__frame::shape_of(#value))).declares());
                quote::quote_spanned!(view.span()=> (#answer, #rest))
            });
            checked.extend(quote::quote_spanned!(view.span()=> __frame::known_view(#answers);));
        }
        if !checked.is_empty() {
            let checked = with_probes(&checked);
            pieces.checked = code!(if false { #checked });
        }
        pieces.site = site(scope, framing, roots, &constants, &writer.slots);
        pieces
    }

    /// Puts the keys of one attribute under its guard.
    fn add_clause(
        &mut self,
        scope: &Scope,
        clause: usize,
        guard: Option<&syn::Expr>,
        mut paths: Paths,
        errors: &mut Errors,
    ) {
        let (clause, late_guard) = (number(clause), guard.filter(|guard| scope.result_in(guard).is_some()));
        let late_guard = late_guard.map(|guard| scope.take_olds(guard, &mut paths.olds, errors));
        let Paths { shared, before, after, olds: Olds { names, values }, late, .. } = paths;
        let late = code!(#late_guard; #late);
        let (save, result) = (code!(#before #(#names = __frame::Some(#values);)*), scope.bind_result(&late));
        let restore = code!(#result #(let #names = __frame::saved(#names);)*);
        let (early, later) = match (guard, late_guard) {
            (_, Some(guard)) => {
                let guard = scope.truth(guard);
                let decide = if after.is_empty() {
                    code!(after.guard(#clause, #guard);)
                } else {
                    code!(if after.guard(#clause, #guard) { #after })
                };
                (save, code!({ #restore #decide }))
            }
            (Some(guard), None) => {
                if let Some(old) = old_in(guard) {
                    errors.at(old, "a guard without `result` is evaluated before the body, so it needs no `old`: write the expression itself");
                }
                let (guard, later) = (
                    scope.truth(guard),
                    (!after.is_empty()).then(|| code!(if after.held(#clause) { #restore #after })),
                );
                (code!(if before.guard(#clause, #guard) { #save }), code!(#later))
            }
            (None, None) if after.is_empty() => (save, after),
            (None, None) => (save, code!({ #restore #after })),
        };
        self.shared.extend(code!(#shared #(let mut #names = __frame::None;)*));
        self.early.extend(early);
        self.later.extend(later);
        self.late.extend(late);
    }

    /// A reference to the model of a root. One that needs none is `()` if it has none.
    pub fn watched(&self, index: usize, root: &Root) -> TokenStream {
        let value = &root.value;
        match &root.argument {
            _ if self.is_named[index] => value.clone(),
            _ if root.is_optional || self.is_released[index] => {
                code!(root.span => (&__frame::Probe(#value)).or_nothing())
            }
            Some(argument)
                if argument.is_wrapped_borrow() || (argument.hold == Hold::Unique && !argument.is_receiver()) =>
            {
                code!(root.span => __frame::Watchable::watched(#value))
            }
            _ => value.clone(),
        }
    }

    /// Puts the pieces around a body. `site` is theirs, completed; `model` wraps a successor.
    pub fn hooks(
        self,
        scope: &Scope,
        framing: &Framing,
        roots: &[Root],
        enabled: &TokenStream,
        site: &TokenStream,
        model: Option<&TokenStream>,
    ) -> Hooks {
        let new = if scope.is_async { code!(OF_FUTURE) } else { code!(NEW) };
        let held = |root: &Root| Ident::new(["Alone", "Shared", "Frozen"][root.held as usize], framing.span);
        if let ([root @ Root { argument: Some(receiver), .. }], [false], true) =
            (roots, &self.is_released[..], self.early.is_empty() && self.later.is_empty())
        {
            if receiver.is_receiver() && receiver.hold != Hold::Owned {
                let (Self { site: constant, checked, .. }, value, held, compare) =
                    (&self, &root.value, held(root), Ident::new("compare", framing.span));
                let before = code!(root.span => #constant #checked let mut check = __frame::Check::#new; check.snapshot(#enabled, const { &#site }, #value, __frame::Held::#held););
                return Hooks { before, after: code!(check.#compare(#value);), has_check: true, ..Hooks::default() };
            }
        }
        let (mut snapshots, mut comparisons, mut inspects_result) = (TokenStream::new(), TokenStream::new(), false);
        for (index, root) in roots.iter().enumerate() {
            let (value, is_unread, index) = (self.watched(index, root), self.is_unread[index], number(index));
            let held = held(root);
            snapshots.extend(code!(root.span => before.snapshot(#index, #value, __frame::Held::#held);));
            if is_unread {
                continue;
            }
            if root.argument.as_ref().is_some_and(|argument| argument.hold == Hold::Owned && argument.is_receiver()) {
                let value = model.map_or_else(|| code!(successor), |model| code!(&#model::of(successor)));
                comparisons.extend(code!(root.span => if let __frame::Some(successor) = __frame::Successor::<Self>::successor(returned) { after.compare(#index, #value); }));
                inspects_result = true;
            } else {
                comparisons.extend(code!(root.span => after.compare(#index, #value);));
            }
        }
        let Self { site: constant, epilogue, checked, shared, prelude, early, later, late, .. } = self;
        let is_idle = later.is_empty();
        let (early, later) = (with_probes(&code!(#early #snapshots)), with_probes(&code!(#later #comparisons)));
        let before = code! {
            #constant
            #shared
            let mut check = __frame::Check::#new;
            if let __frame::Some(mut before) = check.before(#enabled, const { &#site }) { #prelude #checked #early }
        };
        let finish = Ident::new("finish", framing.span);
        let is_the_users = !prelude.is_empty() || !is_idle || roots.iter().any(|root| root.argument.is_none());
        let suspension = is_the_users.then(|| code!(let _suspension = __frame::Suspension::new();));
        let after = (!later.is_empty()).then(
            || code!(if let __frame::Some(mut after) = check.after() { #suspension #prelude #later } #epilogue check.#finish();),
        );
        let before = if after.is_some() { before } else { code!(#before #epilogue) };
        Hooks { before, after: code!(#after), late, inspects_result, has_check: true, midway: None }
    }
}

fn site(scope: &Scope, framing: &Framing, roots: &[Root], paths: &[TokenStream], keys: &[String]) -> TokenStream {
    let (function, names) = (&scope.function, roots.iter().map(|root| &root.name));
    let clauses = framing.frames.iter().map(|frame| {
        let (paths, guard) = (frame.text(), frame.guard.as_ref().map(text).unwrap_or_default());
        code!(__frame::clause(#paths, #guard))
    });
    let watching = (!matches!(roots, [only] if only.name.is_empty())).then(|| code!(.watching(&[#(#names),*])));
    let allowing =
        (!paths.is_empty()).then(|| code!(.written(&[#(#clauses),*], &[#(#keys),*]).allowing(&[#(#paths),*])));
    let view = framing.options.view.as_ref().map(text).map(|view| code!(.in_view(#view)));
    code!(const __FRAME: __frame::Site = __frame::Site::new(#function) #watching #allowing #view;)
}

/// Whether every root is frozen and plain, as a constant.
pub fn are_frozen(roots: &[Root]) -> Option<TokenStream> {
    let ty =
        |root: &Root| Some(root.argument.as_ref().filter(|_| root.held == Held::Frozen)?.reference()?.elem.clone());
    let types = roots.iter().map(ty).collect::<Option<Vec<_>>>()?;
    Some(code!(true #(&& <__frame::Frozen<#types>>::PROVEN)*))
}
