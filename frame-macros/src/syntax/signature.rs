//! What a signature says of how a function holds its arguments.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, Ident, Lifetime, Pat, ReceiverKind, ReturnType, Signature, Type};

use crate::tokens::{bare, head, is_named, type_arguments};

#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    /// `&T`, or `Pin<&T>`.
    Shared,
    /// `&mut T`.
    Unique,
    /// `Pin<&mut Self>`.
    Pinned,
    /// `Rc<Self>` or `Arc<Self>`.
    Counted,
    Owned,
}

/// The receiver, or a variable that a parameter binds.
#[derive(Clone)]
pub struct Argument {
    pub name: Ident,
    pub hold: Hold,
    /// Unknown for a variable inside a pattern.
    pub ty: Option<Type>,
    pub mutability: Option<syn::Token![mut]>,
}

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128",
    "isize",
];

pub fn is_primitive(ty: &Type) -> bool {
    match bare(ty) {
        Type::Tuple(tuple) => tuple.elems.iter().all(is_primitive),
        _ => is_named(ty, PRIMITIVES),
    }
}

fn pinned(ty: &Type) -> Option<&Type> {
    head(ty).filter(|head| head.ident == "Pin").and_then(|head| type_arguments(head).next())
}

impl Argument {
    pub fn is_receiver(&self) -> bool {
        self.name == "self"
    }

    pub fn is_primitive(&self) -> bool {
        self.ty.as_ref().is_some_and(is_primitive)
    }

    /// Whether the body can take it away, or must be given it anew to leave it as it was.
    pub fn is_by_value(&self) -> bool {
        self.hold == Hold::Owned && !self.is_primitive()
    }

    pub fn is_exclusive_borrow(&self) -> bool {
        matches!(self.hold, Hold::Unique | Hold::Pinned)
    }

    /// Whether it is a parameter of type `Option<&mut T>` or `Pin<&mut T>`.
    pub fn is_wrapped_borrow(&self) -> bool {
        let wrapper = self.ty.as_ref().and_then(head).filter(|head| head.ident == "Option" || head.ident == "Pin");
        let inner = wrapper.and_then(|head| type_arguments(head).next()).map(bare);
        !self.is_receiver() && matches!(inner, Some(Type::Reference(reference)) if reference.mutability.is_some())
    }

    /// The reference that it is, pinned or not.
    pub fn reference(&self) -> Option<&syn::TypeReference> {
        let ty = self.ty.as_ref()?;
        match bare(pinned(ty).unwrap_or(ty)) {
            Type::Reference(reference) => Some(reference),
            _ => None,
        }
    }

    /// Whether it is `&self` or `&mut self`, with no pointer in between.
    pub fn is_plain_borrow_of_self(&self) -> bool {
        self.ty
            .as_ref()
            .is_some_and(|ty| matches!(bare(ty), Type::Reference(reference) if is_named(&reference.elem, &["Self"])))
    }
}

/// The variables that a pattern binds.
pub fn bindings(pattern: &Pat) -> Vec<syn::PatIdent> {
    struct Bindings(Vec<syn::PatIdent>);
    impl Visit<'_> for Bindings {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            if !binding.ident.to_string().starts_with(char::is_uppercase) || binding.mutability.is_some() {
                self.0.push(binding.clone());
            }
            visit::visit_pat_ident(self, binding);
        }
    }
    let mut found = Bindings(Vec::new());
    found.visit_pat(pattern);
    found.0
}

/// What one parameter binds.
pub fn bound_by(input: &FnArg) -> Vec<Argument> {
    let hold = |ty: &Type| match bare(ty) {
        Type::Reference(reference) if reference.mutability.is_some() => Hold::Unique,
        Type::Reference(_) => Hold::Shared,
        _ => Hold::Owned,
    };
    match input {
        FnArg::Receiver(receiver) => {
            let ty: Type = match &receiver.kind {
                ReceiverKind::Reference(and, lifetime, mutability) => {
                    syn::parse_quote!(#and #lifetime #mutability Self)
                }
                ReceiverKind::Typed(_, ty) => (**ty).clone(),
                _ => syn::parse_quote!(Self),
            };
            let hold = match hold(pinned(&ty).unwrap_or(&ty)) {
                Hold::Unique if pinned(&ty).is_some() => Hold::Pinned,
                _ if is_named(pinned(&ty).unwrap_or(&ty), &["Rc", "Arc"]) => Hold::Counted,
                hold => hold,
            };
            vec![Argument {
                name: Ident::new("self", receiver.self_token.span),
                hold,
                ty: Some(ty),
                mutability: receiver.mutability,
            }]
        }
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(binding) if binding.by_ref.is_none() && binding.subpat.is_none() => {
                vec![Argument {
                    name: binding.ident.clone(),
                    hold: hold(&typed.ty),
                    ty: Some((*typed.ty).clone()),
                    mutability: binding.mutability,
                }]
            }
            Pat::Tuple(patterns) if matches!(bare(&typed.ty), Type::Tuple(tuple) if tuple.elems.len() == patterns.elems.len()) =>
            {
                let Type::Tuple(tuple) = bare(&typed.ty) else { return Vec::new() };
                let component = |(pattern, ty): (&Pat, &Type)| {
                    bound_by(&FnArg::Typed(syn::PatType {
                        pat: pattern.clone().into(),
                        ty: ty.clone().into(),
                        ..typed.clone()
                    }))
                };
                patterns.elems.iter().zip(&tuple.elems).flat_map(component).collect()
            }
            pattern => {
                let argument = |binding: syn::PatIdent| {
                    let hold = match (pattern, binding.by_ref, binding.mutability) {
                        (Pat::Reference(_), None, _) => Hold::Owned,
                        (_, None, _) => hold(&typed.ty),
                        (_, Some(_), Some(_)) => Hold::Unique,
                        (_, Some(_), None) => Hold::Shared,
                    };
                    let ty = is_primitive(&typed.ty).then(|| (*typed.ty).clone());
                    Argument {
                        name: binding.ident,
                        hold,
                        ty,
                        mutability: binding.mutability.filter(|_| binding.by_ref.is_none()),
                    }
                };
                bindings(pattern).into_iter().map(argument).collect()
            }
        },
    }
}

pub fn arguments(sig: &Signature) -> Vec<Argument> {
    sig.inputs.iter().flat_map(bound_by).collect()
}

pub fn output(sig: &Signature) -> Type {
    match &sig.output {
        ReturnType::Default => Type::Tuple(syn::TypeTuple {
            attrs: Vec::new(),
            paren_token: syn::token::Paren::default(),
            elems: syn::punctuated::Punctuated::new(),
        }),
        ReturnType::Type(_, ty) => (**ty).clone(),
    }
}

pub fn is_unit(ty: &Type) -> bool {
    matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
}

/// A type as it can be written inside a body: with `_` for each `impl Trait`.
pub fn nameable(ty: &Type) -> TokenStream {
    struct Inferred;
    impl VisitMut for Inferred {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) => *ty = syn::parse_quote!(_),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let mut ty = ty.clone();
    Inferred.visit_type_mut(&mut ty);
    ty.into_token_stream()
}

/// The lifetimes that a type is seen to hold, with `'_` for each that is elided.
pub fn lifetimes(ty: &Type) -> Vec<Lifetime> {
    struct Lifetimes(Vec<Lifetime>);
    impl Visit<'_> for Lifetimes {
        fn visit_type_reference(&mut self, reference: &syn::TypeReference) {
            self.0.extend(reference.lifetime.is_none().then(|| Lifetime::new("'_", Span::call_site())));
            visit::visit_type_reference(self, reference);
        }

        fn visit_lifetime(&mut self, lifetime: &Lifetime) {
            self.0.push(lifetime.clone());
        }

        // What a function borrows is its own affair.
        fn visit_parenthesized_generic_arguments(&mut self, _: &syn::ParenthesizedGenericArguments) {}
        fn visit_type_fn_ptr(&mut self, _: &syn::TypeFnPtr) {}
    }
    let mut found = Lifetimes(Vec::new());
    found.visit_type(ty);
    found.0
}

/// Whether a result of type `output` is seen to keep `argument` borrowed.
pub fn is_borrowed_from(output: &Type, argument: &Argument, has_borrowed_receiver: bool) -> bool {
    let own = argument.reference().and_then(|reference| reference.lifetime.as_ref());
    let is_elided_to_it = argument.is_receiver() || !has_borrowed_receiver;
    lifetimes(output).iter().any(|lifetime| {
        if lifetime.ident == "_" { is_elided_to_it } else { Some(&lifetime.ident) == own.map(|own| &own.ident) }
    })
}

/// Whether some type inside a type, or that type itself, passes a test.
pub fn holds(ty: &Type, test: impl Fn(&Type) -> bool) -> bool {
    struct Search<F>(F, bool);
    impl<F: Fn(&Type) -> bool> Visit<'_> for Search<F> {
        fn visit_type(&mut self, ty: &Type) {
            self.1 |= self.0(ty);
            visit::visit_type(self, ty);
        }

        fn visit_parenthesized_generic_arguments(&mut self, _: &syn::ParenthesizedGenericArguments) {}
    }
    let mut search = Search(test, false);
    search.visit_type(ty);
    search.1
}

pub fn is_opaque(ty: &Type) -> bool {
    holds(ty, |ty| matches!(ty, Type::ImplTrait(_)))
}

/// Whether a type is seen to hold a `&mut`.
pub fn has_exclusive_reference(ty: &Type) -> bool {
    holds(ty, |ty| matches!(ty, Type::Reference(reference) if reference.mutability.is_some()))
}
