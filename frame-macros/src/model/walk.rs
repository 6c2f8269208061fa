//! Writes the methods of `Model` that visit the parts.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Expr;
use syn::spanned::Spanned;

use super::parts::{Part, Record, Source};
use super::subject::{Subject, receiver};
use super::types;
use crate::tokens::{code, rename};

fn with_receiver(expr: &Expr) -> TokenStream {
    rename(expr, "self", &receiver())
}

impl Subject {
    /// The small parts of a struct. The others are never asked for.
    pub(super) fn pocket(&self) -> Option<TokenStream> {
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
    pub(super) fn walk(&self) -> (TokenStream, TokenStream) {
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
            code!(if scope.is_closed() { #closed } else { __frame::within(self, walk, scope) })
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
        let describe = |value: TokenStream| {
            if let Some(rows) = &rows {
                code!(span => to.rows::<#adapter, _>(#value, #rows))
            } else {
                code!(span => to.adapted::<#adapter, _>(#value))
            }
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
