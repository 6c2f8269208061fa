//! Writes the method of `Model` that records the parts.

use proc_macro2::{Literal, TokenStream};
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
    /// The body of `walk_parts`.
    pub(super) fn walk(&self) -> TokenStream {
        let parts = |variant: usize, record: &Record| -> TokenStream {
            let each = |(index, part): (usize, &Part)| {
                let bit = (!self.is_enum && index < 64).then(|| Literal::u64_unsuffixed(1 << index));
                let tests = [
                    bit.map(|bit| code!(__ALL || omitted & #bit == 0)),
                    (!part.is_in_every_view()).then(|| code!(walk.sees(Self::SCHEMA, #variant, #index))),
                ];
                let walk = self.walk_part(part);
                tests.iter().flatten().fold(code!(#walk;), |inner, test| code!(if #test { #inner }))
            };
            record.parts.iter().enumerate().map(each).collect()
        };
        if !self.is_enum {
            return parts(0, &self.records[0]);
        }
        let arms = self.records.iter().enumerate().map(|(index, variant)| {
            let (pattern, parts, index) = (&variant.pattern, parts(index, variant), Literal::usize_unsuffixed(index));
            code!(#pattern => { walk.variant::<#index>(); #parts })
        });
        if self.records.is_empty() { code!(match *self {}) } else { code!(match self { #(#arms)* }) }
    }

    fn walk_part(&self, part: &Part) -> TokenStream {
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
        let gates = part.gates.iter().map(|gate| gate.code(&receiver()));
        let gates = code!(&[#(#gates),*]);
        let compute = |borrows: TokenStream, describe: TokenStream| code!(span => walk.computed::<_, ()>(#owner, __frame::Borrows::#borrows, #gates, |to| #describe));
        match (&part.source, &part.ty) {
            (Source::Field(field), ty) => match (&rows, ty) {
                (Some(rows), _) => code!(span => __frame::Rows::<#adapter>::rows(#field, #rows, walk)),
                (None, ty) => {
                    let walk = types::member(&Self::through(part, ty.as_ref().unwrap_or(&part.declared)), "walk");
                    code!(span => #walk(#field, walk))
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
                            code!(span => to.yielded::<#gatherer, _>(__frame::Iterator::map(__frame::IntoIterator::into_iter(#call), #convert)))
                        }
                        None if std::ptr::eq(Self::adapted_type(part, ty), ty) => describe(code!(&#call)),
                        None => describe(call.clone()),
                    },
                )
            }
        }
    }
}
