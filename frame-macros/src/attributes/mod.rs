//! Where an attribute stands: on a function, on an impl block, or nowhere that it may.

pub mod traits;
mod types;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{FnArg, Visibility};

use crate::expand::{self, docs};
use crate::plan::Plan;
use crate::plan::inline::{AssertFrame, Pattern};
use crate::plan::notes::helpers::{self, Help};
use crate::syntax::condition::Conditions;
use crate::syntax::frame::Frame;
use crate::syntax::function::{Block, Function, Member};
use crate::syntax::marker::{Kind, Marker, is_inert, is_marker};
use crate::tokens::{Errors, code, import};

pub fn expand(kind: Kind, arguments: TokenStream, item: &TokenStream) -> TokenStream {
    let marker = Marker::new(kind, arguments);
    if let Ok(function) = syn::parse2(item.clone()) {
        return add(&marker, function, true);
    }
    if let (Kind::Invariant, Ok(ty)) = (kind, syn::parse2(item.clone())) {
        return types::expand(marker, ty);
    }
    let mut errors = Errors::default();
    let (name, goes_on_blocks) =
        (kind.name(), matches!(kind, Kind::Frame | Kind::Invariant | Kind::PanicSafe | Kind::CancelSafe));
    match Block::parse(item.clone()).map(|block| (block.as_impl(), block)) {
        Some((Some(header), block)) if goes_on_blocks => {
            if let Some(expanded) = errors.take(on_block(marker, block, &header)) {
                return expanded;
            }
        }
        Some((None, _)) => errors.at(
            Span::call_site(),
            format!("`#[{name}]` does not go on a trait: put it on the methods, and `#[contract]` on the trait"),
        ),
        _ if goes_on_blocks => {
            errors.at(
                Span::call_site(),
                format!("`#[{name}]` goes on a function or an impl block; a type takes `#[derive(Model)]`"),
            );
        }
        _ => errors
            .at(Span::call_site(), format!("`#[{name}]` goes on a function: move it to each that it is meant for")),
    }
    quote!(#errors #item)
}

/// Expands the first marker of a function.
pub fn resume(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2(item.clone()) else { return item };
    let markers = Marker::parse(arguments).into_iter().chain(Marker::take_all(&mut function)).collect::<Vec<_>>();
    wrap(&markers, function)
}

/// Adds a clause, and builds the wrapper at once if no attribute is left that could add another.
fn add(marker: &Marker, mut function: Function, may_finish: bool) -> TokenStream {
    if may_finish && function.attrs.iter().all(|attr| is_inert(attr) || is_marker(attr)) {
        let mut markers = Marker::take_all(&mut function);
        markers.push(marker.clone());
        return wrap(&markers, function);
    }
    marker.attach(&mut function, marker.named_crate().as_ref());
    function.into_token_stream()
}

fn on_block(mut marker: Marker, mut block: Block, header: &syn::ItemImpl) -> syn::Result<TokenStream> {
    let (is_frame, is_of_trait, mut declared) =
        (marker.kind == Kind::Frame, header.trait_.is_some(), TokenStream::new());
    let own = marker.kind;
    if own == Kind::Invariant {
        let conditions = Conditions::parse(marker.arguments.clone())?;
        if conditions.list.is_empty() {
            return Err(syn::Error::new(
                marker.span,
                "expected a condition, as in `#[invariant(self.len <= self.capacity)]`",
            ));
        }
        block.attrs.extend(docs::section("Invariant", &docs::conditions("", &conditions)));
    } else if let Some(blank) = Frame::parse(marker.arguments.clone())?.infer {
        return Err(syn::Error::new(
            blank,
            "only the `#[frame]` of a function can be inferred: put `#[frame(_)]` on each method",
        ));
    }
    let may_finish = block.attrs.iter().all(|attr| is_inert(attr) || docs::is_section(attr));
    for member in &mut block.members {
        if let Member::Function(function) = member {
            marker.kind = match function.vis {
                _ if is_frame => Kind::Defaults,
                _ if own == Kind::PanicSafe => Kind::BlockPanicSafe,
                _ if own == Kind::CancelSafe => Kind::BlockCancelSafe,
                Visibility::Inherited if !is_of_trait => Kind::Helper,
                _ => Kind::BlockInvariant,
            };
            if let Some(help) = helpers::of(function).filter(|_| is_frame && !is_of_trait) {
                declared.extend(helpers::declare(header, function, help));
                if help == Help::TakesNotes {
                    Marker::new(Kind::Noting, TokenStream::new()).attach(function, marker.named_crate().as_ref());
                }
            }
            // What `#[contract]` adds to an impl is part of the method that calls it.
            if !function.sig.ident.to_string().starts_with("__") {
                if is_of_trait {
                    Marker::new(Kind::Public, TokenStream::new()).attach(function, marker.named_crate().as_ref());
                }
                *member = Member::Other(add(&marker, (**function).clone(), may_finish));
            }
        }
    }
    let krate = marker.named_crate().and_then(|krate| syn::parse2(krate).ok());
    let declared = (!declared.is_empty())
        .then(|| import(krate.as_ref()))
        .map(|import| code!(const _: () = { #import #declared };));
    Ok(quote!(#block #declared))
}

/// Builds the one wrapper of a function from all its clauses.
fn wrap(markers: &[Marker], function: Function) -> TokenStream {
    if let Some((condition, [holding, failing])) = configurations(&function) {
        let (holding, failing) = (wrap(markers, holding), wrap(markers, failing));
        return quote!(#[cfg(#condition)] #holding #[cfg(not(#condition))] #failing);
    }
    expand::function(Plan::new(markers, function))
}

/// If a parameter has a `cfg`, this gives its predicate, and the function with and without that parameter.
fn configurations(function: &Function) -> Option<(TokenStream, [Function; 2])> {
    let is_cfg = |attr: &syn::Attribute| attr.path().is_ident("cfg");
    let inputs = &function.sig.inputs;
    let index =
        inputs.iter().position(|input| matches!(input, FnArg::Typed(typed) if typed.attrs.iter().any(is_cfg)))?;
    let (mut holding, mut failing) = (function.clone(), function.clone());
    let FnArg::Typed(typed) = &mut holding.sig.inputs[index] else { return None };
    let attr = typed.attrs.remove(typed.attrs.iter().position(is_cfg)?);
    failing.sig.inputs =
        inputs.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, input)| input.clone()).collect();
    Some((attr.meta.require_list().ok()?.tokens.clone(), [holding, failing]))
}

pub fn assert_frame(input: TokenStream) -> TokenStream {
    expand::inline::assert_frame(AssertFrame::new(input))
}

pub fn snapshot(input: TokenStream) -> TokenStream {
    expand::inline::snapshot(Pattern::new(input))
}
