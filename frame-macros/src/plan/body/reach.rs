//! Results that keep the object borrowed and do more than pick a place, but can reach only what the frame allows whole.
//! The check runs just before such an expression, and is told where it may write.
//!
//! ```text
//! self.counts.entry(key()).or_default()
//! let argument = key(); check.reserve(..); check.reserve_key(&self.counts, &argument, ..); check; self.counts.entry(argument).or_default()
//! ```

use proc_macro2::{Ident, Literal, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Member};

use super::places::{ACCESSORS, Borrows, Picked};
use crate::plan::notes;
use crate::syntax::signature::nameable;
use crate::tokens::{code, mention, text};

const NOT_CONTAINED: &str = "cannot check this function: its result keeps a part borrowed that is not plain data, or that other parts are computed from; if the result needs only `&self`, bind it to a variable and return that; or split the function, check at the call site with `assert_frame!`, or write `#[frame(*)]`";

/// A path of a frame that ends at a part, or at some elements of one.
pub struct Allowed {
    /// The number and the name of its watched object.
    pub root: (usize, Ident),
    pub parts: Vec<String>,
    pub is_keyed: bool,
}

pub struct Reach<'a> {
    pub borrows: &'a Borrows<'a>,
    pub allowed: &'a [Allowed],
    pub exclusive: &'a [&'a Ident],
    /// Whether the expression is seen to borrow exclusively, and whether it could be taken to only pick a place.
    pub is_held: bool,
    pub is_picked: bool,
}

/// The expression that a link of a chain is applied to.
fn inner(expr: &mut Expr) -> Option<&mut Expr> {
    match expr {
        Expr::Call(call) if call.args.len() == 1 && ["Some", "Ok"].contains(&&*text(&call.func)) => {
            call.args.first_mut()
        }
        Expr::MethodCall(syn::ExprMethodCall { receiver: expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::Try(syn::ExprTry { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, op: syn::UnOp::Deref(_), .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. }) => Some(expr),
        _ => None,
    }
}

/// The links of a chain, from its start on. Each is the whole expression up to there.
fn links(value: &Expr) -> Vec<Expr> {
    let mut links: Vec<_> =
        std::iter::successors(Some(value.clone()), |link| inner(&mut link.clone()).cloned()).collect();
    links.reverse();
    links
}

fn arguments(link: &Expr) -> Vec<&Expr> {
    match link {
        Expr::MethodCall(call) => call.args.iter().collect(),
        Expr::Index(index) => vec![&index.index],
        _ => Vec::new(),
    }
}

fn calls(link: &Expr, names: &[&str]) -> bool {
    matches!(link, Expr::MethodCall(call) if names.iter().any(|name| call.method == name))
}

/// Whether a link hands on what it is given, or makes the entry that it is given.
fn only_unwraps(link: &Expr) -> bool {
    calls(
        link,
        &[
            "unwrap",
            "expect",
            "ok",
            "ok_or",
            "ok_or_else",
            "or_default",
            "or_insert",
            "or_insert_with",
            "or_insert_with_key",
        ],
    ) || matches!(link, Expr::Try(_) | Expr::Call(_) | Expr::Paren(_) | Expr::Group(_))
}

impl Reach<'_> {
    pub fn of(&self, value: &Expr) -> Option<Picked> {
        let links = links(value);
        let root = self.borrows.root(&links[0]).filter(|_| self.borrows.may_be_exclusive())?;
        let members: Vec<&Member> = links[1..]
            .iter()
            .map_while(|link| if let Expr::Field(field) = link { Some(&field.member) } else { None })
            .collect();
        let fields: Vec<_> = members
            .iter()
            .map(|member| if let Member::Named(name) = member { name.unraw().to_string() } else { text(member) })
            .collect();
        let (place, (first, later)) = (&links[fields.len()], links[fields.len() + 1..].split_first()?);
        let allowed = || self.allowed.iter().filter(|allowed| allowed.root.1 == root.name);
        let whole = allowed().find(|allowed| !allowed.is_keyed && fields.starts_with(&allowed.parts));
        let has_key =
            (calls(first, &["entry", "get_mut"]) || matches!(first, Expr::Index(_))) && arguments(first).len() == 1;
        let number =
            whole.or_else(|| allowed().find(|allowed| has_key && allowed.is_keyed && allowed.parts == fields))?.root.0;
        // An accessor of std's needs none of this, and is accepted on more parts. Only the compiler knows whose it is.
        let is_accessor =
            self.is_picked && whole.is_some() && calls(first, ACCESSORS) && later.iter().all(only_unwraps);
        let is_shared = |link: &Expr| {
            matches!(link, Expr::MethodCall(call) if notes::is_read(call)) || calls(link, &["borrow", "lock", "read"])
        };
        let is_call = |link: &&Expr| matches!(link, Expr::MethodCall(_));
        if (self.is_picked && !is_accessor) || (!self.is_held && links.iter().find(is_call).is_none_or(is_shared)) {
            return None;
        }
        let rest: Vec<_> =
            [first].into_iter().filter(|_| whole.is_some() && !is_accessor).chain(later).flat_map(arguments).collect();
        if rest.iter().any(|argument| self.may_write(argument)) {
            return None;
        }
        let (mut picked, number, name) = (Picked::default(), Literal::usize_unsuffixed(number), &root.name);
        let (ty, field) = (nameable(&root.reference()?.elem), fields.first().map_or("", String::as_str));
        let (is_contained, mut result) = (code!(__frame::is_contained::<#ty>(#field)), value.clone());
        picked.reserve = code!(const { if false { let _ = &(*__frame::never::<&#ty>()) #(.#members)*; } }; check.reserve(#number, &*#name, &[#(#fields),*]););
        picked.reserve.extend(if is_accessor {
            code!(check.require_reach(const { #is_contained } || (&__frame::Typed::at(__frame::Some(&raw const #place))).is_container());)
        } else {
            code!(value.span() => const { __frame::assert!(#is_contained, #NOT_CONTAINED) };)
        });
        let keyed = (0..later.len()).try_fold(&mut result, |link, _| inner(link))?;
        if whole.is_none() {
            let place = if fields.is_empty() { code!((*#place)) } else { place.to_token_stream() };
            keyed_by(keyed, &place, !later.iter().all(only_unwraps), &mut picked);
        } else if let (Expr::MethodCall(call), true) = (keyed, is_accessor) {
            for argument in &mut call.args {
                *argument = Expr::Verbatim(picked.hoist(argument).into_token_stream());
            }
        }
        let is_literal = matches!(value, Expr::Call(_)) && !links.iter().any(|link| matches!(link, Expr::Try(_)));
        (picked.place, picked.rest, picked.is_success) =
            (result.into_token_stream(), code!(#(#rest;)*), is_literal.then_some(true));
        Some(picked)
    }

    /// Whether an argument that is evaluated after the check may write to a watched object.
    fn may_write(&self, argument: &Expr) -> bool {
        let writes = |name: &&Ident| {
            mention(argument, &name.to_string()).is_some() && (*name != "self" || notes::may_write(name, argument))
        };
        self.borrows.mentions_holder(argument) || self.exclusive.iter().any(writes)
    }
}

/// Evaluates the key of a link before the check, and has the compiler prove that the collection is std's.
fn keyed_by(link: &mut Expr, place: &TokenStream, may_write: bool, picked: &mut Picked) {
    let (key, span) = (picked.hoist(arguments(link)[0]), link.span());
    let is_entry = calls(link, &["entry"]);
    let is_absent = if is_entry { code!(span => __frame::Entries::lacks(&#place, &#key)) } else { code!(false) };
    picked
        .reserve
        .extend(code!(span => if check.is_on() { check.reserve_key(&#place, &#key, #is_absent, #may_write); }));
    *link = Expr::Verbatim(match link {
        Expr::Index(_) => code!(span => __frame::indexed_mut(&mut #place, &#key)[#key]),
        _ if is_entry => code!(span => #place.entry(#key)),
        _ => code!(span => __frame::Container::own_mut(&mut #place).get_mut(#key)),
    });
}
