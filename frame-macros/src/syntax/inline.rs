//! The grammar of `assert_frame!` and `snapshot!`.
//!
//! ```text
//! subject = $crate "," expr ("," frame)?
//! call    = subject "=>" expr
//! ```

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Token};

use super::frame::Frame;
use super::source::bounded;
use crate::tokens::is_punct;

pub struct Subject {
    pub krate: TokenTree,
    pub model: Expr,
    pub frame: Frame,
}

impl Subject {
    pub fn parse(tokens: TokenStream) -> syn::Result<Self> {
        bounded(&tokens)?;
        let parser = |input: ParseStream<'_>| {
            let (krate, _) = (input.parse()?, input.parse::<Token![,]>()?);
            let expected = "expected the value to watch, as in `assert_frame!(board, [(x, y)] => board.play(x, y))`";
            let model = input.parse().map_err(|error| Error::new(error.span(), expected))?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
            let frame = Frame::parse(input.parse()?)?;
            if let Some(span) = frame.infer {
                return Err(Error::new(span, "only the frame of a function can be inferred: write the paths out"));
            }
            Ok(Self { krate, model, frame })
        };
        parser.parse2(tokens)
    }
}

/// The tokens before `=>`, and the expression after it.
pub fn split_call(input: TokenStream) -> syn::Result<(TokenStream, Expr)> {
    let tokens: Vec<_> = input.into_iter().collect();
    let Some(arrow) = tokens.windows(2).position(|pair| is_punct(pair.first(), '=') && is_punct(pair.last(), '>'))
    else {
        return Err(Error::new(
            Span::call_site(),
            "expected `=>` and the call to check, as in `assert_frame!(board, [(x, y)] => board.play(x, y))`",
        ));
    };
    let body = |input: ParseStream<'_>| Ok((input.parse()?, input.parse::<Option<Token![,]>>()?).0);
    Ok((tokens[..arrow].iter().cloned().collect(), body.parse2(tokens[arrow + 2..].iter().cloned().collect())?))
}
