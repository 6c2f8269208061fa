//! Marks each `.await` of a `#[cancel_safe]` function, so that a report can name it and a test can stop there.
//!
//! ```text
//! future.await    =>    ((future, stops.stop().await).0.await, stops.pass()).0
//! ```

use proc_macro2::Group;
use quote::{ToTokens, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr};

use crate::syntax::source::is_shallow;
use crate::tokens::{code, regroup};

struct Marker;

impl VisitMut for Marker {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        // A nested block may be moved to another task.
        if matches!(expr, Expr::Async(_) | Expr::Closure(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Await(syn::ExprAwait { base, await_token, .. }) = expr {
            // The stop has the span of the user's `await`, which is then its location.
            let stop = quote_spanned!(await_token.span => stop());
            let (before, after) = (
                code!(if let __frame::Some(stops) = stops { stops.#stop.await }),
                code!(if let __frame::Some(stops) = stops {
                    stops.pass()
                }),
            );
            *expr = Expr::Verbatim(code!(await_token.span => ((#base, #before).0.#await_token, #after).0));
        }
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
