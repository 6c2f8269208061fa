//! A function that only returns an async block, as `#[async_trait]` writes them. What is checked is
//! the running of the future, not its making.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::visit_mut::VisitMut;
use syn::{Signature, Type};

use crate::syntax::signature::output;
use crate::tokens::{is_word, regroup};

pub struct Returned {
    pub output: Type,
    pub body: Group,
    /// The tokens of `Box::pin`, and its parentheses.
    pin: Option<(Vec<TokenTree>, Group)>,
    keywords: [TokenTree; 2],
}

/// The first `Output = T` in a type.
fn future_output(mut ty: Type) -> Option<Type> {
    struct Output(Option<Type>);
    impl VisitMut for Output {
        fn visit_assoc_type_mut(&mut self, assoc: &mut syn::AssocType) {
            if assoc.ident == "Output" && self.0.is_none() {
                self.0 = Some(assoc.ty.clone());
            }
        }
    }
    let mut found = Output(None);
    found.visit_type_mut(&mut ty);
    let alias = crate::tokens::head(&ty).filter(|head| head.ident.to_string().ends_with("BoxFuture"));
    found.0.or_else(|| crate::tokens::type_arguments(alias?).next().cloned())
}

impl Returned {
    pub fn find(sig: &Signature, body: &Group) -> Option<Self> {
        let tokens: Vec<_> = body.stream().into_iter().collect();
        let (pin, block) = match &tokens[..] {
            [path @ .., TokenTree::Group(inside)]
                if inside.delimiter() == Delimiter::Parenthesis && is_word(path.last(), "pin") =>
            {
                let is_path = path
                    .iter()
                    .all(|token| matches!(token, TokenTree::Ident(_)) || crate::tokens::is_punct(Some(token), ':'));
                (Some(is_path.then(|| (path.to_vec(), inside.clone()))?), inside.stream().into_iter().collect())
            }
            _ => (None, tokens),
        };
        let [first, second, TokenTree::Group(body)] = <[TokenTree; 3]>::try_from(block).ok()? else { return None };
        let is_async_block =
            is_word(Some(&first), "async") && is_word(Some(&second), "move") && sig.asyncness.is_none();
        Some(Self {
            output: future_output(output(sig)).filter(|_| is_async_block)?,
            body,
            pin,
            keywords: [first, second],
        })
    }

    pub fn with_body(&self, statements: &TokenStream) -> TokenStream {
        let (keywords, body) = (&self.keywords, regroup(&self.body, statements.clone()));
        let block = quote::quote!(#(#keywords)* #body);
        let Some((path, parentheses)) = &self.pin else { return block };
        let arguments = regroup(parentheses, block);
        quote::quote!(#(#path)* #arguments)
    }
}
