//! Writes the impl of `Model`: the schema, the facts and the walk.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Generics, Ident, Type};

use super::options::TypeOptions;
use super::parts::{Part, Record, Source, spelt};
use super::shape::Shapes;
use super::types;
use crate::tokens::{Errors, bare, code, has_word, import, is_named, rename};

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
}

/// The receiver of every generated method.
pub fn receiver() -> Ident {
    Ident::new("self", Span::mixed_site())
}

fn with_receiver(expr: &Expr) -> TokenStream {
    rename(expr, "self", &receiver())
}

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

    /// Adds the bounds that the parts need, and the adapters that `unbounded` does.
    fn bound(&mut self, errors: &mut Errors) {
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
                (Some(adapter), _) if !gathers && !has_word(adapter, "_") => {}
                _ => types::bounds(ty, &params, &mut bounds),
            }
            if part.adapter.is_none() && part.ty.is_some() && types::iterator_item(ty).is_none() {
                part.adapter = types::unbounded_adapter(ty, unbounded);
            }
        }
        if let Some(adapter) = self.options.adapter.as_ref().filter(|_| !all.is_empty()) {
            let (adapter, this) = (types::adapter(adapter), &self.this);
            bounds.push(syn::parse_quote!(#adapter: __frame::Adapter<#this>));
        }
        self.generics.make_where_clause().predicates.extend(bounds);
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
                code!(if Self::DENSE.is_some() { __frame::Some(&[#(__frame::tag(Self::DENSE, #names)),*]) } else { __frame::None })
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

    /// A field's type or adapter, and the trait through which it is a model.
    fn through(part: &Part, ty: &Type) -> (TokenStream, TokenStream) {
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
    fn adapted_type<'a>(part: &Part, ty: &'a Type) -> &'a Type {
        let keeps_reference =
            |adapter: &Type| is_named(adapter, &["Identity"]) || matches!(adapter, Type::Reference(_));
        match bare(ty) {
            Type::Reference(reference) if part.adapter.as_ref().is_some_and(|adapter| !keeps_reference(adapter)) => {
                &reference.elem
            }
            _ => ty,
        }
    }

    fn shape_of(&self, part: &Part) -> Option<(TokenStream, TokenStream)> {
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

    fn gatherer(part: &Part) -> TokenStream {
        part.adapter.as_ref().map_or_else(|| code!(__frame::AsSeq), types::adapter)
    }

    /// An iterator's item, with each half that holds an unbounded parameter seen through its
    /// adapter: as a type, or as the closure that converts one.
    fn with_unbounded(&self, item: &Type, as_closure: bool) -> Type {
        let halves: Vec<_> = match bare(item) {
            Type::Tuple(tuple) if tuple.elems.len() == 2 => tuple.elems.iter().collect(),
            _ => vec![item],
        };
        let names: Vec<_> = (0..halves.len()).map(|index| crate::tokens::local(&format!("half{index}"))).collect();
        let seen = halves.iter().zip(&names).map(|(half, name)| {
            let (adapter, target) = match bare(half) {
                Type::Reference(reference) => {
                    (types::unbounded_adapter(&reference.elem, &self.options.unbounded), &*reference.elem)
                }
                _ => (types::unbounded_adapter(half, &self.options.unbounded), *half),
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
    fn dense(&self) -> Option<TokenStream> {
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

    fn allowed_facts(&self) -> TokenStream {
        if self.is_raw { code!(__frame::CELL_FREE) } else { code!(__frame::ALL_FACTS) }
    }

    fn facts(&self) -> Option<TokenStream> {
        let inner = |part: &Part| {
            let ty = part.ty.as_ref().filter(|_| matches!(part.source, Source::Field(_)))?;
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
                    let (unnamed, allowed) = (types::member(&Self::through(part, ty), "PART"), self.allowed_facts());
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

    /// The small parts of a struct. The others are never asked for.
    fn pocket(&self) -> Option<TokenStream> {
        let parts = self
            .records
            .first()
            .filter(|record| !self.is_enum && (2..=64).contains(&record.parts.len()))?
            .parts
            .iter()
            .enumerate();
        let parts = parts.filter(|(_, part)| part.is_own()).filter_map(|(index, part)| {
            let (Source::Field(field), bit, ty) = (&part.source, 1_u64 << index, &part.declared) else { return None };
            let [is_small, put] = ["IS_SMALL", "pocket"].map(|item| types::member(&Self::through(part, ty), item));
            Some(code!(if omitted & #bit == 0 && #is_small { #put(#field, pocket); }))
        });
        Some(
            code!(#[inline] fn pocket_parts(&self, omitted: __frame::u64, pocket: &mut __frame::Pocket) { #(#parts)* }),
        )
    }

    /// Most values are walked in a closed scope, so that has a short way of its own.
    fn walk(&self) -> (TokenStream, TokenStream) {
        let is_dense = self.dense().is_some();
        let parts = |record: &Record, is_closed| {
            record
                .parts
                .iter()
                .enumerate()
                .map(|(index, part)| self.walk_part(index, part, is_closed))
                .collect::<TokenStream>()
        };
        let has_short_way = self.records.len() < 255
            && self.records.iter().flat_map(|record| &record.parts).all(Part::is_in_every_view);
        let (dense, closed, open) = if self.is_enum {
            let subject = if self.records.is_empty() { code!(*self) } else { code!(self) };
            let (mut closed, mut open) = (TokenStream::new(), TokenStream::new());
            for (index, variant) in self.records.iter().enumerate() {
                let (pattern, number, all, some) = (
                    &variant.pattern,
                    proc_macro2::Literal::usize_unsuffixed(index),
                    parts(variant, true),
                    parts(variant, false),
                );
                closed.extend(code!(#pattern => if walk.closed_variant(#number) { #all }));
                open.extend(code!(#pattern => { let mut parts = walk.variant(const { __frame::record(Self::SCHEMA, #index) }, #index, scope); #some }));
            }
            (code!(return walk.tag(self, dense);), code!(match #subject { #closed }), code!(match #subject { #open }))
        } else {
            let (some, unpacked) = (parts(&self.records[0], false), is_dense.then(|| code!(walk.unpacked(&parts);)));
            let open =
                code!(let mut parts = walk.parts(const { __frame::record(Self::SCHEMA, 0) }, scope); #some #unpacked);
            (
                code!(if walk.packed(self, dense, scope) {
                    return;
                }),
                parts(&self.records[0], true),
                open,
            )
        };
        let dense = is_dense.then(
            || code!(if const { Self::DENSE.is_some() } { if let __frame::Some(dense) = Self::DENSE { #dense } }),
        );
        let walk = if has_short_way {
            code!(if scope.is_closed() { #closed } else { self.walk_within(walk, scope) })
        } else {
            code!(self.walk_within(walk, scope))
        };
        (code!(#dense #walk), open)
    }

    fn walk_part(&self, index: usize, part: &Part, is_closed: bool) -> TokenStream {
        let scope = if is_closed { code!(scope) } else { code!(parts.scope) };
        let adapter = part.adapter.as_ref().map_or_else(|| code!(__frame::Own), types::adapter);
        let (rows, span, owner) =
            (part.rows.as_ref().map(with_receiver), part.ty.as_ref().map_or(part.span, Spanned::span), &self.owner.1);
        let describe = |value: TokenStream| match &rows {
            Some(rows) => code!(span => to.rows::<#adapter, _>(#value, #rows)),
            None => code!(span => to.adapted::<#adapter, _>(#value)),
        };
        let compute = |borrows: TokenStream, describe: TokenStream| code!(span => __frame::compute::<_, ()>(#owner, __frame::Borrows::#borrows, walk, #scope, |to| #describe));
        let walk = match (&part.source, &part.ty) {
            (Source::Field(field), ty) => match (&rows, ty) {
                (Some(rows), _) => code!(span => __frame::Rows::<#adapter>::rows(#field, #rows, walk, #scope)),
                (None, ty) => {
                    let walk = types::member(&Self::through(part, ty.as_ref().unwrap_or(&part.declared)), "walk");
                    code!(span => #walk(#field, walk, #scope))
                }
            },
            (Source::Value(value), ty) => {
                let (ty, value) =
                    (ty.as_ref().map_or_else(|| code!(_), ToTokens::to_token_stream), with_receiver(value));
                compute(code!(FromLocals), describe(code!(value.span() => __frame::receiver::<#ty>(&(#value)))))
            }
            (Source::Getter(call), ty) => {
                let ty = ty.as_ref().unwrap_or(&part.declared);
                compute(
                    code!(FromOwner),
                    match types::iterator_item(ty) {
                        Some(item) => {
                            let (gatherer, convert) = (Self::gatherer(part), self.with_unbounded(item, true));
                            code!(span => <#gatherer as __frame::Gather<_>>::gather(__frame::Iterator::map(__frame::IntoIterator::into_iter(#call), #convert), to))
                        }
                        None if std::ptr::eq(Self::adapted_type(part, ty), ty) => describe(code!(&#call)),
                        None => describe(call.clone()),
                    },
                )
            }
        };
        let enters = if part.is_in_every_view() {
            code!(walk.enter::<#index>(&mut parts))
        } else {
            code!(walk.enter_in_view::<#index>(&mut parts))
        };
        if is_closed { code!(#walk;) } else { code!(if #enters { #walk; }) }
    }
}

fn offset(part: &Part) -> TokenStream {
    let field = part.origin.parse::<usize>().map_or_else(
        |_| Ident::new_raw(&part.origin, Span::mixed_site()).into_token_stream(),
        |index| syn::Index::from(index).into_token_stream(),
    );
    code!(__frame::offset_of!(Self, #field))
}
