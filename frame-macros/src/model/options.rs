//! What may stand in `#[model(..)]`.

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Ident, LitStr, Meta, Path, Token, Type};

use crate::syntax::source::{bounded, parse_quoted};
use crate::tokens::{Errors, code};

/// The options of a type.
#[derive(Default)]
pub struct TypeOptions {
    pub adapter: Option<Type>,
    pub krate: Option<Path>,
    pub unbounded: Vec<Ident>,
    /// For some of those, the types that are compared beside the simple ones.
    pub compared: Vec<(Ident, Vec<Type>)>,
    pub has_invariant: bool,
}

/// One attribute on a field or a getter.
#[derive(Clone)]
pub struct PartOptions {
    pub span: Span,
    /// `#[model]`, with nothing in it.
    pub bare: bool,
    pub skip: bool,
    pub secret: bool,
    pub value: Option<Expr>,
    pub ty: Option<Type>,
    pub name: Option<Ident>,
    pub rows: Option<Expr>,
    pub adapter: Option<Type>,
    pub groups: Vec<Ident>,
    pub view: Option<Ident>,
}

/// Calls `option` with the name of each option, or with none for a string.
fn each(
    tokens: TokenStream,
    errors: &mut Errors,
    mut option: impl FnMut(Option<&Ident>, ParseStream<'_>) -> syn::Result<bool>,
) {
    let parser = |input: ParseStream<'_>| {
        while !input.is_empty() {
            let span = input.span();
            let name = if input.peek(LitStr) {
                None
            } else {
                Some(Ident::parse_any(input).map_err(|_| Error::new(span, "expected the name of an option"))?)
            };
            if option(name.as_ref(), input)? {
                return Err(Error::new(span, "this option is given twice: remove one"));
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    };
    errors.take(bounded(&tokens).and_then(|()| parser.parse2(tokens)));
}

/// Parses `= value` into an option, and is true if that had one already.
fn set<T>(
    slot: &mut Option<T>,
    input: ParseStream<'_>,
    parse: fn(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<bool> {
    input.parse::<Token![=]>()?;
    Ok(slot.replace(parse(input)?).is_some())
}

fn parse<T: syn::parse::Parse>(input: ParseStream<'_>) -> syn::Result<T> {
    input.parse()
}

pub fn is_model(attr: &Attribute) -> bool {
    attr.path().segments.last().is_some_and(|segment| segment.ident == "model")
}

pub fn is_invariant(attr: &Attribute) -> bool {
    attr.path().segments.last().is_some_and(|last| last.ident == "invariant")
}

/// What stands between the parentheses of each `#[model]`.
pub fn arguments(attrs: &[Attribute], errors: &mut Errors) -> Vec<(Span, TokenStream)> {
    let arguments = |attr: &Attribute| match &attr.meta {
        Meta::Path(path) => Some((path.span(), TokenStream::new())),
        Meta::List(list) => Some((list.path.span(), list.tokens.clone())),
        Meta::NameValue(_) => {
            errors.add(attr, "options go in parentheses: `#[model(..)]`");
            None
        }
    };
    attrs.iter().filter(|attr| is_model(attr)).filter_map(arguments).collect()
}

impl TypeOptions {
    /// `T, U, compare = [A, B]`
    fn unbounded(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let first = self.unbounded.len();
        while !input.is_empty() {
            let name: Ident = input.parse()?;
            if input.parse::<Option<Token![=]>>()?.is_none() {
                self.unbounded.push(name);
            } else if name == "compare" && self.unbounded.len() > first && input.peek(syn::token::Bracket) {
                let list;
                syn::bracketed!(list in input);
                let types: Vec<_> = list.parse_terminated(parse::<Type>, Token![,])?.into_iter().collect();
                if let Some(ty) = types.iter().find(|ty| !crate::syntax::signature::lifetimes(ty).is_empty()) {
                    return Err(Error::new_spanned(
                        ty,
                        "a type is recognised at run time, where lifetimes are unknown: list only types that have none",
                    ));
                }
                self.compared.extend(self.unbounded[first..].iter().map(|param| (param.clone(), types.clone())));
            } else {
                return Err(Error::new(
                    name.span(),
                    "expected type parameters and then a list, as in `unbounded(T, compare = [Point])`",
                ));
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }

    /// The adapter of a type parameter, if it is to have no bound.
    pub fn adapter_of(&self, param: &Ident) -> Option<TokenStream> {
        let types = self.compared.iter().filter(|(own, _)| own == param).flat_map(|(_, types)| types).rev();
        self.unbounded
            .contains(param)
            .then(|| types.fold(code!(__frame::Unbounded), |rest, ty| code!(__frame::Compared<#ty, #rest>)))
    }

    pub fn add(&mut self, tokens: TokenStream, errors: &mut Errors) {
        let span = tokens.span();
        each(tokens, errors, |name, input| match &*name.map_or_default(Ident::to_string) {
            "as" => set(&mut self.adapter, input, parse),
            "crate" => set(&mut self.krate, input, Path::parse_mod_style),
            "unbounded" => {
                let inside;
                syn::parenthesized!(inside in input);
                self.unbounded(&inside).inspect_err(|_| drop(inside.parse::<TokenStream>())).map(|()| false)
            }
            "__invariant" => Ok(std::mem::replace(&mut self.has_invariant, true)),
            _ => Err(Error::new(
                name.map_or(span, Ident::span),
                "unknown option for a type: expected `as`, `crate` or `unbounded`; the others go on a field or a getter",
            )),
        });
    }
}

impl PartOptions {
    pub fn none(span: Span) -> Self {
        let (value, ty, name, rows, adapter, groups, view) = Default::default();
        Self { span, bare: false, skip: false, secret: false, value, ty, name, rows, adapter, groups, view }
    }

    pub fn all(attrs: &[Attribute], errors: &mut Errors) -> Vec<Self> {
        arguments(attrs, errors).into_iter().map(|(span, tokens)| Self::parse(span, tokens, errors)).collect()
    }

    fn parse(span: Span, tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut this = Self { bare: tokens.is_empty(), ..Self::none(span) };
        each(tokens, errors, |name, input| {
            let Some(name) = name else {
                let value = parse_quoted(&input.parse()?, |input, source| {
                    let value = input.parse().map_err(|error| source.locate(input.cursor(), error))?;
                    if input.is_empty() {
                        Ok(value)
                    } else {
                        Err(source.error(input.cursor(), "expected the end of the expression"))
                    }
                })?;
                return Ok(this.value.replace(value).is_some());
            };
            match &*name.to_string() {
                "skip" => Ok(std::mem::replace(&mut this.skip, true)),
                "secret" => Ok(std::mem::replace(&mut this.secret, true)),
                "value" => set(&mut this.value, input, parse),
                "ty" => set(&mut this.ty, input, parse),
                "name" => set(&mut this.name, input, parse),
                "rows" => set(&mut this.rows, input, parse),
                "as" => set(&mut this.adapter, input, parse),
                "view" => set(&mut this.view, input, parse),
                "group" => {
                    input.parse::<Token![=]>()?;
                    this.groups.push(input.parse()?);
                    Ok(false)
                }
                "crate" | "unbounded" => {
                    Err(Error::new(name.span(), format!("`{name}` is an option of the type: move it there")))
                }
                _ => Err(Error::new(
                    name.span(),
                    format!(
                        "unknown option `{name}`: expected `skip`, `value`, `ty`, `name`, `rows`, `as`, `group`, `view` or `secret`"
                    ),
                )),
            }
        });
        let says_more = this.value.is_some()
            || this.name.is_some()
            || this.rows.is_some()
            || this.adapter.is_some()
            || !this.groups.is_empty();
        if this.skip && says_more {
            errors.at(span, "a skipped field is not a part, so it takes no other option: remove `skip`, or the others");
        }
        this
    }
}
