//! What can be read from the way a type is written.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Ident, Lifetime, PathArguments, Type, WherePredicate};

use super::options::TypeOptions;
use crate::tokens::{any, bare, code, generated, has_word, head, is_named, is_punct, is_word, type_arguments};

/// Std's containers of owned values, which have adapters and put no bound on what they hold.
const OWNING: &[&str] = &[
    "Option",
    "Result",
    "Box",
    "Vec",
    "VecDeque",
    "LinkedList",
    "BTreeMap",
    "BTreeSet",
    "BinaryHeap",
    "HashMap",
    "HashSet",
    "Rc",
    "Arc",
    "ManuallyDrop",
    "Range",
    "Bound",
    "Reverse",
    "Wrapping",
    "Saturating",
    "ControlFlow",
    "IndexMap",
    "IndexSet",
];
const CELLS: &[&str] = &["Cell", "RefCell", "OnceCell", "OnceLock", "Mutex", "RwLock"];
/// Types whose model does not look at their parameter.
const BLIND: &[&str] = &["PhantomData", "Weak", "AtomicPtr"];

/// Calls `edit` on each type from the outside in, and goes inside those for which it is true.
fn edit(ty: &mut Type, edit: impl FnMut(&mut Type) -> bool) {
    struct Editor<F>(F);
    impl<F: FnMut(&mut Type) -> bool> VisitMut for Editor<F> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            if self.0(ty) {
                visit_mut::visit_type_mut(self, ty);
            }
        }
    }
    Editor(edit).visit_type_mut(ty);
}

/// How many of a type's arguments its model looks at. The hasher of a map or a set has no model.
fn modelled_arguments(name: &Ident) -> usize {
    match &*name.to_string() {
        "HashMap" | "IndexMap" => 2,
        "HashSet" | "IndexSet" => 1,
        _ => usize::MAX,
    }
}

fn drop_hasher(ty: &mut Type) {
    let Type::Path(path) = ty else { return };
    if let Some(syn::PathSegment { ident, arguments: PathArguments::AngleBracketed(all) }) =
        path.path.segments.last_mut()
    {
        all.args = all.args.iter().take(modelled_arguments(ident)).cloned().collect();
    }
}

/// Has the adapters in an `AsSeq<A>` or its like see through the references that an iterator yields, where it does.
pub fn lend_elements(adapter: &mut Type, are_references: [bool; 2]) {
    if is_named(adapter, &["AsSeq", "AsSet", "AsMap", "AsOrderedMap"])
        && let Type::Path(path) = adapter
        && let Some(PathArguments::AngleBracketed(all)) = path.path.segments.last_mut().map(|last| &mut last.arguments)
    {
        for (argument, is_reference) in all.args.iter_mut().zip(are_references) {
            if let GenericArgument::Type(ty @ (Type::Path(_) | Type::Tuple(_) | Type::Array(_))) = argument {
                *ty = if is_reference { syn::parse_quote!(&'static #ty) } else { syn::parse_quote!((#ty)) };
            }
        }
    }
}

/// An adapter as the user wrote it, with `_` for a value's own model.
pub fn adapter(written: &Type) -> TokenStream {
    let mut ty = written.clone();
    edit(&mut ty, |ty| {
        lend_elements(ty, [true; 2]);
        if let Type::Infer(infer) = ty {
            *ty = Type::Verbatim(code!(infer.span() => __frame::Own));
        }
        true
    });
    generated(with_static(&ty))
}

/// The adapter that sees each of `params` in `ty` with no bound, if it needs one.
pub fn unbounded_adapter(ty: &Type, options: &TypeOptions) -> Option<Type> {
    let params = &options.unbounded;
    let (mut adapter, mut is_needed) = (ty.clone(), false);
    edit(&mut adapter, |ty| {
        drop_hasher(ty);
        let is_container = is_named(ty, OWNING)
            || is_named(ty, CELLS)
            || matches!(
                ty,
                Type::Tuple(_) | Type::Array(_) | Type::Slice(_) | Type::Reference(_) | Type::Group(_) | Type::Paren(_)
            );
        if is_container && params.iter().any(|param| has_word(&*ty, &param.to_string())) {
            if let Type::Reference(reference) = ty {
                reference.lifetime = None;
            }
            return true;
        }
        let own = if let Type::Path(path) = ty { options.adapter_of(&path.path.segments[0].ident) } else { None };
        is_needed |= own.is_some();
        *ty = Type::Verbatim(own.unwrap_or_else(|| code!(__frame::Own)));
        false
    });
    // A key that is made of such values is matched as a whole.
    edit(&mut adapter, |ty| {
        if let (true, Type::Path(path)) =
            (is_named(ty, &["HashMap", "BTreeMap", "IndexMap", "HashSet", "BTreeSet", "IndexSet", "BinaryHeap"]), ty)
            && let Some(PathArguments::AngleBracketed(all)) =
                path.path.segments.last_mut().map(|last| &mut last.arguments)
            && let Some(GenericArgument::Type(key @ (Type::Path(_) | Type::Tuple(_) | Type::Array(_)))) =
                all.args.first_mut()
        {
            *key = Type::Verbatim(code!(__frame::PartlyUnbounded<#key>));
        }
        true
    });
    is_needed.then_some(adapter)
}

/// Asks for a model of each of `params`, or of its associated types, that the model of `ty` holds.
pub fn bounds(ty: &Type, params: &[&Ident], bounds: &mut Vec<WherePredicate>) {
    struct Asker<'a>(&'a [&'a Ident], &'a mut Vec<WherePredicate>);
    impl Visit<'_> for Asker<'_> {
        fn visit_type(&mut self, ty: &Type) {
            let Type::Path(path) = ty else { return visit::visit_type(self, ty) };
            let is_projection = path
                .qself
                .as_ref()
                .is_some_and(|qself| self.0.iter().any(|param| has_word(&qself.ty, &param.to_string())));
            if is_projection || self.0.contains(&&path.path.segments[0].ident) {
                self.1.push(syn::parse_quote!(#ty: __frame::Model));
            } else if let Some(head) = head(ty).filter(|_| !is_named(ty, BLIND)) {
                type_arguments(head)
                    .take(modelled_arguments(&head.ident))
                    .for_each(|argument| self.visit_type(argument));
            }
        }
    }
    Asker(params, bounds).visit_type(ty);
}

/// Replaces the type being derived by `()` where it holds itself in std's containers. What is true
/// of all its other fields is then true of it.
pub fn without_recursion(ty: &Type, this: &TokenStream) -> Type {
    let (mut ty, this) = (ty.clone(), this.to_string());
    edit(&mut ty, |ty| {
        if [&*this, "Self"].contains(&&*ty.to_token_stream().to_string()) {
            *ty = syn::parse_quote!(());
        }
        is_named(ty, OWNING) || matches!(ty, Type::Tuple(_) | Type::Array(_) | Type::Slice(_) | Type::Group(_))
    });
    ty
}

/// Gives every elided lifetime a name, so that the type can stand in a struct.
pub fn with_static(ty: &Type) -> Type {
    struct Static;
    impl VisitMut for Static {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert_with(|| Lifetime::new("'static", reference.and_token.span));
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "_" {
                *lifetime = Lifetime::new("'static", lifetime.span());
            }
        }
    }
    let mut ty = ty.clone();
    Static.visit_type_mut(&mut ty);
    ty
}

/// A type with the shape of a getter's result, that borrows nothing.
pub fn unborrowed(ty: &Type) -> Type {
    let mut ty = ty.clone();
    edit(&mut ty, |ty| {
        let target = match &*ty {
            Type::Reference(reference) => Some(&*reference.elem),
            _ if is_named(ty, &["Cow", "Ref", "RefMut", "MutexGuard", "RwLockReadGuard", "RwLockWriteGuard"]) => {
                head(ty).and_then(|head| type_arguments(head).next())
            }
            _ => None,
        };
        if let Some(target) = target.map(unborrowed) {
            *ty = Type::Verbatim(code!(target.span() => __frame::Lent<#target>));
        }
        true
    });
    with_static(&ty)
}

/// The items of a type that is written as an iterator.
pub fn iterator_item(ty: &Type) -> Option<&Type> {
    match bare(ty) {
        Type::ImplTrait(opaque) => crate::tokens::bound_to(&opaque.bounds, "Item"),
        Type::TraitObject(object) => crate::tokens::bound_to(&object.bounds, "Item"),
        _ if is_named(ty, &["Box"]) => type_arguments(head(ty)?).next().and_then(iterator_item),
        _ => None,
    }
}

/// Whether a field may be written to in ways that the borrow checker does not see.
pub fn is_raw(ty: &Type) -> bool {
    any(ty, |around| {
        let is_pointer =
            is_punct(Some(around.token()), '*') && (is_word(around.get(1), "mut") || is_word(around.get(1), "const"));
        is_pointer || ["NonNull", "UnsafeCell", "AtomicPtr"].iter().any(|name| is_word(Some(around.token()), name))
    })
}

/// Whether a type may hide a raw pointer. Generic code cannot write through a type parameter, even if it is one.
pub fn may_hide_pointer(ty: &Type, params: &[&Ident]) -> bool {
    let is_transparent = |ty: &Type| {
        is_named(ty, OWNING)
            || is_named(ty, CELLS)
            || is_named(ty, &["String", "str"])
            || crate::syntax::signature::is_primitive(ty)
            || !matches!(ty, Type::Path(_))
            || matches!(ty, Type::Path(path) if params.contains(&&path.path.segments[0].ident))
    };
    !is_named(ty, &["PhantomData"]) && crate::syntax::signature::holds(ty, |ty| !is_transparent(ty))
}

/// Whether a type is seen to have no size.
pub fn is_unsized(ty: &Type) -> bool {
    is_named(ty, &["str", "Path", "OsStr", "CStr"]) || matches!(bare(ty), Type::Slice(_) | Type::TraitObject(_))
}

/// False if the type is surely not dense, or may have no size. This only spares the compiler work.
pub fn may_be_dense(ty: &Type) -> bool {
    let unsized_or_owning = ["str", "Path", "OsStr", "CStr", "String"];
    let has_lifetime = head(ty).is_some_and(|head| matches!(&head.arguments, PathArguments::AngleBracketed(a) if a.args.iter().any(|a| matches!(a, GenericArgument::Lifetime(_)))));
    let is_container =
        (is_named(ty, OWNING) && !is_named(ty, &["Option"])) || is_named(ty, CELLS) || is_named(ty, &unsized_or_owning);
    !is_container && !has_lifetime && !matches!(bare(ty), Type::Slice(_) | Type::TraitObject(_) | Type::Reference(_))
}

/// `<Type as Trait>::item`, all at the user's type. If that lacks the trait, the errors of every
/// such use are alike, and rustc shows one.
pub fn member((ty, bound): &(TokenStream, TokenStream), item: &str) -> TokenStream {
    let span = ty.span();
    let item = Ident::new(item, last_span(ty));
    quote::quote_spanned!(span=> <#ty as #bound>::#item)
}

/// Code that ends with this span covers just the user's type, so rustc's errors about it are alike, and are shown once.
pub fn last_span(ty: &TokenStream) -> proc_macro2::Span {
    ty.clone().into_iter().last().map_or_else(|| ty.span(), |last| last.span())
}
