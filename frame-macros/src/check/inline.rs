//! `assert_frame!` and `snapshot!`: frames on expressions.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Error, Expr, Token};

use super::hooks::frame::{Pieces, with_probes};
use super::hooks::user::Scope;
use super::plan::Framing;
use super::plan::roots::{self, Held, Root};
use super::wrap::exits::Exits;
use crate::syntax::frame::Frame;
use crate::syntax::options::When;
use crate::syntax::source::bounded;
use crate::tokens::{Errors, code, has_word, is_punct, text};

/// `$crate, model, items`
struct Subject {
    import: TokenStream,
    model: Expr,
    framing: Framing,
}

impl Subject {
    fn parse(tokens: TokenStream) -> syn::Result<Self> {
        bounded(&tokens)?;
        let parser = |input: ParseStream<'_>| {
            let (krate, _) = (input.parse::<TokenTree>()?, input.parse::<Token![,]>()?);
            let model = input.parse().map_err(|error| {
                Error::new(
                    error.span(),
                    "expected the value to watch, as in `assert_frame!(board, [(x, y)] => board.play(x, y))`",
                )
            })?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
            let frame = Frame::parse(input.parse()?)?;
            if let Some(span) = frame.infer {
                return Err(Error::new(span, "only the frame of a function can be inferred: write the paths out"));
            }
            let framing =
                Framing { span: Span::call_site(), options: frame.options.clone(), frames: vec![frame], infer: None };
            Ok(Self { import: code!(use #krate::__private as __frame;), model, framing })
        };
        parser.parse2(tokens)
    }

    /// The model, in the variable `model`, and what `watch =` adds.
    fn roots(&self, errors: &mut Errors) -> Vec<Root> {
        let span = self.model.span();
        let model = Root {
            name: String::new(),
            span,
            value: code!(span => model),
            held: Held::Shared,
            argument: None,
            is_optional: false,
        };
        [model].into_iter().chain(roots::of_function(&[], &self.framing.options.watch, None, false, errors)).collect()
    }
}

pub fn snapshot(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Some(subject) = errors.take(Subject::parse(input)) else { return code!({ #errors }) };
    let Subject { import, model, framing } = &subject;
    if framing.options.view.is_some() || framing.options.check.is_some() || !framing.options.watch.is_empty() {
        errors.at(framing.span, "a snapshot takes no options: it is the default model of one value");
    }
    let (scope, roots) = (Scope::default(), subject.roots(&mut errors));
    let Pieces { site, checked, early, late, .. } = Pieces::new(&scope, framing, &roots, &mut errors);
    if let Some(result) = scope.result_in(late) {
        errors.add(result, "a snapshot has no `result`: use `assert_frame!`, or give the variable another name");
    }
    if !errors.is_empty() {
        return code!({ #errors });
    }
    let early = with_probes(&early);
    code!({ #import #site match &(#model) { model => __frame::Snapshot::pattern(&__FRAME, model, |before| { #checked #early }) } })
}

pub fn assert_frame(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let expansion = errors.take(split(input)).map(|(subject, body)| {
        let expansion = errors.take(Subject::parse(subject)).map(|subject| expand(&subject, body.clone(), &mut errors));
        expansion.filter(|_| errors.is_empty()).unwrap_or_else(|| body.into_token_stream())
    });
    code!({ #errors #expansion })
}

fn split(input: TokenStream) -> syn::Result<(TokenStream, Expr)> {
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

fn expand(subject: &Subject, mut body: Expr, errors: &mut Errors) -> TokenStream {
    let Subject { import, model, framing } = subject;
    let mut function = text(&body);
    if let Some((cut, _)) = function.char_indices().nth(60) {
        function.replace_range(cut.., "…");
    }
    let scope = Scope { function, is_async: has_word(&body, "await"), ..Scope::default() };
    let enabled = match &framing.options.check {
        Some(When::Never) => code!(false),
        Some(When::If(condition)) => code!(__frame::only_if(|| #condition)),
        _ => code!(true),
    };
    let roots = subject.roots(errors);
    let mut pieces = Pieces::new(&scope, framing, &roots, errors);
    pieces.prelude = code!(model.span() => let model = &(#model););
    let hooks = pieces.hooks(&scope, framing, &roots, &enabled, &code!(__FRAME), None);
    let (before, after, result) = (&hooks.before, &hooks.after, scope.result_in(&hooks.late));
    let mut exits = Exits::of_expression(Some(after.clone()), errors);
    exits.visit_expr_mut(&mut body);
    let has_early_exit = exits.has_early_exit;
    if let (Some(result), true) = (result, has_early_exit) {
        errors.add(result, "the call may leave the function early, and then there is no `result`: move the `?` or `return` outside the macro");
    }
    let run = match (scope.is_async, has_early_exit) {
        (true, false) => code!(let result = check.task().run(async { #body }).await;),
        (true, true) => code!(let result = #body;),
        _ if after.is_empty() => code!(let result = #body;),
        (false, _) => code!(let mut check = __frame::EveryExit(check); let check = &mut check.0; let result = #body;),
    };
    code!(#import #before #run let returned = &result; #after result)
}
