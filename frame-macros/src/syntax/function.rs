//! A function whose body is left as tokens, so that a half-typed one still reaches the editor.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Signature, Token, Visibility};

use crate::tokens::{is_punct, regroup};

#[derive(Clone)]
pub struct Function {
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub sig: Signature,
    /// With its own braces. A trait's method may have none.
    pub body: Option<Group>,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attrs, vis, sig) = (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        if input.parse::<Option<Token![;]>>()?.is_some() {
            return Ok(Self { attrs, vis, sig, body: None });
        }
        let mut body = input.parse()?;
        // A body that `macro_rules!` passed on as `$body:block` has unseen delimiters around it.
        loop {
            body = match body {
                TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                    return Ok(Self { attrs, vis, sig, body: Some(body) });
                }
                TokenTree::Group(unseen) if unseen.delimiter() == Delimiter::None => syn::parse2(unseen.stream())?,
                _ => return Err(input.error("expected a body")),
            };
        }
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, vis, sig, body } = self;
        let end = body.is_none().then(<Token![;]>::default);
        tokens.extend(quote::quote!(#(#attrs)* #vis #sig #body #end));
    }
}

impl Function {
    /// Takes `#[secret]` off its parameters, and says whether any had it.
    pub fn take_secrets(&mut self) -> bool {
        let mut found = false;
        for input in &mut self.sig.inputs {
            let (syn::FnArg::Typed(syn::PatType { attrs, .. }) | syn::FnArg::Receiver(syn::Receiver { attrs, .. })) =
                input;
            found |= attrs.extract_if(.., |attr| attr.path().is_ident("secret")).count() > 0;
        }
        found
    }

    pub fn has_attr(&self, name: &str) -> bool {
        self.attrs.iter().any(|attr| attr.path().is_ident(name))
    }
}

/// Splits a body into its inner attributes and the rest.
pub fn split_inner_attrs(body: &Group) -> (TokenStream, Group) {
    let tokens: Vec<_> = body.stream().into_iter().collect();
    let len = 3 * tokens
        .chunks(3)
        .take_while(|attr| is_punct(attr.first(), '#') && is_punct(attr.get(1), '!') && attr.len() == 3)
        .count();
    if len == 0 {
        return (TokenStream::new(), body.clone());
    }
    (tokens[..len].iter().cloned().collect(), regroup(body, tokens[len..].iter().cloned().collect()))
}

pub enum Member {
    Function(Box<Function>),
    Other(TokenStream),
}

/// An impl block or a trait.
pub struct Block {
    pub attrs: Vec<Attribute>,
    /// All between the attributes and the braces.
    pub header: TokenStream,
    braces: Group,
    inner_attrs: TokenStream,
    pub members: Vec<Member>,
}

impl Block {
    pub fn parse(tokens: TokenStream) -> Option<Self> {
        let parser = |input: ParseStream<'_>| Ok((input.call(Attribute::parse_outer)?, input.parse::<TokenStream>()?));
        let (attrs, rest) = syn::parse::Parser::parse2(parser, tokens).ok()?;
        let mut header: Vec<_> = rest.into_iter().collect();
        let Some(TokenTree::Group(braces)) = header.pop() else { return None };
        let keyword = header
            .iter()
            .map(ToString::to_string)
            .find(|word| ["impl", "trait", "fn", "struct", "enum", "mod", "union"].contains(&&**word));
        keyword.filter(|keyword| keyword == "impl" || keyword == "trait")?;
        let (inner_attrs, braces) = split_inner_attrs(&braces);
        let members = syn::parse::Parser::parse2(members, braces.stream()).ok()?;
        Some(Self { attrs, header: header.into_iter().collect(), braces, inner_attrs, members })
    }

    pub fn as_impl(&self) -> Option<syn::ItemImpl> {
        let header = &self.header;
        syn::parse2(quote::quote!(#header {})).ok()
    }

    pub fn as_trait(&self) -> Option<syn::ItemTrait> {
        let header = &self.header;
        syn::parse2(quote::quote!(#header {})).ok()
    }

    pub fn functions(&mut self) -> impl Iterator<Item = &mut Function> {
        self.members.iter_mut().filter_map(|member| match member {
            Member::Function(function) => Some(&mut **function),
            Member::Other(_) => None,
        })
    }
}

fn members(input: ParseStream<'_>) -> syn::Result<Vec<Member>> {
    use syn::parse::discouraged::Speculative;
    let mut members = Vec::new();
    while !input.is_empty() {
        let fork = input.fork();
        if let Ok(function) = fork.parse() {
            input.advance_to(&fork);
            members.push(Member::Function(Box::new(function)));
            continue;
        }
        // A constant, a type or a macro call, or something half-typed, up to where it must end.
        let mut tokens: Vec<TokenTree> = Vec::new();
        while !input.is_empty() && !is_punct(tokens.last(), ';') {
            let ends = input.peek(syn::token::Brace)
                && !input.peek2(Token![;])
                && !tokens.iter().any(|token| is_punct(Some(token), '='));
            tokens.push(input.parse()?);
            if ends {
                break;
            }
        }
        members.push(Member::Other(tokens.into_iter().collect()));
    }
    Ok(members)
}

impl ToTokens for Block {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, header, inner_attrs, .. } = self;
        let mut inside = inner_attrs.clone();
        for member in &self.members {
            match member {
                Member::Function(function) => function.to_tokens(&mut inside),
                Member::Other(other) => other.to_tokens(&mut inside),
            }
        }
        let braces = regroup(&self.braces, inside);
        tokens.extend(quote::quote!(#(#attrs)* #header #braces));
    }
}
