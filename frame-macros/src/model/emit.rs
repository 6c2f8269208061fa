//! Writes the impl of `Model`, with its schema and its facts.

use proc_macro2::{Span, TokenStream};
use syn::Ident;
use syn::spanned::Spanned;

use super::parts::{Part, Record, Source, spelt};
use super::shape::Shapes;
use super::subject::{Subject, offset};
use super::types;
use crate::tokens::{Errors, code, import};

impl Subject {
    pub fn expand(mut self, errors: &mut Errors) -> TokenStream {
        self.records.iter().for_each(|record| record.check_groups(errors));
        self.bound(errors);
        for param in self.generics.lifetimes_mut() {
            param.lifetime.set_span(crate::tokens::at(param.lifetime.span()));
        }
        let (import, this) = (import(self.options.krate.as_ref()), &self.this);
        let (params, _, bounds) = self.generics.split_for_impl();
        let (members, items) = self.options.adapter.as_ref().map_or_else(
            || self.members(),
            |adapter| {
                let adapter = types::adapter(adapter);
                (code!(adapter.span() => __frame::model_as!(#adapter);), TokenStream::new())
            },
        );
        code! {
            const _: () = {
                #import
                #items
                #[automatically_derived]
                impl #params __frame::Model for #this #bounds { #members }
            };
        }
    }

    fn members(&self) -> (TokenStream, TokenStream) {
        let shapes = Shapes {
            generics: &self.generics,
            this: &self.this,
            this_in_parts: &self.owner.0,
            shape_of: &|part| self.shape_of(part),
        };
        let (shape, items) = shapes.of(&self.name, &self.records, self.is_enum);
        let (dense, facts, (walk, within)) = (self.dense(), self.facts(), self.walk());
        let records = self.records.iter().map(|record| self.record(record, dense.is_some() && !self.is_enum));
        let schema = if self.is_enum {
            let names = self.records.iter().filter_map(|record| record.pattern.as_ref());
            let tags = if dense.is_some() {
                code!(if Self::DENSE.is_some() { __frame::Some(const { &[#(__frame::tag(Self::DENSE, #names)),*] }) } else { __frame::None })
            } else {
                code!(__frame::None)
            };
            code!(__frame::Schema::Enum { variants: &[#(#records),*], tags: #tags })
        } else {
            code!(__frame::Schema::Record(#(#records)*))
        };
        let dense = dense.map(
            |proof| code!(const DENSE: __frame::Option<__frame::Dense<Self>> = unsafe { __frame::Dense::#proof };),
        );
        let pocket = self.pocket();
        let members = code! {
            type Shape = #shape;
            const SCHEMA: &'static __frame::Schema = &#schema;
            #dense
            #facts
            __frame::describe!();
            #pocket

            #[inline]
            fn walk(&self, walk: &mut __frame::Walk, scope: __frame::Scope) {
                #walk
            }

            #[inline]
            fn walk_within(&self, walk: &mut __frame::Walk, scope: __frame::Scope) {
                #within
            }
        };
        (members, items)
    }

    fn allowed_facts(&self) -> TokenStream {
        if self.is_raw { code!(__frame::CELL_FREE) } else { code!(__frame::ALL_FACTS) }
    }

    fn facts(&self) -> Option<TokenStream> {
        let inner = |part: &Part| {
            let ty =
                part.ty.as_ref().filter(|_| matches!(part.source, Source::Field(_)) && !part.has_varying_rows())?;
            Some(Self::through(
                part,
                &if part.adapter.is_none() { types::without_recursion(ty, &self.this) } else { ty.clone() },
            ))
        };
        let inner: Vec<_> = self.records.iter().flat_map(|record| &record.parts).map(inner).collect::<Option<_>>()?;
        let rung = |rungs: &[&str]| {
            let (own, allowed, inner) = (
                Ident::new(rungs[0], Span::mixed_site()),
                self.allowed_facts(),
                inner.iter().map(|through| types::member(through, rungs[1])),
            );
            code!(const #own: __frame::u8 = #allowed #(& #inner)*;)
        };
        Some(
            ["FACTS", "FACTS_1", "FACTS_2", "FACTS_3", "FACTS_4", "FACTS_5", "FACTS_6", "FACTS_END"]
                .windows(2)
                .map(rung)
                .collect(),
        )
    }

    fn record(&self, record: &Record, is_dense: bool) -> TokenStream {
        let names = |names: &[String]| code!(&[#(__frame::name(#names)),*]);
        let parts = record.parts.iter().map(|part| {
            let name = &part.name;
            let new = match (&part.source, &part.ty) {
                (Source::Field(_), Some(ty)) => {
                    let (unnamed, allowed) = (
                        types::member(&Self::through(part, ty), "PART"),
                        if part.has_varying_rows() { code!(0) } else { self.allowed_facts() },
                    );
                    code!(#unnamed.named(#name, #allowed))
                }
                _ if self.shape_of(part).is_none() => code!(__frame::OPAQUE_PART.named(#name, 0)),
                _ => code!(__frame::COMPUTED_PART.named(#name, 0)),
            };
            let (origin, offset, groups, overridden_in) =
                (&part.origin, offset(part), names(&part.groups), names(&part.overridden_in));
            let given = [
                (part.origin != part.name).then(|| code!(field: __frame::name(#origin))),
                is_dense.then(|| code!(offset: #offset)),
                (!part.groups.is_empty()).then(|| code!(groups: #groups)),
                part.secret.then(|| code!(secret: true)),
                part.view.as_ref().map(|view| code!(view: __frame::Some(__frame::name(#view)))),
                (!part.overridden_in.is_empty()).then(|| code!(overridden_in: #overridden_in)),
            ];
            let given: Vec<_> = given.into_iter().flatten().collect();
            if given.is_empty() { new } else { code!(__frame::Part { #(#given,)* ..#new }) }
        });
        let has_fields = !self.is_enum && record.parts.iter().any(|part| matches!(part.source, Source::Field(_)));
        let (name, fields, unmarked) =
            (spelt(&record.name), names(if has_fields { &record.fields } else { &[] }), &record.unmarked);
        let packed = if is_dense { code!(__frame::width(Self::DENSE)) } else { code!(__frame::None) };
        code! {
            __frame::Record {
                name: __frame::name(#name),
                type_name: __frame::type_name::<Self>,
                parts: &[#(#parts),*],
                fields: #fields,
                unmarked: &[#(#unmarked),*],
                packed: #packed,
            }
        }
    }
}
