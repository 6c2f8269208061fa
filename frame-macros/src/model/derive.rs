//! Models from fields.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, Member};

use super::options::{PartOptions, TypeOptions, arguments, is_invariant, is_model};
use super::parts::{Candidate, Record, Source, has_marks, spelt};
use super::subject::{Subject, receiver};
use super::types::{is_raw, may_hide_pointer};
use crate::tokens::{Errors, any, code, has_word, is_punct, local};

pub fn expand(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let model = errors
        .take(syn::parse2(input))
        .and_then(|input| subject(&input, &mut errors))
        .map(|subject| subject.expand(&mut errors));
    code!(#errors #model)
}

fn subject(input: &DeriveInput, errors: &mut Errors) -> Option<Subject> {
    let mut options = TypeOptions::default();
    for (_, tokens) in arguments(&input.attrs, errors) {
        options.add(tokens, errors);
    }
    options.has_invariant |= input.attrs.iter().any(is_invariant);
    let is_packed = input.attrs.iter().any(|attr| attr.path().is_ident("repr") && has_word(attr, "packed"));
    let bodies: Vec<_> = match &input.data {
        Data::Struct(data) => vec![(&input.ident, &data.fields)],
        Data::Enum(data) => {
            for attr in data.variants.iter().flat_map(|variant| &variant.attrs).filter(|attr| is_model(attr)) {
                errors.add(attr, "`#[model]` does not go on a variant: put it on the variant's fields");
            }
            data.variants.iter().map(|variant| (&variant.ident, &variant.fields)).collect()
        }
        Data::Union(data) => {
            errors.add(
                data.union_token,
                "a union cannot derive `Model`: put `#[model]` on an impl block of getters instead",
            );
            return None;
        }
    };
    let is_enum = matches!(input.data, Data::Enum(_));
    let mut fields = bodies.iter().flat_map(|(_, fields)| fields.iter());
    if options.adapter.is_some() {
        for attr in fields.clone().flat_map(|field| &field.attrs).filter(|attr| is_model(attr)) {
            errors.add(attr, "the whole type is modelled through an adapter, so its fields are not parts: remove this");
        }
    }
    let is_raw = fields.any(|field| is_raw(&field.ty));
    let candidates: Vec<_> = bodies.iter().map(|(_, fields)| candidates(fields, is_enum, is_packed, errors)).collect();
    let records =
        bodies.iter().zip(candidates).filter(|_| options.adapter.is_none()).map(|(&(name, fields), candidates)| {
            let marked = has_marks(&candidates);
            let mut record = Record::new(name.clone(), candidates, marked, errors);
            let (members, bindings) = (fields.members(), (0..fields.len()).map(binding));
            record.pattern = is_enum.then(|| code!(Self::#name { #(#members: #bindings),* }));
            record
        });
    let records: Vec<Record> = records.collect();
    let params: Vec<_> = input.generics.type_params().map(|param| &param.ident).collect();
    let unseen =
        records.iter().flat_map(|record| &record.unseen).filter(|ty| may_hide_pointer(ty, &params)).cloned().collect();
    let (name, (_, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    let this = code!(#name #arguments);
    let may_be_unsized = [input.generics.to_token_stream(), bounds.to_token_stream()]
        .into_iter()
        .any(|tokens| any(tokens, |around| is_punct(Some(around.token()), '?')));
    let owner = (this.clone(), receiver().into_token_stream());
    Some(Subject {
        name: name.clone(),
        this,
        owner,
        generics: input.generics.clone(),
        options,
        records,
        is_enum,
        is_ordinary: !is_packed && !may_be_unsized,
        is_raw,
        unseen,
    })
}

fn binding(index: usize) -> syn::Ident {
    local(&format!("_field{index}"))
}

fn candidates(fields: &Fields, is_enum: bool, is_packed: bool, errors: &mut Errors) -> Vec<Candidate> {
    let candidate = |(index, (field, member)): (usize, (&syn::Field, Member))| {
        let (name, span) = match &member {
            Member::Named(name) => (spelt(name), name.span()),
            Member::Unnamed(_) => (index.to_string(), field.ty.span()),
        };
        let reference = match (is_enum, is_packed) {
            (true, _) => binding(index).into_token_stream(),
            (false, true) => code!(span => &{ self.#member }),
            (false, false) => code!(span => &self.#member),
        };
        Candidate {
            name,
            span,
            ty: field.ty.clone(),
            source: Source::Field(reference),
            gates: Vec::new(),
            options: PartOptions::all(&field.attrs, errors),
        }
    };
    fields.iter().zip(fields.members()).enumerate().map(candidate).collect()
}
