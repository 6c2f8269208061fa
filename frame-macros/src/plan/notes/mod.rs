//! Puts a note just before each use of `self` that may write, so that a check costs what the call changed.
//!
//! `uses` finds the uses, `bindings` the variables that hold a `&mut`, `place` takes each apart, and `write` spells its
//! note. Tokens cannot show whether `insert` is std's, so a note only asks, and the runtime keeps the whole place if the
//! answer is no. A note that cannot stand beside its use is taken on entry, where all of `self` can be borrowed.

mod bindings;
mod clashes;
pub mod helpers;
mod methods;
mod place;
mod uses;
mod write;

use proc_macro2::{Group, Ident, TokenStream};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr};

pub use self::methods::is_read;
use super::body::exits::Pick;
use super::reach;
use crate::syntax::source::is_shallow;
use crate::tokens::{code, has_word, regroup};

/// The most paths of fields that the runtime has bits for.
const PATHS: usize = 64;

/// How a method takes notes.
pub struct Noting {
    /// The paths of fields that it uses. It is `None` if it may write without a note.
    pub paths: Option<Vec<Vec<String>>>,
    /// Whether its callers count on its notes.
    pub is_helper: bool,
}

/// `self`, or a variable that holds a `&mut` into it.
struct Holder {
    name: Ident,
    /// For a variable, the one that holds the note of its place.
    mark: Option<Ident>,
    paths: Vec<Vec<String>>,
    /// The notes that are taken as soon as it is bound.
    prologue: TokenStream,
    /// Whether it is used in some way that cannot be followed.
    is_opaque: bool,
}

#[derive(Default)]
struct Noter {
    /// `self`, and the variables that are in scope.
    holders: Vec<Holder>,
    /// Whether the code at hand may run later or often, or must stay as it is written.
    is_detached: bool,
    /// If it is given, the notes go here and the code stays as it is.
    ahead: Option<TokenStream>,
    /// The collections whose elements have fields that may be borrowed apart.
    clashes: Vec<String>,
    /// The declarations of the variables that the statement at hand needs.
    variables: TokenStream,
    count: usize,
    /// Whether `Self` is sure to have a model.
    has_model: bool,
    /// The variables that the body binds.
    locals: Vec<Ident>,
}

impl Holder {
    fn new(name: Ident, mark: Option<Ident>) -> Self {
        Self { name, mark, paths: Vec::new(), prologue: TokenStream::new(), is_opaque: false }
    }
}

impl Noter {
    fn of(receiver: &Ident) -> Self {
        Self { holders: vec![Holder::new(receiver.clone(), None)], ..Self::default() }
    }
}

/// Whether an expression may write to `self`.
pub fn may_write(receiver: &Ident, expr: &Expr) -> bool {
    let mut noter = Noter { is_detached: true, ..Noter::of(receiver) };
    noter.visit_expr_mut(&mut expr.clone());
    noter.holders[0].is_opaque || !noter.holders[0].paths.is_empty()
}

/// The body with its notes, and the paths that they use. The exits that pick a place get notes for the caller.
pub fn take(
    (receiver, has_model): (&Ident, bool),
    body: &Group,
    picks: &mut [Pick],
) -> Option<(Group, Vec<Vec<String>>)> {
    let tokens = body.stream();
    // A note that is taken on entry could name a field that a `cfg` has removed.
    if reach::may_hide_writes(&tokens) || has_word(&tokens, "cfg") || !is_shallow(&tokens) {
        return None;
    }
    let mut block = syn::parse2::<Block>(body.to_token_stream()).ok()?;
    let mut noter = Noter {
        clashes: clashes::find(&block),
        has_model,
        locals: bindings::bound_in(&block.stmts),
        ..Noter::of(receiver)
    };
    noter.visit_block_mut(&mut block);
    let mut ahead = Vec::new();
    for pick in &*picks {
        noter.ahead = Some(TokenStream::new());
        noter.visit_expr_mut(&mut pick.written.clone());
        ahead.push(noter.ahead.take());
    }
    let Holder { paths, prologue, is_opaque, .. } = noter.holders.swap_remove(0);
    if is_opaque || paths.len() > PATHS {
        return None;
    }
    for (pick, notes) in picks.iter_mut().zip(ahead) {
        pick.notes = code!(if check.is_lent() { #notes });
    }
    let statements = &block.stmts;
    Some((regroup(body, code!(#prologue #(#statements)*)), paths))
}
