//! Writes the impl of `Model`, with its schema and its facts.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;

use super::parts::{Part, Record, Source, spelt};
use super::shape::Shapes;
use super::subject::{Subject, offset};
use super::types;
use crate::tokens::{Errors, code, import};

impl Subject {
    pub fn expand(mut self, errors: &mut Errors) -> TokenStream {
        self.records.iter().for_each(|record| record.check_groups(errors));
        let secretive = self.secretive();
        self.bound(errors);
        for param in self.generics.lifetimes_mut() {
            param.lifetime.set_span(crate::tokens::at(param.lifetime.span()));
        }
        let (import, this) = (import(self.options.krate.as_ref()), &self.this);
        let (params, _, bounds) = self.generics.split_for_impl();
        let (members, items) = self.options.adapter.as_ref().map_or_else(
            || self.members(),
            |adapter| {
                // The layer keeps a key of this type from matching both as a model and as what the adapter sees.
                let adapter = types::adapter(adapter);
                let shape = code!(adapter.span() => __frame::Maybe<<#adapter as __frame::Adapter<Self>>::Shape>);
                (code!(adapter.span() => type Shape = #shape; __frame::model_as!(#adapter);), TokenStream::new())
            },
        );
        code! {
            const _: () = {
                #import
                #items
                #secretive
                #[automatically_derived]
                impl #params __frame::Model for #this #bounds { #members }
            };
        }
    }

    /// Marks a generic type that has a secret, under none of the bounds that its model needs.
    fn secretive(&self) -> Option<TokenStream> {
        let has_secret = |record: &Record| record.skips_a_secret || record.parts.iter().any(|part| part.secret);
        let (this, (params, _, bounds)) = (&self.this, self.generics.split_for_impl());
        (self.generics.type_params().next().is_some() && self.records.iter().any(has_secret))
            .then(|| code!(#[automatically_derived] impl #params __frame::Secretive for #this #bounds {}))
    }

    fn members(&self) -> (TokenStream, TokenStream) {
        let shapes = Shapes {
            generics: &self.generics,
            this: &self.this,
            this_in_parts: &self.owner.0,
            shape_of: &|part| self.shape_of(part),
        };
        let (shape, items) = shapes.of(&self.name, &self.records, self.is_enum);
        let (dense, facts, walk, inner) = (self.dense(), self.facts(), self.walk(), self.inner());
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
        let own = self.own_facts().map(|facts| code!(const OWN_FACTS: __frame::u8 = #facts;));
        let ask = self.options.has_invariant.then(|| {
            code!(if __ALL {
                walk.ask(self);
            })
        });
        let law = self.options.has_invariant.then(|| {
            code! {
                fn broken(&self) -> __frame::Option<__frame::Broken> {
                    __frame::Law::broken_law(self)
                }
            }
        });
        let members = code! {
            type Shape = #shape;
            const SCHEMA: &'static __frame::Schema = &#schema;
            #dense
            #own
            #facts
            __frame::describe!();

            #[inline]
            fn walk_parts<'__walk, const __ALL: __frame::bool>(&self, omitted: __frame::u64, walk: &mut __frame::Walk<'__walk>) where Self: '__walk {
                #ask
                #walk
            }
            #law
            #inner
        };
        (members, items)
    }

    /// The facts that the fields outside the model leave it, unless they take none away.
    fn own_facts(&self) -> Option<TokenStream> {
        let unseen = &self.unseen;
        match (self.is_raw, &unseen[..]) {
            (true, _) => Some(code!(__frame::CELL_FREE)),
            (false, []) => None,
            (false, _) => {
                Some(code!((__frame::ALL_FACTS & !__frame::STD_ONLY) #(& <__frame::Type<#unseen>>::ALLOWED_FACTS)*))
            }
        }
    }

    fn facts(&self) -> Option<TokenStream> {
        let inner = |part: &Part| {
            let ty =
                part.ty.as_ref().filter(|_| matches!(part.source, Source::Field(_)) && !part.has_varying_rows())?;
            let (ty, bound) = Self::through(
                part,
                &if part.adapter.is_none() { types::without_recursion(ty, &self.this) } else { ty.clone() },
            );
            Some(code!([#ty as #bound]))
        };
        let inner: Vec<_> = self.records.iter().flat_map(|record| &record.parts).map(inner).collect::<Option<_>>()?;
        let parts = || self.records.iter().flat_map(|record| record.parts.iter().map(move |part| (record, part)));
        let kept = if parts().any(|(record, part)| !part.is_in_every_view() || record.is_shown_twice(part)) {
            Some(code!(!(__frame::FLAT | __frame::EXACT)))
        } else {
            self.records.iter().any(|record| !record.unseen.is_empty()).then(|| code!(!__frame::EXACT))
        };
        let kept = kept.map(|kept| code!([__frame::Keeping<{ #kept }> as __frame::Model]));
        let law =
            self.options.has_invariant.then(|| code!([__frame::Keeping<{ !__frame::LAWLESS }> as __frame::Model]));
        Some(code!(__frame::facts!(derived #(#inner)* #kept #law);))
    }

    /// Whether notes can follow a part.
    fn is_followed(&self, record: &Record, part: &Part) -> bool {
        self.is_ordinary
            && !self.is_enum
            && part.is_own()
            && !record.is_shown_twice(part)
            && !types::is_unsized(&part.declared)
    }

    /// The method through which notes reach the parts.
    fn inner(&self) -> Option<TokenStream> {
        let record = self.records.first()?;
        let arm = |(index, part): (usize, &Part)| {
            let (Source::Field(field), true) = (&part.source, self.is_followed(record, part)) else { return None };
            let (index, live) = (
                proc_macro2::Literal::usize_unsuffixed(index),
                types::member(&Self::through(part, &part.declared), "live"),
            );
            Some(code!(#index => #live(#field),))
        };
        let arms: Vec<_> = record.parts.iter().enumerate().filter_map(arm).collect();
        (!arms.is_empty()).then(|| {
            code! {
                #[inline]
                fn inner(&self, index: __frame::usize) -> __frame::Option<&dyn __frame::Live> {
                    match index { #(#arms)* _ => __frame::None }
                }
            }
        })
    }

    fn part(&self, record: &Record, part: &Part, is_dense: bool) -> TokenStream {
        let (name, origin, offset, groups, others) =
            (&part.name, &part.origin, offset(part), &part.groups, &part.overridden_in);
        let new = if let (Source::Field(_), Some(ty)) = (&part.source, &part.ty) {
            let unnamed = types::member(&Self::through(part, ty), "PART");
            let unfollowed =
                (part.is_own() && !self.is_enum && !self.is_followed(record, part)).then(|| code!(.unfollowed()));
            code!(#unnamed.named(#name) #unfollowed)
        } else {
            let (owner, declared) =
                (&self.owner.0, self.shape_of(part).map(|through| types::member(&through, "SCHEMA")));
            let (is_opaque, declared) =
                (declared.is_none(), declared.map_or_else(|| code!(None), |schema| code!(Some(|| #schema))));
            code!(__frame::Part::new(#name, || __frame::computed!(#owner, __frame::#declared, #is_opaque), 0))
        };
        let is_computed = !matches!(part.source, Source::Field(_)) || part.has_varying_rows();
        let given = [
            if is_computed {
                Some(code!(field: "", facts: 0))
            } else {
                (origin != name).then(|| code!(field: #origin))
            },
            is_dense.then(|| code!(offset: #offset)),
            (!groups.is_empty()).then(|| code!(groups: &[#(#groups),*])),
            part.secret.then(|| code!(secret: true)),
            part.view.as_ref().map(|view| code!(views: __frame::Views::Only(#view))),
            (!others.is_empty()).then(|| code!(views: __frame::Views::Except(&[#(#others),*]))),
        ];
        let given: Vec<_> = given.into_iter().flatten().collect();
        if given.is_empty() { new } else { code!(__frame::Part { #(#given,)* ..#new }) }
    }

    fn record(&self, record: &Record, is_dense: bool) -> TokenStream {
        let (name, unmarked, parts) =
            (spelt(&record.name), &record.unmarked, record.parts.iter().map(|part| self.part(record, part, is_dense)));
        let is_open = record.parts.iter().any(|part| self.is_followed(record, part));
        let skipped: Vec<_> =
            record.fields.iter().filter(|field| record.parts.iter().all(|part| part.origin != **field)).collect();
        let new = code!(__frame::Record::of::<Self>(#name, const { &[#(#parts),*] }));
        let given = [
            self.own_facts().map(|_| code!(facts: Self::OWN_FACTS)),
            (!unmarked.is_empty()).then(|| code!(unmarked: &[#(#unmarked),*])),
            (is_open && !skipped.is_empty()).then(|| code!(skipped: &[#(#skipped),*])),
            is_open.then(|| code!(derefs: <__frame::Type<Self>>::DEREFS)),
            self.options.has_invariant.then(|| code!(has_law: true)),
            record.skips_a_secret.then(|| code!(skips_a_secret: true)),
            is_dense.then(|| code!(packed: __frame::width(Self::DENSE))),
        ];
        let given: Vec<_> = given.into_iter().flatten().collect();
        if given.is_empty() { new } else { code!(__frame::Record { #(#given,)* ..#new }) }
    }
}
