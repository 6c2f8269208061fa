//! The code that runs before and after a body, whatever the shape of the function.

pub mod audit;
pub mod conditions;
pub mod frame;
mod keys;
pub mod user;

use proc_macro2::TokenStream;

#[derive(Default)]
pub struct Hooks {
    /// Statements that run before the body.
    pub before: TokenStream,
    /// Statements that run after it, with `returned` bound to a reference to the result.
    pub after: TokenStream,
    /// The user's expressions among those.
    pub late: TokenStream,
    /// Whether they need the whole of the result, for the object in it.
    pub inspects_result: bool,
    /// Whether a `check` is declared.
    pub has_check: bool,
    /// For a function of an `#[invariant]` block: when it counts as one.
    pub midway: Option<TokenStream>,
}

impl Hooks {
    /// Puts `inner` closer to the body than these.
    pub fn around(&mut self, inner: Self) {
        self.before.extend(inner.before);
        self.after = inner.after.into_iter().chain(std::mem::take(&mut self.after)).collect();
        self.late.extend(inner.late);
        self.inspects_result |= inner.inspects_result;
        self.has_check |= inner.has_check;
        self.midway = self.midway.take().or(inner.midway);
    }
}
