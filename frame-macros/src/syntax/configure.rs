//! `cfg` and `cfg_attr` on the methods of a block, which its attribute sees unevaluated.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use crate::syntax::function::{Block, Member};
use crate::tokens::{has_word, is_punct};

/// The predicate of a `cfg`, or of a `cfg_attr` that holds one of `words`; and what that holds.
fn predicate(attr: &Attribute, words: &[&str]) -> Option<(TokenStream, Option<TokenStream>)> {
    let Meta::List(list) = &attr.meta else { return None };
    if list.path.is_ident("cfg") {
        return Some((list.tokens.clone(), None));
    }
    let mut tokens = list.tokens.clone().into_iter();
    let predicate = tokens.by_ref().take_while(|token| !is_punct(Some(token), ',')).collect();
    let held: TokenStream = tokens.collect();
    (list.path.is_ident("cfg_attr") && words.iter().any(|word| has_word(&held, word)))
        .then_some((predicate, Some(held)))
}

/// If a method's attributes hang on a predicate, writes the block out for each of its values, under
/// `again`. The compiler drops one, and expands the other with one predicate fewer.
pub fn split(block: &mut Block, words: &[&str], again: &TokenStream) -> Option<TokenStream> {
    let (condition, _) =
        block.functions().find_map(|function| function.attrs.iter().find_map(|attr| predicate(attr, words)))?;
    let key = condition.to_string();
    let [holding, failing] = [true, false].map(|holds| {
        let mut block = Block::parse(block.to_token_stream())?;
        block.members.retain_mut(|member| {
            let Member::Function(function) = member else { return true };
            let mut is_kept = true;
            for attr in std::mem::take(&mut function.attrs) {
                match predicate(&attr, words).filter(|(predicate, _)| predicate.to_string() == key) {
                    None => function.attrs.push(attr),
                    Some((_, None)) => is_kept &= holds,
                    Some((_, Some(held))) => {
                        let held = syn::parse::Parser::parse2(Punctuated::<Meta, Token![,]>::parse_terminated, held)
                            .unwrap_or_default();
                        function
                            .attrs
                            .extend(held.into_iter().filter(|_| holds).map(|meta| Attribute { meta, ..attr.clone() }));
                    }
                }
            }
            is_kept
        });
        Some(block)
    });
    Some(quote! {
        #[cfg(#condition)] #again #holding
        #[cfg(not(#condition))] #again #failing
    })
}
