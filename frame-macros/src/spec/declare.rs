//! `spec!`: analyzes a module, and gives each of its specifications a macro that carries its text.
//!
//! ```text
//! macro_rules! Stack { ($($rest:tt)*) => { __with_spec! { 0 ["Stack" "specification Stack .."] $($rest)* } } }
//! ```

use std::path::PathBuf;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{LitInt, LitStr};

use super::gaps::gaps;
use super::lex::{self, Token};
use super::parse::{Specification, specifications};
use super::theory::Theory;
use crate::tokens::{Errors, at, code, warning};

pub fn expand(input: TokenStream) -> TokenStream {
    let (mut input, mut errors, mut items) = (input.into_iter(), Errors::default(), TokenStream::new());
    let krate: TokenStream = input.by_ref().take(1).collect();
    let module = read(&lex::of_stream(input.collect()), &mut items, &mut errors);
    if module.is_empty() && errors.is_empty() {
        errors.at(Span::call_site(), "expected `specification .. end specification`, or `include \"file\";`");
    }
    let warnings = analyze(&module, &mut errors);
    // With errors in the module, a mapping only passes its item on.
    let sources = module
        .iter()
        .filter(|_| errors.is_empty())
        .flat_map(|specification| [&specification.name.text, &specification.text]);
    let (sources, mut defined) = (code!([#(#sources)*]), Vec::new());
    for (index, specification) in module.iter().enumerate() {
        for token in [&specification.name, &specification.sort.name] {
            let Some(mut name) = syn::parse_str::<Ident>(&token.text).ok().filter(|_| !defined.contains(&&token.text))
            else {
                continue;
            };
            name.set_span(at(token.span));
            let (hidden, rest) = (quote::format_ident!("__spec_{name}"), code!($($rest)*));
            defined.push(&token.text);
            items.extend(code! {
                macro_rules! #hidden { ($($rest:tt)*) => { #krate::__with_spec! { #krate #index #sources #rest } }; }
                pub(crate) use #hidden as #name;
            });
        }
    }
    code!(#errors #items const _: () = { #warnings };)
}

/// Reports what is wrong with a module, and returns its warnings.
pub fn analyze(module: &[Specification], errors: &mut Errors) -> TokenStream {
    // Past an error of syntax, names would be missing that the user did declare.
    let mut warnings = TokenStream::new();
    for (index, specification) in module.iter().enumerate().take(if errors.is_empty() { usize::MAX } else { 0 }) {
        let (name, sort) = (&specification.name, &specification.sort.name);
        if module[..index].iter().any(|earlier| earlier.name.text == name.text || earlier.sort.name.text == sort.text) {
            errors.take::<()>(Err(name.error("another specification has this name, or defines this sort: rename one")));
            continue;
        }
        let count = errors.len();
        let theory = Theory::new(module, index, errors);
        if errors.len() == count {
            warnings.extend(
                gaps(&theory)
                    .into_iter()
                    .map(|(token, message)| warning("MissingAxiom", token.span, &token.locate(message))),
            );
        }
    }
    warnings
}

/// The specifications that stand in the input, and in the files that it includes.
fn read(mut tokens: &[Token], items: &mut TokenStream, errors: &mut Errors) -> Vec<Specification> {
    let mut module = Vec::new();
    while !tokens.is_empty() {
        let start = tokens
            .windows(2)
            .position(|pair| pair[0].text == "include" && pair[1].text.ends_with('"'))
            .unwrap_or(tokens.len());
        module.extend(specifications(&tokens[..start], errors));
        let len =
            tokens[start..].iter().position(|token| token.text == ";").map_or(tokens.len() - start, |end| end + 1);
        if len > 0 {
            let included = include(&tokens[start..start + len], items, errors);
            module.extend(errors.take(included).into_iter().flatten());
        }
        tokens = &tokens[start + len..];
    }
    module
}

fn include(tokens: &[Token], items: &mut TokenStream, errors: &mut Errors) -> syn::Result<Vec<Specification>> {
    let (literal, name) = match tokens {
        [_, literal, end] if end.text == ";" => (literal, None),
        [_, literal, word, name, end] if word.text == "as" && name.is_name() && end.text == ";" => {
            (literal, Some(name))
        }
        _ => return Err(tokens[0].error("expected `include \"file\";` or `include \"file\" as Name;`")),
    };
    let file =
        syn::parse_str::<LitStr>(&literal.text).map_err(|_| literal.error("expected the path of a file"))?.value();
    let path = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(&file);
    let bytes = std::fs::read(&path).map_err(|error| {
        literal.error(format!("cannot read `{file}` ({}): its path starts at the folder of `Cargo.toml`", error.kind()))
    })?;
    // This has the crate rebuilt when the file changes.
    let path = path.to_string_lossy();
    items.extend(code!(
        const _: &[::core::primitive::u8] = ::core::include_bytes!(#path);
    ));
    let count = errors.len();
    // What is not UTF-8 can stand only in a comment.
    let text = String::from_utf8_lossy(&bytes);
    let mut module = specifications(&lex::of_text(text.trim_start_matches('\u{feff}'), &file, literal.span)?, errors);
    match (&mut module[..], name) {
        ([], _) if errors.len() == count => return Err(literal.error(format!("`{file}` holds no specification"))),
        ([only], Some(name)) => only.name = name.clone(),
        ([_, _, ..], Some(name)) => {
            return Err(name.error(format!("`{file}` holds several specifications, so `as` cannot name one")));
        }
        _ => {}
    }
    Ok(module)
}

/// What the macro of a specification passes on. The module is empty if it had errors.
pub struct Carried {
    pub krate: TokenTree,
    pub index: usize,
    pub module: Vec<Specification>,
}

impl Parse for Carried {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (krate, index, mut module, sources) = (
            input.parse()?,
            input.parse::<LitInt>()?.base10_parse()?,
            Vec::new(),
            input.parse::<proc_macro2::Group>()?,
        );
        let sources: Vec<LitStr> =
            sources.stream().into_iter().map(|source| syn::parse2(source.into())).collect::<syn::Result<_>>()?;
        for pair in sources.as_chunks::<2>().0 {
            module.extend(specifications(
                &lex::of_text(&pair[1].value(), "", Span::call_site())?,
                &mut Errors::default(),
            ));
            module
                .last_mut()
                .into_iter()
                .for_each(|specification: &mut Specification| specification.name.text = pair[0].value());
        }
        Ok(Self { krate, index, module })
    }
}
