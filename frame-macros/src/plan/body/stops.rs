//! Marks each `.await` of a `#[cancel_safe]` function, so that a report can name it and a test can stop there.
//!
//! ```text
//! future.await    =>    ((future, stops.stop().await).0.await, stops.pass()).0
//! ```

use proc_macro2::{Group, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Stmt};

use crate::plan::inline::awaiting_macro;
use crate::syntax::source::is_shallow;
use crate::tokens::{code, is_word, regroup};

/// What comes before and after an `.await`. The stop has the span of the user's token, which is then its location.
fn around(span: Span) -> (TokenStream, TokenStream) {
    let stop = quote_spanned!(span => stop());
    (
        code!(if let __frame::Some(stops) = stops { stops.#stop.await }),
        code!(if let __frame::Some(stops) = stops {
            stops.pass()
        }),
    )
}

/// The place of a macro that awaits. The `select!` of a channel library, which blocks, starts with `recv` or `send`.
fn awaiting(call: &syn::Macro) -> Option<Span> {
    let first = call.tokens.clone().into_iter().next();
    let blocks = ["recv", "send"].iter().any(|word| is_word(first.as_ref(), word));
    awaiting_macro(call).filter(|_| !blocks).map(syn::Ident::span)
}

struct Marker;

impl VisitMut for Marker {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // A nested block may be moved to another task.
        if matches!(expr, Expr::Async(_) | Expr::Closure(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        match expr {
            Expr::Await(syn::ExprAwait { base, await_token, .. }) => {
                let (before, after) = around(await_token.span);
                *expr = Expr::Verbatim(code!(await_token.span => ((#base, #before).0.#await_token, #after).0));
            }
            Expr::Macro(call) if let Some(span) = awaiting(&call.mac) => {
                let before = around(span).0;
                *expr = Expr::Verbatim(code!(span => match #before { () => #call }));
            }
            _ => {}
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) = statement
            && attrs.is_empty()
            && awaiting(mac).is_some()
        {
            *statement = Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: mac.clone() }), *semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// The body with its stops. One that does not parse is left for the compiler to speak of.
pub fn marked(body: &Group) -> Group {
    let Some(Ok(mut block)) = is_shallow(&body.stream()).then(|| syn::parse2::<Block>(body.to_token_stream())) else {
        return body.clone();
    };
    Marker.visit_block_mut(&mut block);
    regroup(body, block.stmts.iter().map(ToTokens::to_token_stream).collect())
}
