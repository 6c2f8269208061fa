//! The options that follow a frame or a condition.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Expr, Ident, Path, Token};

#[derive(Clone)]
pub enum When {
    Always,
    Never,
    If(Box<Expr>),
    /// The share of the time that the checks may take, in thousandths.
    Sampled(u64),
}

#[derive(Clone, Default)]
pub struct Options {
    pub view: Option<Ident>,
    pub watch: Vec<Expr>,
    /// The findings of `cargo frame audit` that are accepted.
    pub accept: Vec<Ident>,
    pub check: Option<When>,
    pub krate: Option<Path>,
}

pub const OF_FRAMES: &[&str] = &["view", "watch", "check", "accept", "crate"];

const FINDINGS: &[&str] = &["never_checked", "never_changed", "too_wide", "watches_nothing", "not_compared"];

pub const OF_CONDITIONS: &[&str] = &["check", "crate"];

impl Options {
    pub fn is_next(input: ParseStream<'_>) -> bool {
        input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==]) && !input.peek2(Token![=>])
    }

    /// Parses one `name = value`, where the name must be among `known`.
    pub fn parse_one(&mut self, input: ParseStream<'_>, known: &[&str]) -> syn::Result<()> {
        let name = Ident::parse_any(input)?;
        input.parse::<Token![=]>()?;
        let is_repeated = match &*name.to_string() {
            other if !known.contains(&other) => {
                return Err(Error::new(
                    name.span(),
                    format!("unknown option `{other}`: expected one of `{}`", known.join("`, `")),
                ));
            }
            "view" => self
                .view
                .replace(input.parse().map_err(|error| {
                    Error::new(error.span(), "expected the name of a view, as in `view = internal`")
                })?)
                .is_some(),
            "crate" => self.krate.replace(Path::parse_mod_style(input)?).is_some(),
            "check" => self.check.replace(when(input)?).is_some(),
            "accept" => {
                let expected = input.error(format!("expected a finding of the audit: `{}`", FINDINGS.join("`, `")));
                let known = input.parse::<Ident>().ok().filter(|kind| FINDINGS.iter().any(|known| kind == known));
                self.accept.push(known.ok_or(expected)?);
                false
            }
            _ => {
                self.watch.push(input.parse()?);
                false
            }
        };
        if is_repeated { Err(Error::new(name.span(), format!("`{name}` is given twice: remove one"))) } else { Ok(()) }
    }

    /// Fills in what is not given from `defaults`.
    pub fn default_to(&mut self, defaults: &Self) {
        self.view = self.view.take().or_else(|| defaults.view.clone());
        self.check = self.check.take().or_else(|| defaults.check.clone());
        self.krate = self.krate.take().or_else(|| defaults.krate.clone());
        self.watch.extend(defaults.watch.iter().cloned());
        self.accept.extend(defaults.accept.iter().cloned());
    }
}

fn when(input: ParseStream<'_>) -> syn::Result<When> {
    if input.parse::<Option<Token![if]>>()?.is_some() {
        return Ok(When::If(input.parse()?));
    }
    let expected = input.error("expected `always`, `never`, `sampled` or `if condition`");
    match Ident::parse_any(input) {
        Ok(word) if word == "always" => Ok(When::Always),
        Ok(word) if word == "never" => Ok(When::Never),
        Ok(word) if word == "sampled" && input.peek(syn::token::Paren) => share(input).map(When::Sampled),
        Ok(word) if word == "sampled" => Ok(When::Sampled(1000)),
        _ => Err(expected),
    }
}

/// `(5%)`, in thousandths.
fn share(input: ParseStream<'_>) -> syn::Result<u64> {
    let inside;
    let span = syn::parenthesized!(inside in input).span.join();
    let tokens: Vec<_> =
        inside.parse::<proc_macro2::TokenStream>()?.into_iter().map(|token| token.to_string()).collect();
    let thousandths = |number: &str| {
        let (whole, tenths) = number.split_once('.').unwrap_or((number, "0"));
        format!("{whole}{tenths}").parse::<u64>().ok().filter(|share| tenths.len() == 1 && (1..=10_000).contains(share))
    };
    match &tokens[..] {
        [number, sign] if sign == "%" => thousandths(number),
        _ => None,
    }
    .ok_or_else(|| Error::new(span, "expected a share of the time from 0.1% to 1000%, as in `sampled(5%)`"))
}
