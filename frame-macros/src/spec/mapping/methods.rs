//! `#[refines]`: maps the methods of an impl block or a trait, and monitors them.

use proc_macro2::{Group, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, Generics, Pat, Type};

use super::binding::{Binding, Method, Target};
use crate::spec::declare::Carried;
use crate::spec::theory::{BOOL, INT, MAIN, Operation, count};
use crate::syntax::function::{Block, Function};
use crate::syntax::marker::{Kind, Marker};
use crate::syntax::signature::{self, Hold};
use crate::tokens::{Errors, bare, code, head, is_named, local, substitute};

fn is_called(attr: &Attribute, name: &str) -> bool {
    attr.path().segments.last().is_some_and(|segment| segment.ident == name)
}

pub fn expand(arguments: &TokenStream, item: TokenStream) -> TokenStream {
    let target = syn::parse2::<Target>(arguments.clone());
    let misplaced = || {
        syn::Error::new(
            Span::call_site(),
            "`#[refines]` goes on an impl block or a trait; for a type that is not yours, write `refinement!`",
        )
    };
    match (target, Block::parse(item.clone())) {
        (Ok(Target { path, .. }), Some(_)) => quote!(#path! { refines (#arguments) #item }),
        (Err(error), Some(mut block)) => {
            block.functions().for_each(|function| function.attrs.retain(|attr| !is_called(attr, "op")));
            quote!(#block).into_iter().chain(error.into_compile_error()).collect()
        }
        (_, None) => item.into_iter().chain(misplaced().into_compile_error()).collect(),
    }
}

/// Whose methods are mapped.
struct Owner {
    this: Type,
    generics: Generics,
    /// What comes before `::method` in a call.
    prefix: TokenStream,
}

impl Owner {
    fn of(block: &Block) -> Option<Self> {
        if let Some(header) = block.as_impl() {
            let (this, as_trait) = (*header.self_ty, header.trait_.map(|(path, _)| code!(as #path)));
            return Some(Self { prefix: code!(<#this #as_trait>), this, generics: header.generics });
        }
        let header = block.as_trait()?;
        let (name, (_, arguments, _), mut generics) =
            (&header.ident, header.generics.split_for_impl(), header.generics.clone());
        generics.params.push(syn::parse_quote!(__Self: #name #arguments));
        generics.where_clause = syn::parse2(substitute(&generics.where_clause, "Self", &code!(__Self))).ok().flatten();
        Some(Self {
            this: syn::parse_quote_spanned!(name.span()=> __Self),
            prefix: code!(<__Self as #name #arguments>),
            generics,
        })
    }
}

pub fn resume(carried: &Carried, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<TokenStream> {
    let (target, item) = (syn::parse2::<Target>(input.parse::<Group>()?.stream())?, input.parse::<TokenStream>()?);
    let Some((owner, mut block)) = Block::parse(item.clone()).and_then(|block| Some((Owner::of(&block)?, block)))
    else {
        return Ok(item);
    };
    let is_last = !block.attrs.iter().any(|attr| is_called(attr, "refines"));
    let bind = |this: &Type, errors: &mut Errors| {
        let mut target = target.clone();
        for ty in target.arguments.iter_mut().chain(target.named.iter_mut().map(|(_, ty)| ty)) {
            *ty = syn::parse2(substitute(&*ty, "Self", &this.to_token_stream())).unwrap_or_else(|_| ty.clone());
        }
        Binding::new(carried, &target, this, true, errors)
    };
    let bindings = (!carried.module.is_empty())
        .then(|| Some((bind(&owner.this, errors)?, bind(&syn::parse_quote!(Self), &mut Errors::default())?)))
        .flatten();
    let (mut methods, mut monitors, krate) = (Vec::new(), Vec::new(), carried.krate.to_token_stream());
    for (index, function) in block.functions().enumerate() {
        for operation in
            bindings.iter().flat_map(|(binding, _)| mapped_to(function, binding, is_last, errors)).collect::<Vec<_>>()
        {
            let Some((binding, inside)) = &bindings else { continue };
            let mapper = Mapper { binding, owner: &owner, operation: &binding.theory.operations[operation] };
            let (receiver, body) = errors
                .take(mapper.receiver(function))
                .map_or_default(|receiver| (receiver, mapper.body(function, receiver)));
            if !body.is_empty() && function.sig.constness.is_none() {
                monitors.push((index, mapper.monitor(inside, function, methods.len(), receiver)));
            }
            methods.push(Method { operation, name: function.sig.ident.unraw().to_string(), receiver, body });
        }
        function.attrs.retain(|attr| !is_last || !is_called(attr, "op"));
    }
    let mut mapping = None;
    if let Some((binding, _)) = &bindings {
        binding.check_coverage(
            &methods,
            &target.path,
            |name| format!("name a method `{}`, or mark one `#[op({name})]`", snake_case(name)),
            errors,
        );
        mapping = errors.is_empty().then(|| binding.implement(&owner.generics, &methods, None));
    }
    for (index, monitor) in monitors.iter().filter(|_| mapping.is_some()) {
        block
            .functions()
            .skip(*index)
            .take(1)
            .for_each(|function| Marker::new(Kind::Monitor, monitor).attach(function, Some(&krate)));
    }
    if block.as_trait().is_some() && is_last && !block.attrs.iter().any(|attr| is_called(attr, "contract")) {
        block.attrs.insert(0, syn::parse_quote!(#[#krate::contract(crate = #krate)]));
    }
    Ok(quote!(#block #mapping))
}

fn snake_case(name: &str) -> String {
    let letter = |(index, letter): (usize, char)| {
        (letter.is_uppercase() && index > 0).then_some('_').into_iter().chain(letter.to_lowercase())
    };
    let operator =
        [("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")].into_iter().find(|(symbol, _)| *symbol == name);
    operator.map_or_else(|| name.char_indices().flat_map(letter).collect(), |(_, word)| word.to_owned())
}

/// The operations that a method carries out. Each `#[op]` that is used leaves a note of that.
fn mapped_to(function: &mut Function, binding: &Binding<'_>, is_last: bool, errors: &mut Errors) -> Vec<usize> {
    let find = |test: &dyn Fn(&str) -> bool| {
        binding.theory.own().find(|(_, operation)| test(&operation.declared.name.text)).map(|(index, _)| index)
    };
    let mut operations = Vec::new();
    if !function.attrs.iter().any(|attr| is_called(attr, "op")) {
        return find(&|name| function.sig.ident.unraw() == snake_case(name)).into_iter().collect();
    }
    for attr in function.attrs.iter_mut().filter(|attr| is_called(attr, "op")) {
        let written = attr
            .meta
            .require_list()
            .map_or_default(|list| list.tokens.to_string().replace([' ', '\n'], "").replace("r#", ""));
        let is_used = attr.path().segments.len() > 1;
        let found: Vec<_> =
            written.split(',').map(|name| find(&|known| known == name || format!("_{known}_") == name)).collect();
        operations.extend(found.iter().flatten());
        if found.iter().any(Option::is_some) {
            let arguments = attr.meta.require_list().map(|list| list.tokens.clone()).ok();
            *attr = syn::parse_quote!(#[used::op(#arguments)]);
        } else if is_last && !is_used {
            let known: Vec<_> = binding.theory.own().map(|(_, operation)| &*operation.declared.name.text).collect();
            errors.add(
                &attr.meta,
                format!(
                    "`{}` has no operation `{written}`: expected one of `{}`",
                    binding.theory.specification.name.text,
                    known.join("`, `")
                ),
            );
        }
    }
    operations
}

struct Mapper<'m, 'a> {
    binding: &'m Binding<'a>,
    owner: &'m Owner,
    operation: &'m Operation<'a>,
}

fn is_fallible(output: &Type) -> bool {
    head(output).is_some_and(|head| head.ident == "Option" || head.ident.to_string().ends_with("Result"))
}

impl Mapper<'_, '_> {
    /// How the method's parameters line up with the operation's, if they can.
    fn receiver(&self, function: &Function) -> syn::Result<&'static str> {
        let (Operation { declared, parameters, result, .. }, sig) = (self.operation, &function.sig);
        let (text, output) = (&declared.text, signature::output(sig));
        if sig.asyncness.is_some() || matches!(sig.safety, syn::Safety::Unsafe(_)) {
            return Err(syn::Error::new_spanned(
                &sig.ident,
                format!("`{text}` cannot be an `async` or `unsafe` method: the monitor must be free to call it"),
            ));
        }
        if *result == BOOL && !declared.is_partial && !is_named(&output, &["bool"]) {
            return Err(syn::Error::new_spanned(
                &sig.ident,
                format!("`{text}` is a predicate, so its method must return `bool`"),
            ));
        }
        if let Some(pattern) = sig
            .inputs
            .iter()
            .find(|input| matches!(input, FnArg::Typed(typed) if !matches!(*typed.pat, Pat::Ident(_) | Pat::Wild(_))))
        {
            return Err(syn::Error::new_spanned(
                pattern,
                "the monitor needs this argument whole: give it a name, and take it apart in the body",
            ));
        }
        let is_constructor = declared.role == crate::spec::parse::Role::Constructor;
        match (sig.inputs.len(), parameters.len(), sig.receiver().is_some()) {
            (found, expected, _) if found == expected => Ok("AsDeclared"),
            (1, 0, true) => Ok("Extra"),
            (found, expected, false) if is_constructor && found + 1 == expected && parameters[0] == MAIN => {
                Ok("Ignored")
            }
            (found, expected, _) => Err(syn::Error::new_spanned(
                &sig.ident,
                format!(
                    "`{text}` takes {}, but this method takes {found}, `self` included",
                    count(expected, "argument")
                ),
            )),
        }
    }

    /// The sort of each parameter of the method.
    fn sorts(&self, receiver: &str) -> Vec<usize> {
        if receiver == "Extra" {
            vec![MAIN]
        } else {
            self.operation.parameters[usize::from(receiver == "Ignored")..].to_vec()
        }
    }

    fn body(&self, function: &Function, receiver: &str) -> TokenStream {
        let (mut statements, mut arguments, mut subject) = (Binding::converter(self.operation), Vec::new(), None);
        for (index, (input, sort)) in function.sig.inputs.iter().zip(self.sorts(receiver)).enumerate() {
            let ty: Type = match input {
                FnArg::Receiver(_) => {
                    signature::bound_by(input)[0].ty.clone().unwrap_or_else(|| syn::parse_quote!(Self))
                }
                FnArg::Typed(typed) => (*typed.ty).clone(),
            };
            let (name, held, store, span) = (
                local(&format!("argument{index}")),
                local(&format!("held{index}")),
                Binding::store(sort),
                input.span(),
            );
            let spelt = |ty: &Type| substitute(signature::nameable(ty), "Self", &self.owner.this.to_token_stream());
            let (ty, lend) = match bare(&ty) {
                Type::Reference(reference) if reference.mutability.is_some() => (spelt(&reference.elem), code!(&mut)),
                Type::Reference(reference) if sort == INT => (spelt(&reference.elem), code!(&)),
                Type::Reference(syn::TypeReference { elem, .. }) => (spelt(&syn::parse_quote!(&#elem)), code!()),
                _ if crate::tokens::has_word(&ty, "impl") => (self.binding.types[sort].clone(), code!()),
                _ => (spelt(&ty), code!()),
            };
            subject =
                subject.or((index == 0 && sort == MAIN && lend.to_string().contains("mut")).then(|| name.clone()));
            statements.extend(
                code!(span => let #held = #store.get(call, #index)?; let mut #name = convert::<#ty, _, _>(&*#held)?;),
            );
            arguments.push(code!(#lend #name));
        }
        let (prefix, name, output) = (&self.owner.prefix, &function.sig.ident, signature::output(&function.sig));
        let outcome = match subject.filter(|_| self.operation.result == MAIN) {
            Some(subject) => Binding::mutated(self.operation, &subject),
            None => self
                .binding
                .outcome(self.operation, if signature::is_unit(&output) { name.span() } else { output.span() }),
        };
        code!(#statements let result = #prefix::#name(#(#arguments),*); #outcome)
    }

    /// What runs before the body. `binding` knows the type as `Self`.
    fn monitor(&self, binding: &Binding<'_>, function: &mut Function, number: usize, receiver: &str) -> TokenStream {
        let mut arguments = Vec::new();
        for (index, (input, sort)) in function.sig.inputs.iter_mut().zip(self.sorts(receiver)).enumerate() {
            if let FnArg::Typed(typed) = input
                && matches!(*typed.pat, Pat::Wild(_))
            {
                let name = local(&format!("_argument{index}"));
                *typed.pat = syn::parse_quote!(#name);
            }
            let (Some(argument), store, ty) =
                (signature::bound_by(input).pop(), Binding::store(sort), &binding.types[sort])
            else {
                continue;
            };
            let (name, lend) = (&argument.name, if argument.hold == Hold::Owned { code!(&) } else { code!(&*) });
            arguments.push(if sort == MAIN {
                code!(#store.cloned(#lend #name))
            } else {
                code!(input.span() => #store.total(convert::<#ty, _, _>(#lend #name)))
            });
        }
        let (import, converter, stores, mapping) =
            (binding.import(), Binding::converter(self.operation), binding.new_stores(), binding.mapping(MAIN));
        let (own, parameters, others) = (
            Binding::stores([MAIN]),
            Binding::stores(binding.theory.parameters()),
            binding.theory.others().map(Binding::store),
        );
        let is_fallible = is_fallible(&signature::output(&function.sig));
        code! {
            #import #converter #stores
            let (machine, (#(#others,)*)) = #mapping::machine(#own.0, #parameters);
            machine.monitor(#number, #is_fallible, &[#(#arguments),*]);
        }
    }
}
