//! `refinement!`: maps each operation to an expression.
//!
//! ```text
//! (impl<generics>)? Stack[u8] is Vec<u8> (, Sort = Type)* (where ..)? { push(mut s, e) is s.push(e); a = b is expr; }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Expr, Generics, Token, Type};

use super::binding::{Binding, Method, Target};
use crate::spec::declare::Carried;
use crate::spec::parse::Role;
use crate::spec::theory::{INT, MAIN, count};
use crate::tokens::{Errors, code, local};

/// `Stack[u8] is Vec<u8>`
pub fn subject(input: ParseStream<'_>) -> syn::Result<(Target, Type)> {
    let target = input.parse()?;
    keyword_is(input)?;
    Ok((target, input.parse()?))
}

fn keyword_is(input: ParseStream<'_>) -> syn::Result<()> {
    let expected = input.error("expected `is`");
    input.parse::<Ident>().ok().filter(|word| word == "is").map(drop).ok_or(expected)
}

struct Refinement {
    generics: Generics,
    target: Target,
    this: Type,
    lines: Vec<Line>,
}

struct Line {
    name: String,
    at: TokenStream,
    variables: Vec<Variable>,
    value: Expr,
}

struct Variable {
    mutability: Option<Token![mut]>,
    name: Ident,
    ty: Option<Type>,
}

impl Parse for Variable {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (mutability, name) = (input.parse()?, Ident::parse_any(input)?);
        Ok(Self { mutability, name, ty: input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()? })
    }
}

impl Parse for Line {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (at, variables) = if input.peek2(syn::token::Paren) {
            let (name, inside) = (Ident::parse_any(input)?.unraw(), input.parse::<proc_macro2::Group>()?);
            (
                quote!(#name),
                syn::punctuated::Punctuated::<Variable, Token![,]>::parse_terminated
                    .parse2(inside.stream())?
                    .into_iter()
                    .collect(),
            )
        } else {
            let (left, mut operator) = (input.parse()?, Vec::new());
            while input.peek(Token![<]) || input.peek(Token![>]) || input.peek(Token![=]) {
                operator.push(input.parse::<proc_macro2::Punct>()?);
            }
            if operator.is_empty() {
                return Err(input.error("expected `operation(variables) is expression;`, or `a = b is expression;`"));
            }
            (quote!(#(#operator)*), vec![left, input.parse()?])
        };
        keyword_is(input)?;
        Ok(Self { name: at.to_string().replace(' ', ""), at, variables, value: input.parse()? })
    }
}

impl Parse for Refinement {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut generics: Generics =
            input.parse::<Option<Token![impl]>>()?.map(|_| input.parse()).transpose()?.unwrap_or_default();
        let ((mut target, this), inside);
        (target, this) = subject(input)?;
        target.parse_named(input)?;
        generics.where_clause = input.parse()?;
        syn::braced!(inside in input);
        Ok(Self {
            generics,
            target,
            this,
            lines: inside.parse_terminated(Line::parse, Token![;])?.into_iter().collect(),
        })
    }
}

/// Hands each mapping of the input to the macro of its specification.
pub fn expand(input: TokenStream) -> TokenStream {
    let parser = |input: ParseStream<'_>| {
        let mut calls = TokenStream::new();
        while !input.is_empty() {
            let (start, path) = (input.cursor(), input.parse::<Refinement>()?.target.path);
            let tokens = crate::tokens::between(start, input.cursor());
            calls.extend(quote!(#path! { refinement #tokens }));
        }
        Ok(calls)
    };
    parser.parse2(input).unwrap_or_else(syn::Error::into_compile_error)
}

pub fn resume(carried: &Carried, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<TokenStream> {
    let Refinement { generics, target, this, lines } = input.parse()?;
    let Some(binding) = Binding::new(carried, &target, &this, true, errors) else { return Ok(TokenStream::new()) };
    let (mut methods, mut equal) = (Vec::new(), None);
    for line in &lines {
        let value = &line.value;
        match (
            binding.theory.own().find(|(_, operation)| operation.declared.name.text == line.name),
            &line.variables[..],
        ) {
            (None, [Variable { name: a, .. }, Variable { name: b, .. }]) if line.name == "=" => {
                equal = Some(
                    code!(let (#a, #b) = (__frame::Clone::clone(a), __frame::Clone::clone(b)); let equal = #value; equal),
                );
            }
            (None, _) => errors.add(
                &line.at,
                format!("`{}` has no operation `{}`", binding.theory.specification.name.text, line.name),
            ),
            (Some((operation, _)), _) => methods.push(method(&binding, operation, line, errors)),
        }
    }
    binding.check_coverage(&methods, &target.path, |name| format!("add a line `{name}(..) is expression;`"), errors);
    Ok(if errors.is_empty() { binding.implement(&generics, &methods, equal) } else { TokenStream::new() })
}

fn method(binding: &Binding<'_>, index: usize, line: &Line, errors: &mut Errors) -> Method {
    let (operation, value) = (&binding.theory.operations[index], &line.value);
    let (receiver, variables, sorts) = match (&line.variables[..], &operation.parameters[..]) {
        (variables @ [Variable { mutability: Some(_), .. }], []) => ("Extra", variables, &[MAIN][..]),
        ([first, variables @ ..], [MAIN, sorts @ ..])
            if first.name == "_" && operation.declared.role == Role::Constructor =>
        {
            ("Ignored", variables, sorts)
        }
        (variables, sorts) => ("AsDeclared", variables, sorts),
    };
    if variables.len() != sorts.len() {
        errors.add(
            &line.at,
            format!(
                "`{}` takes {}, not {}",
                operation.declared.text,
                count(operation.parameters.len(), "argument"),
                line.variables.len()
            ),
        );
    }
    let mut body = Binding::converter(operation);
    for (position, (Variable { mutability, name, ty }, &sort)) in variables.iter().zip(sorts).enumerate() {
        let (store, held, own) = (Binding::store(sort), local("held"), &binding.types[sort]);
        let converted = match ty {
            Some(ty) => code!(ty.span() => convert::<#ty, _, _>(&*#held)?),
            // The literal makes it an integer of whatever type its use calls for.
            None if sort == INT => code!(name.span() => if false { 0 } else { __spec::Integer::of(&#held)? }),
            None => code!(<#own as __frame::Clone>::clone(&#held)),
        };
        body.extend(code!(let #held = #store.get(call, #position)?; let #mutability #name = #converted;));
    }
    let outcome = match variables
        .first()
        .filter(|first| first.mutability.is_some() && operation.result == MAIN && sorts.first() == Some(&MAIN))
    {
        Some(subject) => Binding::mutated(operation, &subject.name),
        None => binding.outcome(operation, value.span()),
    };
    body.extend(code!(let result = #value; #outcome));
    Method { operation: index, name: line.name.clone(), receiver, body }
}
