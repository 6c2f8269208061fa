//! Writes a theory as the constant that the runtime interprets.

use proc_macro2::{Ident, Span, TokenStream};

use super::parse::Role;
use super::theory::{MAIN, Term, Theory};
use crate::tokens::code;

fn term(tree: &Term) -> TokenStream {
    match tree {
        Term::Variable(index) => code!(__spec::Term::Variable(#index)),
        Term::Int(int) => code!(__spec::Term::Constant(__spec::Value::Int(#int))),
        Term::Bool(truth) => code!(__spec::Term::Constant(__spec::Value::Bool(#truth))),
        Term::Apply(index, arguments) => {
            let arguments = arguments.iter().map(term);
            code!(__spec::Term::Apply(#index, &[#(#arguments),*]))
        }
        Term::Builtin(name, arguments) => {
            let (name, arguments) = (Ident::new(name, Span::mixed_site()), arguments.iter().map(term));
            code!(__spec::Term::Builtin(__spec::Builtin::#name, &[#(#arguments),*]))
        }
    }
}

pub fn of(theory: &Theory<'_>) -> TokenStream {
    let sorts = theory.sorts.iter().map(|sort| &sort.name);
    let operations = theory.operations.iter().map(|operation| {
        let (name, parameters, result, owner) = (&operation.declared.name.text, &operation.parameters, operation.result, operation.owner);
        let is_constructor = operation.declared.role == Role::Constructor;
        let domain = operation.domain.as_ref().map(|(formula, text)| (term(formula), text)).map_or_else(|| code!(None), |(formula, text)| code!(Some((#formula, #text))));
        code!(__spec::Operation { name: #name, owner: #owner, is_constructor: #is_constructor, parameters: &[#(#parameters),*], result: #result, domain: __frame::#domain })
    });
    let axioms = theory.axioms.iter().filter(|axiom| axiom.owner == MAIN).map(|axiom| {
        let (text, [left, right, condition]) = (axiom.text, [&axiom.left, &axiom.right, &axiom.condition].map(term));
        let variables = axiom.variables.iter().map(|(name, sort)| code!((#name, #sort)));
        code!(__spec::Axiom { text: #text, variables: &[#(#variables),*], left: #left, right: #right, condition: #condition })
    });
    code!(&__spec::Theory { sorts: &[#(#sorts),*], operations: &[#(#operations),*], axioms: &[#(#axioms),*] })
}
