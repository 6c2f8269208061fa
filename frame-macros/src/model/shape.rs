//! Writes the shape of a type: a struct with a field for each part, so that rustc checks paths.
//!
//! ```text
//! struct Bank { accounts: Vec<Account> }
//! pub struct PartsOfBank { pub accounts: At<Seq<PartsOfAccount>> }
//! ```

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Ident};

use super::parts::{Part, Record, spelt};
use super::types::{last_span, member};
use crate::tokens::{at, code, substitute};
use crate::tokens::{part_field, view_id};

/// What a shape is made from.
pub struct Shapes<'a> {
    pub generics: &'a Generics,
    /// The modelled type, and what `Self` stands for in its parts' types.
    pub this: &'a TokenStream,
    pub this_in_parts: &'a TokenStream,
    /// `T as Trait` for the shape of a part, if its type is known.
    pub shape_of: &'a dyn Fn(&Part) -> Option<(TokenStream, TokenStream)>,
}

/// A name in a path, and where it leads.
struct Field {
    name: String,
    span: Span,
    shape: TokenStream,
}

impl Shapes<'_> {
    /// The shape of the type, and the items that define it.
    pub fn of(&self, name: &Ident, records: &[Record], is_enum: bool) -> (TokenStream, TokenStream) {
        let (name, mut items) = (spelt(name), TokenStream::new());
        let shape = match records {
            [record] if !is_enum => self.record(&name, record, true, &mut items),
            variants => {
                let mut variant = |record: &Record| Field {
                    name: spelt(&record.name),
                    span: record.name.span(),
                    shape: if record.parts.is_empty() {
                        code!(__frame::Opaque)
                    } else {
                        self.record(&format!("{name}_{}", spelt(&record.name)), record, false, &mut items)
                    },
                };
                let fields: Vec<_> = variants.iter().map(&mut variant).collect();
                let shape = self.declare(&name, &fields, &mut items);
                for view in variants.iter().flat_map(Record::views).collect::<BTreeSet<_>>() {
                    self.in_view(&shape, view, &shape, &mut items);
                }
                shape
            }
        };
        (shape, items)
    }

    fn record(&self, name: &str, record: &Record, takes_keys: bool, items: &mut TokenStream) -> TokenStream {
        let declare = |view: Option<&str>, items: &mut TokenStream| {
            let parts: Vec<_> = record.parts.iter().filter(|part| part.is_in(view)).collect();
            let shape = self.declare(
                &view.map_or_else(|| name.to_owned(), |view| format!("{name}_in_{view}")),
                &self.fields(&parts),
                items,
            );
            if takes_keys {
                self.keys(&shape, &parts, items);
            }
            shape
        };
        let shape = declare(None, items);
        for view in record.views().collect::<BTreeSet<_>>() {
            let in_view = declare(Some(view), items);
            self.in_view(&shape, view, &in_view, items);
        }
        shape
    }

    fn part(&self, part: &Part) -> Option<(TokenStream, TokenStream)> {
        let (ty, bound) = (self.shape_of)(part)?;
        Some((substitute(ty, "Self", self.this_in_parts), substitute(bound, "Self", self.this_in_parts)))
    }

    fn fields(&self, parts: &[&Part]) -> Vec<Field> {
        let opaque = || code!(__frame::Opaque);
        let shape = |part: &Part| self.part(part).map_or_else(opaque, |through| member(&through, "Shape"));
        let mut fields: Vec<_> =
            parts.iter().map(|part| Field { name: part.name.clone(), span: part.span, shape: shape(part) }).collect();
        for (part, group) in parts.iter().flat_map(|part| part.groups.iter().map(move |group| (part, group))) {
            if fields.iter().all(|field| field.name != *group) {
                fields.push(Field { name: group.clone(), span: part.span, shape: opaque() });
            }
        }
        fields
    }

    fn declare(&self, name: &str, fields: &[Field], items: &mut TokenStream) -> TokenStream {
        let (name, this) = (format_ident!("PartsOf{name}", span = Span::mixed_site()), self.this);
        let (params, arguments, bounds) = self.generics.split_for_impl();
        let bounds = substitute(bounds, "Self", self.this_in_parts);
        let names: Vec<_> = fields.iter().map(|field| part_field(&field.name, at(field.span))).collect();
        let shapes = fields.iter().map(|Field { shape, .. }| {
            let end = quote_spanned!(last_span(shape)=> >);
            quote_spanned!(shape.span()=> __frame::At<#shape #end)
        });
        items.extend(code! {
            pub struct #name #params #bounds {
                #(pub #names: #shapes,)*
                pub __of: __frame::PhantomData<fn() -> *const #this>,
            }

            impl #params __frame::Shape for #name #arguments #bounds {
                type Parts = Self;            }
        });
        code!(#name #arguments)
    }

    fn in_view(&self, shape: &TokenStream, view: &str, in_view: &TokenStream, items: &mut TokenStream) {
        let (params, _, bounds) = self.generics.split_for_impl();
        let (bounds, id) = (substitute(bounds, "Self", self.this_in_parts), view_id(view));
        items.extend(code! {
            impl #params __frame::InView<#id> for #shape #bounds {
                type Shape = #in_view;
            }
        });
    }

    /// Keys on a record are keys on its only part. With several, the error lists them.
    fn keys(&self, shape: &TokenStream, parts: &[&Part], items: &mut TokenStream) {
        let (mut generics, mut names_module) = (self.generics.clone(), None);
        let (condition, members) = match parts {
            [] => return,
            [only] => {
                let Some(only_shape) = self.part(only).map(|through| member(&through, "Shape")) else { return };
                // The part's shape is a parameter, since its type may be private.
                generics.params.push(syn::parse_quote!(__Only: __frame::Collection));
                let members = code!(
                    type Itself = Self;
                    type Key = __Only::Key;
                    type Item = __Only::Item;
                );
                (quote_spanned!(only_shape.span()=> __frame::Of<#only_shape>: __frame::Is<It = __Only>), members)
            }
            several => {
                // The names reach the message as types: `#![no_implicit_prelude]` would reject a `#[diagnostic]` here.
                let names: Vec<_> = several.iter().map(|part| part_field(&part.name, Span::mixed_site())).collect();
                names_module = Some(code!(pub mod part { #(pub struct #names;)* }));
                let unmet = code!(__frame::OnlyPart<(#(part::#names),*)>);
                (
                    code!(for<'__any> &'__any (): #unmet),
                    code!(type Itself = <&'static () as #unmet>::Shape; type Key = __frame::Opaque;
                        type Item = __frame::Opaque;
                    ),
                )
            }
        };
        let (params, _, bounds) = generics.split_for_impl();
        let bounds = substitute(
            bounds.map(|bounds| bounds.predicates.iter().map(|bound| code!(#bound,)).collect::<TokenStream>()),
            "Self",
            self.this_in_parts,
        );
        // The module has a block of its own, where it hides no module of the user's from the parts' types.
        items.extend(code!(const _: () = { #names_module impl #params __frame::Collection for #shape where #bounds #condition { #members } };));
    }
}
