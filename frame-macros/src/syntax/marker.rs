//! A macro cannot resolve the names of the attributes beside it. So each of ours appends a marker
//! after all the others, and the first marker to be expanded sees every clause of the function.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Meta};

use crate::syntax::function::Function;
use crate::tokens::{is_punct, is_word};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Frame,
    Observer,
    PanicSafe,
    CancelSafe,
    /// The same two on an impl block, for the methods that have none of their own and can take one.
    BlockPanicSafe,
    BlockCancelSafe,
    Requires,
    Ensures,
    Invariant,
    /// The invariant of a type, on the function that tests it.
    Law,
    /// The options of `#[frame]` on the impl block.
    Defaults,
    /// The invariant of the impl block, on a method that is held to it and on one that is not.
    BlockInvariant,
    Helper,
    /// The name of a method that `#[contract]` has split into several.
    Named,
    /// The trait's model.
    Modelled,
    /// The function that gives the type on the other side: the trait's model in an impl, and the implementor in a trait.
    Implements,
    /// A condition without which nothing is checked.
    Gated,
    /// The clauses are checked elsewhere, and only documented here.
    Declared,
    /// The method belongs to a trait, and so counts as `pub`.
    Public,
    /// The block has told callers that the method takes notes for them.
    Noting,
    /// Statements that check the call against a specification.
    Monitor,
}

const NAMES: [(Kind, &str); 21] = [
    (Kind::Frame, "frame"),
    (Kind::Observer, "observer"),
    (Kind::PanicSafe, "panic_safe"),
    (Kind::CancelSafe, "cancel_safe"),
    (Kind::BlockPanicSafe, "block_panic_safe"),
    (Kind::BlockCancelSafe, "block_cancel_safe"),
    (Kind::Public, "public"),
    (Kind::Law, "law"),
    (Kind::Requires, "requires"),
    (Kind::Ensures, "ensures"),
    (Kind::Invariant, "invariant"),
    (Kind::Defaults, "defaults"),
    (Kind::BlockInvariant, "block_invariant"),
    (Kind::Helper, "helper"),
    (Kind::Named, "named"),
    (Kind::Modelled, "modelled"),
    (Kind::Implements, "implements"),
    (Kind::Gated, "gated"),
    (Kind::Declared, "declared"),
    (Kind::Noting, "noting"),
    (Kind::Monitor, "monitor"),
];

const MARKER: &str = "__frame_clause";

impl Kind {
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(kind, _)| *kind == self).map_or("", |(_, name)| name)
    }
}

#[derive(Clone)]
pub struct Marker {
    pub kind: Kind,
    /// That of the user's attribute.
    pub span: Span,
    pub arguments: TokenStream,
    /// The path of the crate, if it was attached by one.
    pub krate: Option<syn::Path>,
}

impl Marker {
    pub fn new(kind: Kind, arguments: impl ToTokens) -> Self {
        Self { kind, span: Span::call_site(), arguments: arguments.into_token_stream(), krate: None }
    }

    pub fn parse(tokens: TokenStream) -> Option<Self> {
        let mut tokens = tokens.into_iter();
        let (Some(TokenTree::Ident(name)), Some(TokenTree::Group(arguments))) = (tokens.next(), tokens.next()) else {
            return None;
        };
        let (kind, _) = NAMES.iter().find(|(_, known)| name == known)?;
        Some(Self {
            kind: *kind,
            span: name.span(),
            arguments: arguments.stream(),
            krate: syn::parse::Parser::parse2(syn::Path::parse_mod_style, tokens.collect()).ok(),
        })
    }

    /// Takes the markers off a function.
    pub fn take_all(function: &mut Function) -> Vec<Self> {
        let tokens = |attr: Attribute| match attr.meta {
            Meta::List(list) => Self::parse(list.tokens),
            _ => None,
        };
        let (markers, others): (Vec<_>, _) = std::mem::take(&mut function.attrs).into_iter().partition(is_marker);
        function.attrs = others;
        markers.into_iter().filter_map(tokens).collect()
    }

    /// Appends it to the attributes of a function, by the path of the crate that `krate` gives.
    pub fn attach(&self, function: &mut Function, krate: Option<&TokenStream>) {
        let (name, marker, arguments) =
            (Ident::new(self.kind.name(), self.span), Ident::new(MARKER, Span::call_site()), &self.arguments);
        let path = match (&krate, function.attrs.iter().find(|attr| is_marker(attr))) {
            (Some(krate), _) => quote!(#krate::#marker),
            (None, Some(earlier)) => earlier.path().to_token_stream(),
            (None, None) => quote!(::frame_assert::#marker),
        };
        function.attrs.push(syn::parse_quote!(#[#path(#name(#arguments) #krate)]));
    }

    /// What follows `crate =` in it.
    pub fn named_crate(&self) -> Option<TokenStream> {
        let tokens: Vec<_> = self.arguments.clone().into_iter().collect();
        let start =
            tokens.windows(2).position(|pair| is_word(pair.first(), "crate") && is_punct(pair.last(), '='))? + 2;
        let path =
            tokens[start..].iter().take_while(|token| !is_punct(Some(token), ',')).flat_map(|token| match token {
                TokenTree::Group(group) if group.delimiter() == Delimiter::None => group.stream(),
                other => other.clone().into(),
            });
        syn::parse::Parser::parse2(syn::Path::parse_mod_style, path.collect()).ok().map(ToTokens::into_token_stream)
    }
}

pub fn is_marker(attr: &Attribute) -> bool {
    attr.path().segments.last().is_some_and(|segment| segment.ident == MARKER)
}

/// Whether an attribute is the compiler's own, and leaves the item as it is.
pub fn is_inert(attr: &Attribute) -> bool {
    const INERT: &[&str] = &[
        "doc",
        "inline",
        "must_use",
        "allow",
        "expect",
        "warn",
        "deny",
        "forbid",
        "cold",
        "track_caller",
        "deprecated",
    ];
    INERT.iter().any(|name| attr.path().is_ident(name))
}
