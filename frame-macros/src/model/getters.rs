//! Models from getters: `#[model]` on an impl block.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Generics, Ident, Lifetime, ReceiverKind, ReturnType};

use super::options::{PartOptions, TypeOptions, is_model};
use super::parts::{Candidate, Record, Source, has_marks, spelt};
use super::subject::{Subject, receiver};
use crate::syntax::configure;
use crate::syntax::function::{Block, Function};
use crate::tokens::{Errors, code, crate_path, has_word, head};

pub fn expand(arguments: &TokenStream, item: &TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let parsed = Block::parse(item.clone()).and_then(|block| Some((block.as_impl()?, block)));
    let Some((mut header, mut block)) = parsed.filter(|(header, _)| header.trait_.is_none()) else {
        let message = if has_word(item, "struct") || has_word(item, "enum") {
            "on a type, `#[model(..)]` goes below `#[derive(Model)]`"
        } else {
            "`#[model]` goes on an inherent impl block of getters, or on a field under `#[derive(Model)]`"
        };
        errors.at(Span::call_site(), message);
        return code!(#errors #item);
    };
    let mut options = TypeOptions::default();
    options.add(arguments.clone(), &mut errors);
    let krate = crate_path(options.krate.as_ref());
    if let Some(configured) = configure::split(&mut block, &["model"], &code!(#[#krate::model(#arguments)])) {
        return configured;
    }
    let name = head(&header.self_ty).map_or_else(|| Ident::new("Model", Span::call_site()), |head| head.ident.clone());
    let bodies: Vec<_> = block
        .functions()
        .filter_map(|function| Some((function.sig.ident.clone(), function.body.as_ref()?.stream())))
        .collect();
    let getter = |function: &mut Function| {
        let candidate = candidate(function, |name| code!(name.span() => Self::#name(self)), &mut errors)?;
        Some(Candidate { gates: super::gates::of(&function.body.as_ref()?.stream(), &bodies), ..candidate })
    };
    let candidates: Vec<_> = block.functions().filter_map(getter).collect();
    if options.adapter.is_some() && !candidates.is_empty() {
        errors.add(
            &options.adapter,
            "`as` on the block models the whole type, so no getter would be used: move it to a getter",
        );
    }
    NameElided(&mut header.generics).visit_type_mut(&mut header.self_ty);
    let (marked, this) = (has_marks(&candidates), header.self_ty.to_token_stream());
    let records = vec![Record::new(name.clone(), candidates, marked, &mut errors)];
    let owner = (this.clone(), receiver().into_token_stream());
    let subject = Subject {
        name,
        this,
        owner,
        generics: header.generics,
        options,
        records,
        is_enum: false,
        is_ordinary: false,
        is_raw: false,
        unseen: Vec::new(),
    };
    let model = subject.expand(&mut errors);
    code!(#errors #block #model)
}

/// Makes each `'_` of a type a parameter, since the shape that is declared for the type must name its lifetimes.
struct NameElided<'a>(&'a mut Generics);

impl VisitMut for NameElided<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = Lifetime::new(&format!("'__elided{}", self.0.params.len()), Span::mixed_site());
            self.0.params.insert(0, syn::parse_quote!(#lifetime));
        }
    }
}

/// Takes the `#[model]` attributes off a method, and gives the getter that it is, unless skipped.
pub fn candidate(
    function: &mut Function,
    call: impl FnOnce(&Ident) -> TokenStream,
    errors: &mut Errors,
) -> Option<Candidate> {
    let options = PartOptions::all(&function.attrs, errors);
    function.attrs.retain(|attr| !is_model(attr));
    if !options.is_empty() && options.iter().all(|options| options.skip) {
        return None;
    }
    let sig = &function.sig;
    let borrows = sig.receiver().is_some_and(|receiver| matches!(receiver.kind, ReceiverKind::Reference(_, _, None)));
    let is_simple = sig.inputs.len() == 1
        && sig.asyncness.is_none()
        && sig.generics.params.len() == sig.generics.lifetimes().count();
    let (ReturnType::Type(_, ty), true) = (&sig.output, borrows && is_simple) else {
        errors.add(&sig.ident, "a getter is `fn name(&self) -> Value`; mark a helper `#[model(skip)]`");
        return None;
    };
    let ty = sig.generics.lifetimes().fold(ty.to_token_stream(), |ty, own| {
        crate::tokens::substitute(ty, &own.lifetime.ident.to_string(), &code!(_))
    });
    let ty = errors.take(syn::parse2(ty))?;
    Some(Candidate {
        name: spelt(&sig.ident),
        span: sig.ident.span(),
        ty,
        source: Source::Getter(call(&sig.ident)),
        options,
        gates: Vec::new(),
    })
}
