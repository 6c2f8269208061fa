//! Plans `assert_frame!` and `snapshot!`, which put frames on expressions.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::body::exits::{Exits, Leaving};
use super::frame::FrameCheck;
use super::framing::Framing;
use super::roots::{self, Held, Root, Source};
use super::scope::{Scope, Switch};
use crate::syntax::inline::{Subject, split_call};
use crate::tokens::{Errors, code, has_word, text};

/// A frame on the value of an expression, which its paths know as the variable `model`.
pub struct Pattern {
    pub krate: TokenTree,
    pub model: Expr,
    pub frame: FrameCheck,
}

impl Pattern {
    fn plan(Subject { krate, model, frame }: Subject, errors: &mut Errors) -> Self {
        let mut framing = Framing::new(Span::call_site());
        framing.add(frame, Span::call_site(), errors);
        let own = Root::new(String::new(), model.span(), Source::Expr(code!(model.span() => *model)), Held::Shared);
        let roots = [own].into_iter().chain(roots::of_function(&[], &framing, false, errors)).collect();
        Self { krate, model, frame: FrameCheck::new(&mut Scope::default(), &framing, roots, errors) }
    }

    pub fn new(input: TokenStream) -> Result<Self, Errors> {
        let mut errors = Errors::default();
        let Some(subject) = errors.take(Subject::parse(input)) else { return Err(errors) };
        let options = &subject.frame.options;
        if options.view.is_some() || options.check.is_some() || !options.watch.is_empty() {
            errors.at(Span::call_site(), "a snapshot takes no options: it is the default model of one value");
        }
        let pattern = Self::plan(subject, &mut errors);
        if let Some(result) = Scope::default().result_in(&pattern.frame.late) {
            errors.add(result, "a snapshot has no `result`: use `assert_frame!`, or give the variable another name");
        }
        if errors.is_empty() { Ok(pattern) } else { Err(errors) }
    }
}

pub struct AssertFrame {
    pub pattern: Pattern,
    /// What reports call the body.
    pub name: String,
    /// The body. If it has an early exit, that gives an `Err` of the value to return.
    pub body: Expr,
    pub is_async: bool,
    pub has_early_exit: bool,
}

impl AssertFrame {
    /// The errors come with the body, if that could be parsed.
    pub fn new(input: TokenStream) -> Result<Self, (Errors, TokenStream)> {
        let mut errors = Errors::default();
        let Some((subject, mut body)) = errors.take(split_call(input)) else {
            return Err((errors, TokenStream::new()));
        };
        let written = body.to_token_stream();
        let Some(subject) = errors.take(Subject::parse(subject)) else { return Err((errors, written)) };
        let mut pattern = Pattern::plan(subject, &mut errors);
        if let Switch::Default = pattern.frame.switch {
            pattern.frame.switch = Switch::Always;
        }
        let (mut name, is_async) = (text(&body), awaits(&body));
        if let Some((cut, _)) = name.char_indices().nth(60) {
            name.replace_range(cut.., "…");
        }
        let has_early_exit = Exits::of_expression(
            &mut body,
            if is_async { Leaving::AsyncExpression } else { Leaving::Expression },
            &mut errors,
        );
        if let (Some(result), true) = (Scope::default().result_in(&pattern.frame.late), has_early_exit) {
            errors.add(result, "the call may leave the function early, and then there is no `result`: move the `?` or `return` outside the macro");
        }
        if errors.is_empty() {
            Ok(Self { pattern, name, body, is_async, has_early_exit })
        } else {
            Err((errors, written))
        }
    }
}

/// The name of a macro, if it is one of those that are known to await.
pub fn awaiting_macro(call: &syn::Macro) -> Option<&syn::Ident> {
    let name = &call.path.segments.last()?.ident;
    ["join", "try_join", "select", "select_biased"].iter().any(|known| name == known).then_some(name)
}

/// Whether an expression is seen to await. One whose `.await` is hidden in some other macro does not compile.
pub fn awaits(expr: &Expr) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= matches!(expr, Expr::Await(_));
            if !matches!(expr, Expr::Async(_) | Expr::Closure(_)) {
                visit::visit_expr(self, expr);
            }
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            self.0 |=
                awaiting_macro(call).is_some() || (has_word(&call.tokens, "await") && !has_word(&call.tokens, "async"));
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut search = Search(false);
    search.visit_expr(expr);
    search.0
}
