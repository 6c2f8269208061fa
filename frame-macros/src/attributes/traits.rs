//! `#[contract]`: holds the impls of a trait to the clauses on its methods.
//!
//! An impl cannot see the trait's attributes, so it calls through two hidden methods of the trait:
//!
//! ```text
//! trait: #[clauses] fn __checked_push(&mut self, item: T) { Self::__body_push(self, item) }
//! impl:  fn push(&mut self, item: T) { Self::__checked_push(self, item) }
//!        fn __body_push(&mut self, item: T) { body }
//! ```

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, FnArg, GenericParam, Pat, Signature};

use crate::model::traits::model_of_trait;
use crate::syntax::configure;
use crate::syntax::function::{Block, Function, Member};
use crate::syntax::marker::{Kind, Marker, is_inert, is_marker};
use crate::syntax::options::Options;
use crate::tokens::{Errors, at, code, crate_path, has_word, local};

pub fn expand(arguments: &TokenStream, item: &TokenStream) -> TokenStream {
    let (mut errors, mut options) = (Errors::default(), Options::default());
    let parser = |input: ParseStream<'_>| if input.is_empty() { Ok(()) } else { options.parse_one(input, &["crate"]) };
    errors.take(syn::parse::Parser::parse2(parser, arguments.clone()));
    if has_word(item, "async_trait")
        && !Block::parse(item.clone()).is_some_and(|block| {
            has_word(block.attrs.iter().map(ToTokens::to_token_stream).collect::<TokenStream>(), "async_trait")
        })
    {
        errors.at(Span::call_site(), "put `#[contract]` above `#[async_trait]`");
    }
    let krate = crate_path(options.krate.as_ref());
    match Block::parse(item.clone())
        .filter(|_| errors.is_empty())
        .map(|block| (block.as_trait(), block.as_impl().and_then(|header| header.trait_), block))
    {
        Some((Some(header), _, mut block)) => {
            if let Some(configured) = configure::split(&mut block, &["model"], &code!(#[#krate::contract(#arguments)]))
            {
                return configured;
            }
            let model = model_of_trait(&header, &mut block, options.krate, &mut errors);
            on_trait(&header, &mut block, model.as_ref().map(|(ty, _)| ty), &krate);
            let items = model.map(|(_, items)| items);
            return quote!(#errors #block #items);
        }
        Some((_, Some((path, _)), mut block)) => {
            on_impl(&path.to_token_stream(), &mut block, &krate);
            return block.into_token_stream();
        }
        _ if errors.is_empty() => {
            errors.at(Span::call_site(), "`#[contract]` goes on a trait, and on each impl of it that is to be checked");
        }
        _ => {}
    }
    quote!(#errors #item)
}

/// The hidden method that has this part in the making of another.
fn hidden(role: &str, sig: &Signature) -> Ident {
    format_ident!("__{role}_{}", sig.ident.unraw(), span = at(sig.ident.span()))
}

fn is_configuration(attr: &Attribute) -> bool {
    ["cfg", "track_caller", "allow"].iter().any(|name| attr.path().is_ident(name))
}

/// A method named `name` that passes its arguments on to `callee`.
fn forwarding(function: &Function, name: Ident, path: &TokenStream, callee: &Ident) -> Function {
    let (mut function, mut arguments) = (function.clone(), Vec::new());
    for (index, input) in function.sig.inputs.iter_mut().enumerate() {
        arguments.push(match input {
            FnArg::Receiver(receiver) => {
                receiver.mutability = None;
                receiver.self_token.to_token_stream()
            }
            FnArg::Typed(typed) => {
                let name = if let Pat::Ident(binding) = &*typed.pat {
                    binding.ident.clone()
                } else {
                    local(&format!("argument{index}"))
                };
                *typed.pat = syn::parse_quote!(#name);
                let configuration = typed.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
                code!(#(#configuration)* #name)
            }
        });
    }
    let generics = function.sig.generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. }) | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            Some(ident)
        }
        GenericParam::Lifetime(_) => None,
    });
    let awaited = function.sig.asyncness.map(|_| code!(.await));
    let mut call = code!(<Self as #path>::#callee::<#(#generics),*>(#(#arguments),*) #awaited);
    if matches!(function.sig.safety, syn::Safety::Unsafe(_)) {
        call = code!(unsafe { #call });
    }
    if arguments.iter().any(|argument| argument.to_string().starts_with('_')) {
        call = code!(#![allow(clippy::used_underscore_binding)] #call);
    }
    (function.sig.ident, function.body) = (name, Some(Group::new(Delimiter::Brace, call)));
    function
}

/// The method that says whether an impl is held to the contract. A static one needs a sized type.
fn flag(has_receiver: bool, value: bool) -> TokenStream {
    let signature = if has_receiver {
        code!(__is_under_contract(&self) -> bool)
    } else {
        code!(__type_is_under_contract() -> bool where Self: ::core::marker::Sized)
    };
    code!(#[doc(hidden)] #[inline] fn #signature { #value })
}

fn on_trait(header: &syn::ItemTrait, block: &mut Block, model: Option<&TokenStream>, krate: &TokenStream) {
    let (name, (_, arguments, _)) = (&header.ident, header.generics.split_for_impl());
    let (path, mut added) = (code!(#name #arguments), code!());
    for function in block.functions() {
        let (sig, has_clauses) = (function.sig.clone(), function.attrs.iter().any(|attr| !is_inert(attr)));
        let mut checked = forwarding(function, hidden("checked", &sig), &path, &hidden("body", &sig));
        let mut body = forwarding(function, hidden("body", &sig), &path, &sig.ident);
        checked.attrs.retain(|attr| !is_inert(attr) || is_configuration(attr));
        body.attrs.retain(is_configuration);
        body.take_secrets();
        if !has_clauses {
            checked.take_secrets();
            function.take_secrets();
        }
        if has_clauses {
            let gate = match sig.receiver() {
                _ if function.body.is_none() => Marker::new(Kind::Declared, code!()),
                Some(syn::Receiver { self_token, .. }) => {
                    Marker::new(Kind::Gated, code!(<Self as #path>::__is_under_contract(&#self_token)))
                }
                None if has_word(&sig.generics.where_clause, "Sized") || has_word(&header.supertraits, "Sized") => {
                    Marker::new(Kind::Gated, code!(<Self as #path>::__type_is_under_contract()))
                }
                None => Marker::new(Kind::Gated, code!(true)),
            };
            let marks = [(&mut checked, Marker::new(Kind::Named, sig.ident.unraw())), (&mut *function, gate)];
            for (function, marker) in marks {
                marker.attach(function, Some(krate));
                Marker::new(Kind::Implements, code!(<Self as #path>::__implementor)).attach(function, None);
                if let Some(model) = &model {
                    Marker::new(Kind::Modelled, model).attach(function, None);
                }
            }
        }
        added.extend(code!(#[doc(hidden)] #[inline] #checked #[doc(hidden)] #[allow(deprecated)] #body));
    }
    // A report on an impl's conditions must know the secrets of the trait's model, and one on the trait's those of the impl.
    added.extend([
        type_info(&code!(__model_of_trait), model, krate),
        type_info(&code!(__implementor), Some(&code!(Self)), krate),
    ]);
    block.members.push(Member::Other([added, flag(true, false), flag(false, false)].into_iter().collect()));
}

/// A hidden method whose result makes the `TypeInfo` of a type, if there is one.
fn type_info(name: &TokenStream, ty: Option<&TokenStream>, krate: &TokenStream) -> TokenStream {
    let info = ty
        .map_or_else(|| code!(__frame::TypeInfo::NOTHING), |ty| code!(__frame::type_info!(__frame::Typed::<#ty>::NEW)));
    code! {
        #[doc(hidden)]
        fn #name(&self) -> fn() -> #krate::__private::TypeInfo {
            use #krate::__private::{self as __frame, probing::*};
            || #info
        }
    }
}

fn on_impl(path: &TokenStream, block: &mut Block, krate: &TokenStream) {
    let mut added = type_info(&code!(__implementor), Some(&code!(Self)), krate);
    for function in block.functions() {
        let (mut body, sig) = (function.clone(), function.sig.clone());
        *function = forwarding(function, sig.ident.clone(), path, &hidden("checked", &sig));
        // The impl's own clauses stay with its body, which they may read.
        function.attrs.retain(|attr| is_inert(attr) && !attr.path().is_ident("expect") || is_configuration(attr));
        body.attrs.retain(|attr| !attr.path().is_ident("doc"));
        body.sig.ident = hidden("body", &sig);
        function.take_secrets();
        if body.attrs.iter().any(|attr| !is_inert(attr) || is_marker(attr)) {
            Marker::new(Kind::Named, sig.ident.unraw()).attach(&mut body, None);
            Marker::new(Kind::Implements, code!(<Self as #path>::__model_of_trait)).attach(&mut body, None);
        } else {
            body.take_secrets();
        }
        added.extend(code!(#[doc(hidden)] #body));
    }
    let is_sized = !has_word(&block.header, "dyn")
        && !has_word(&block.header, "str")
        && !has_word(&block.header, "Sized")
        && !block.header.to_string().ends_with(']');
    block.members.push(Member::Other(
        [added, flag(true, true)].into_iter().chain(is_sized.then(|| flag(false, true))).collect(),
    ));
}
