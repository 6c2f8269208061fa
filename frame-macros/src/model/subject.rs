//! A type whose model is to be written, and what its parts are seen through.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Generics, Ident, Type};

use super::options::TypeOptions;
use super::parts::{Part, Record, Source};
use super::types;
use crate::tokens::{Errors, bare, code, has_word, head, is_named};

/// A type whose model is to be written.
pub struct Subject {
    pub name: Ident,
    pub this: TokenStream,
    /// What `Self` stands for in the parts' types, and the object that getters are called on.
    pub owner: (TokenStream, TokenStream),
    pub generics: Generics,
    pub options: TypeOptions,
    pub records: Vec<Record>,
    pub is_enum: bool,
    /// Whether its fields have offsets, and can be borrowed.
    pub is_ordinary: bool,
    /// Whether a field may be written to behind the borrow checker's back.
    pub is_raw: bool,
    /// The types of the fields outside the model that the compiler is asked about, in case they hide a raw pointer.
    pub unseen: Vec<Type>,
}

/// The receiver of every generated method.
pub fn receiver() -> Ident {
    Ident::new("self", Span::mixed_site())
}

impl Subject {
    /// Adds the bounds that the parts need, and the adapters that `unbounded` does.
    pub(super) fn bound(&mut self, errors: &mut Errors) {
        let all: Vec<_> = self.generics.type_params().map(|param| param.ident.clone()).collect();
        let unbounded = &self.options.unbounded;
        for unknown in unbounded.iter().filter(|param| !all.contains(param)) {
            errors.add(
                unknown,
                format!("`{unknown}` is not a type parameter here: `unbounded` names those that get no `Model` bound"),
            );
        }
        let params: Vec<_> = all.iter().filter(|param| !unbounded.contains(param)).collect();
        let is_generic = |ty: &Type| all.iter().any(|param| has_word(ty, &param.to_string()));
        let mut bounds = Vec::new();
        for part in self.records.iter_mut().flat_map(|record| &mut record.parts) {
            let ty = part.ty.as_ref().unwrap_or(&part.declared);
            let gathers = part
                .adapter
                .as_ref()
                .is_some_and(|adapter| is_named(adapter, &["AsSeq", "AsSet", "AsMap", "AsOrderedMap"]));
            match (&part.adapter, &part.source) {
                (Some(adapter), Source::Field(_))
                    if is_generic(ty) && !has_word(ty, &self.name.to_string()) && part.rows.is_none() =>
                {
                    let adapter = types::adapter(adapter);
                    bounds.push(syn::parse_quote!(#adapter: __frame::Adapter<#ty>));
                }
                (Some(adapter), _)
                    if (!gathers || head(adapter).is_some_and(|head| !head.arguments.is_none()))
                        && !has_word(adapter, "_") => {}
                _ => types::bounds(ty, &params, &mut bounds),
            }
            if part.adapter.is_none() && part.ty.is_some() && types::iterator_item(ty).is_none() {
                part.adapter = types::unbounded_adapter(ty, &self.options);
            }
        }
        if let Some(adapter) = self.options.adapter.as_ref().filter(|_| !all.is_empty()) {
            let (adapter, this) = (types::adapter(adapter), &self.this);
            bounds.push(syn::parse_quote!(#adapter: __frame::Adapter<#this>));
        }
        self.generics.make_where_clause().predicates.extend(bounds);
    }

    /// A field's type or adapter, and the trait through which it is a model.
    pub(super) fn through(part: &Part, ty: &Type) -> (TokenStream, TokenStream) {
        let adapter = part.adapter.as_ref().map(types::adapter);
        match (adapter, &part.rows) {
            (None, None) => (ty.to_token_stream(), code!(ty.span() => __frame::Model)),
            (Some(adapter), None) => (adapter, code!(ty.span() => __frame::Adapter<#ty>)),
            (adapter, Some(_)) => {
                let adapter = adapter.unwrap_or_else(|| code!(__frame::Own));
                (code!(ty.span() => __frame::Rows<#adapter>), code!(ty.span() => __frame::Adapter<#ty>))
            }
        }
    }

    /// The type that an adapter is applied to: what a getter's reference points to, as a rule.
    pub(super) fn adapted_type<'a>(part: &Part, ty: &'a Type) -> &'a Type {
        let keeps_reference =
            |adapter: &Type| is_named(adapter, &["Identity"]) || matches!(adapter, Type::Reference(_));
        match bare(ty) {
            Type::Reference(reference) if part.adapter.as_ref().is_some_and(|adapter| !keeps_reference(adapter)) => {
                &reference.elem
            }
            _ => ty,
        }
    }

    pub(super) fn shape_of(&self, part: &Part) -> Option<(TokenStream, TokenStream)> {
        let ty = part.ty.as_ref()?;
        if matches!(part.source, Source::Field(_)) {
            return Some(Self::through(part, ty));
        }
        if let Some(item) = types::iterator_item(ty).filter(|item| !has_word(item, "impl")) {
            let item = types::unborrowed(&self.with_unbounded(item, false));
            return Some((Self::gatherer(part), code!(ty.span() => __frame::Gather<#item>)));
        }
        let ty = if part.adapter.is_some() || part.rows.is_some() {
            types::with_static(Self::adapted_type(part, ty))
        } else {
            types::unborrowed(ty)
        };
        (!has_word(&ty, "impl")).then(|| Self::through(part, &ty))
    }

    pub(super) fn gatherer(part: &Part) -> TokenStream {
        let Some(mut adapter) = part.adapter.clone() else { return code!(__frame::AsSeq) };
        let is_reference = |ty: &Type| matches!(bare(ty), Type::Reference(_));
        match part.ty.as_ref().and_then(types::iterator_item).map(bare) {
            Some(Type::Tuple(pair)) if pair.elems.len() == 2 && !is_named(&adapter, &["AsSeq", "AsSet"]) => {
                types::lend_elements(&mut adapter, [0, 1].map(|half| is_reference(&pair.elems[half])));
            }
            item => types::lend_elements(&mut adapter, [item.is_some_and(is_reference); 2]),
        }
        types::adapter(&adapter)
    }

    /// An iterator's item, with each half that holds an unbounded parameter seen through its
    /// adapter: as a type, or as the closure that converts one.
    pub(super) fn with_unbounded(&self, item: &Type, as_closure: bool) -> Type {
        let halves: Vec<_> = match bare(item) {
            Type::Tuple(tuple) if tuple.elems.len() == 2 => tuple.elems.iter().collect(),
            _ => vec![item],
        };
        let names: Vec<_> = (0..halves.len()).map(|index| crate::tokens::local(&format!("half{index}"))).collect();
        let seen = halves.iter().zip(&names).map(|(half, name)| {
            let (adapter, target) = match bare(half) {
                Type::Reference(reference) => {
                    (types::unbounded_adapter(&reference.elem, &self.options), &*reference.elem)
                }
                _ => (types::unbounded_adapter(half, &self.options), *half),
            };
            let lent = if std::ptr::eq(target, *half) { code!(#adapter) } else { code!(&'static #adapter) };
            match (adapter.is_some(), as_closure) {
                (false, false) => types::unborrowed(half).into_token_stream(),
                (false, true) => code!(#name),
                (true, false) => code!(__frame::Via<#adapter, #target>),
                (true, true) => code!(__frame::Via::<#lent, _>::new(#name)),
            }
        });
        let seen: Vec<_> = seen.collect();
        Type::Verbatim(match (as_closure, &seen[..]) {
            (true, [only]) => code!(|#(#names)*| #only),
            (true, _) => code!(|(#(#names),*)| (#(#seen),*)),
            (false, [only]) => only.clone(),
            (false, _) => code!((#(#seen),*)),
        })
    }

    /// The proof that the type is its own bytes, if it may be.
    pub(super) fn dense(&self) -> Option<TokenStream> {
        // A value that is copied as a block would not be asked about its invariant.
        if self.options.has_invariant {
            return None;
        }
        if self.is_enum {
            let is_fieldless = !self.records.is_empty() && self.records.iter().all(|variant| variant.fields.is_empty());
            return is_fieldless.then(|| code!(fieldless()));
        }
        let record = &self.records[0];
        let field = |part: &Part| {
            let is_bytes = part.is_own() && part.is_in_every_view();
            let (ty, offset) = (part.ty.as_ref().filter(|ty| is_bytes && types::may_be_dense(ty))?, offset(part));
            let dense = types::member(&Self::through(part, ty), "DENSE");
            Some(code!((#offset, __frame::width(#dense))))
        };
        let fields: Vec<_> = record.parts.iter().map(field).collect::<Option<_>>()?;
        let is_whole = record.parts.iter().map(|part| &part.origin).eq(&record.fields);
        (self.is_ordinary && is_whole).then(|| code!(record(&[#(#fields),*])))
    }
}

pub(super) fn offset(part: &Part) -> TokenStream {
    let field = part.origin.parse::<usize>().map_or_else(
        |_| Ident::new_raw(&part.origin, Span::mixed_site()).into_token_stream(),
        |index| syn::Index::from(index).into_token_stream(),
    );
    code!(__frame::offset_of!(Self, #field))
}
