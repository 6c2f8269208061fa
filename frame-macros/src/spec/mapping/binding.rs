//! What both forms of mapping share: the types that stand for the sorts, and the impl of `Refines`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Generics, Path, Token, Type, token};

use crate::spec::declare::Carried;
use crate::spec::tables;
use crate::spec::theory::{BOOL, INT, MAIN, Operation, SortId, Theory, count};
use crate::syntax::signature::is_primitive;
use crate::tokens::{Errors, code};

/// `Queue[T]`, and any `Bag = VecBag<T>`.
#[derive(Clone)]
pub struct Target {
    pub path: Path,
    pub arguments: Vec<Type>,
    pub named: Vec<(Ident, Type)>,
}

impl Parse for Target {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let path = Path::parse_mod_style(input)
            .map_err(|error| syn::Error::new(error.span(), "expected a specification, as in `Stack[T]`"))?;
        let mut target = Self { path, arguments: Vec::new(), named: Vec::new() };
        if input.peek(token::Bracket) {
            let inside;
            syn::bracketed!(inside in input);
            target.arguments.extend(inside.parse_terminated(Type::parse, Token![,])?);
        }
        target.parse_named(input).map(|()| target)
    }
}

impl Target {
    pub fn parse_named(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        while input.parse::<Option<Token![,]>>()?.is_some() && input.peek(syn::Ident) {
            self.named.push((input.parse()?, input.parse::<Token![=]>().and_then(|_| input.parse())?));
        }
        Ok(())
    }
}

/// One way to carry out an operation.
pub struct Method {
    pub operation: usize,
    pub name: String,
    /// How the runtime's `Receiver` says that its arguments differ from the operation's.
    pub receiver: &'static str,
    /// An expression that computes an `Outcome` from `call`.
    pub body: TokenStream,
}

pub struct Binding<'a> {
    pub theory: Theory<'a>,
    carried: &'a Carried,
    /// The type of each sort.
    pub types: Vec<TokenStream>,
}

impl<'a> Binding<'a> {
    /// With `is_whole`, every other sort must be bound too.
    pub fn new(
        carried: &'a Carried,
        target: &Target,
        this: &Type,
        is_whole: bool,
        errors: &mut Errors,
    ) -> Option<Self> {
        let (theory, before) = (Theory::new(&carried.module, carried.index, &mut Errors::default()), errors.len());
        let name = &theory.specification.name.text;
        if target.arguments.len() != theory.parameters().len() {
            errors.add(
                &target.path,
                format!(
                    "`{name}` has {}: give a type for each, as in `{name}[T]`",
                    count(theory.parameters().len(), "parameter")
                ),
            );
        }
        if is_primitive(this) && theory.sorts.len() > MAIN + 1 {
            errors.add(
                this,
                format!(
                    "only a closed specification maps to a primitive, and `{name}` uses the sort `{}`",
                    theory.sorts[MAIN + 1].name
                ),
            );
        }
        let mut types = vec![code!(__spec::Int), code!(__frame::bool), this.to_token_stream()];
        types.extend(target.arguments.iter().map(ToTokens::to_token_stream));
        let is_named = |sort: SortId, name: &Ident| {
            *name == theory.sorts[sort].name
                || theory.sorts[sort].specification.is_some_and(|index| *name == carried.module[index].name.text)
        };
        for sort in theory.others().filter(|_| is_whole) {
            match target.named.iter().find(|(name, _)| is_named(sort, name)) {
                Some((_, ty)) => types.push(ty.to_token_stream()),
                None => errors.add(
                    &target.path,
                    format!(
                        "`{name}` uses the sort `{0}`: say which type refines it, with `, {0} = Type`",
                        theory.sorts[sort].name
                    ),
                ),
            }
        }
        for (unknown, _) in target.named.iter().filter(|(name, _)| theory.others().all(|sort| !is_named(sort, name))) {
            errors.add(unknown, format!("`{name}` uses no other sort named `{unknown}`"));
        }
        (errors.len() == before).then_some(Self { theory, carried, types })
    }

    pub fn import(&self) -> TokenStream {
        let krate = &self.carried.krate;
        code!(use #krate::{__private as __frame, __spec};)
    }

    /// The impl for a sort, by the trait that it is found through. Its marker is left to inference.
    pub fn refines(&self, sort: SortId, marker: &TokenStream) -> (TokenStream, TokenStream) {
        let texts: Vec<_> = self.carried.module.iter().map(|specification| &specification.text).collect();
        let id = Literal::u64_unsuffixed(
            BuildHasherDefault::<DefaultHasher>::default().hash_one((texts, self.theory.sorts[sort].specification)),
        );
        let (this, arguments) =
            (&self.types[sort], self.theory.sorts[sort].arguments.iter().map(|&argument| &self.types[argument]));
        (
            code!(this.span() => __spec::Spec<#id>),
            code!(this.span() => __spec::Refines<#marker, #this, (#(__spec::Store<#arguments>,)*)>),
        )
    }

    pub fn mapping(&self, sort: SortId) -> TokenStream {
        let (spec, refines) = self.refines(sort, &code!(_));
        code!(spec.span() => <#spec as #refines>)
    }

    /// The variable that holds the values of a sort.
    pub fn store(sort: SortId) -> Ident {
        crate::tokens::local(&format!("store{sort}"))
    }

    /// Binds the stores of the first sorts: all that a mapping's user must know of.
    pub fn new_stores(&self) -> TokenStream {
        (INT..self.theory.parameters().end).map(|sort| self.new_store(sort)).collect()
    }

    fn new_store(&self, sort: SortId) -> TokenStream {
        let (store, ty, mapping) = (Self::store(sort), &self.types[sort], self.mapping(sort));
        match self.theory.sorts[sort].specification {
            _ if sort <= BOOL => code!(let #store = __spec::Store::<#ty>::builtin();),
            Some(_) => code!(let #store = __spec::Store::<#ty>::new(#sort, #mapping::equal);),
            None => code!(ty.span() => let #store = __spec::Store::<#ty>::new(#sort, ::core::cmp::PartialEq::eq);),
        }
    }

    /// The stores of some sorts, as a tuple.
    pub fn stores(sorts: impl IntoIterator<Item = SortId>) -> TokenStream {
        let stores = sorts.into_iter().map(Self::store);
        code!((#(__frame::Clone::clone(&#stores),)*))
    }

    /// A function `convert` whose error, where a type does not fit, is in the specification's words.
    pub fn converter(operation: &Operation<'_>) -> TokenStream {
        let message = format!("`{{Self}}` does not fit `{}`, where it meets `{{To}}`", operation.declared.text);
        code! {
            #[diagnostic::on_unimplemented(message = #message, label = "this type is not that of the sort", note = "`int` takes any integer type; arguments and results may be borrowed")]
            trait Fits<To, How> { fn fit(self) -> __frame::Option<To>; }
            #[diagnostic::do_not_recommend]
            impl<From: __spec::Convert<To, How>, To, How> Fits<To, How> for From { fn fit(self) -> __frame::Option<To> { self.convert() } }
            fn convert<To, From: Fits<To, How>, How>(from: From) -> __frame::Option<To> { from.fit() }
        }
    }

    /// The outcome of an operation whose value is in `result`.
    pub fn outcome(&self, operation: &Operation<'_>, span: Span) -> TokenStream {
        let (store, ty) = (Self::store(operation.result), &self.types[operation.result]);
        if operation.declared.is_partial {
            code!(span => #store.partial(convert::<__spec::Partial<#ty>, _, _>(result)))
        } else {
            code!(span => #store.total(convert::<#ty, _, _>(result)))
        }
    }

    /// The same for one whose value is in `subject`, whatever else it gave.
    pub fn mutated(operation: &Operation<'_>, subject: &Ident) -> TokenStream {
        let (store, is_partial) = (Self::store(MAIN), operation.declared.is_partial);
        code!({
            use __spec::{IfFallible as _, IfInfallible as _};
            let is_refused = #is_partial && (&__spec::Returned(&result)).is_refusal();
            ::core::mem::drop(result);
            if is_refused { __spec::Outcome::Refused } else { #store.total(__frame::Some(#subject)) }
        })
    }

    /// Reports each operation that no method carries out.
    pub fn check_coverage(
        &self,
        methods: &[Method],
        at: impl ToTokens,
        remedy: impl Fn(&str) -> String,
        errors: &mut Errors,
    ) {
        for (_, operation) in
            self.theory.own().filter(|(index, _)| methods.iter().all(|method| method.operation != *index))
        {
            errors.add(
                &at,
                format!(
                    "nothing is mapped to `{}`: {}",
                    operation.declared.text,
                    remedy(&operation.declared.name.text)
                ),
            );
        }
    }

    pub fn implement(&self, generics: &Generics, methods: &[Method], equal: Option<TokenStream>) -> TokenStream {
        let (theory, (params, _, bounds), (spec, refines), import) =
            (&self.theory, generics.split_for_impl(), self.refines(MAIN, &code!(Mapping)), self.import());
        let (this, own, table) = (&self.types[MAIN], Self::store(MAIN), tables::of(theory));
        let equal = equal.unwrap_or_else(|| code!(this.span() => ::core::cmp::PartialEq::eq(a, b)));
        let described = methods.iter().map(|Method { operation, name, receiver, .. }| {
            let receiver = Ident::new(receiver, Span::mixed_site());
            code!(__spec::Method { operation: #operation, name: #name, receiver: __spec::Receiver::#receiver })
        });
        let (numbers, bodies) = (0..methods.len(), methods.iter().map(|method| &method.body));
        let (parameters, others): (Vec<_>, Vec<_>) =
            (theory.parameters().map(Self::store).collect(), theory.others().map(Self::store).collect());
        let (parameter_types, other_types) = (&self.types[theory.parameters()], &self.types[theory.others()]);
        let builtins: TokenStream = [INT, BOOL].map(|sort| self.new_store(sort)).into_iter().collect();
        let new_others: TokenStream = theory.others().map(|sort| self.new_store(sort)).collect();
        let connections = (MAIN..theory.sorts.len()).map(|sort| self.connect(sort));
        code! {
            const _: () = {
                #import
                pub struct Mapping;
                impl #params #refines for #spec #bounds {
                    type Others = (#(__spec::Store<#other_types>,)*);
                    const METHODS: &'static [__spec::Method] = &[#(#described),*];

                    fn equal(a: &#this, b: &#this) -> __frame::bool { #equal }

                    fn operate(call: &__spec::Call<'_>, #own: &__spec::Store<#this>, (#(#parameters,)*): &(#(__spec::Store<#parameter_types>,)*), (#(#others,)*): &Self::Others) -> __frame::Option<__spec::Outcome> {
                        #builtins
                        __frame::Some(match call.method { #(#numbers => { #bodies })* _ => return __frame::None })
                    }

                    fn machine<'__machine>(#own: __spec::Store<#this>, (#(#parameters,)*): (#(__spec::Store<#parameter_types>,)*)) -> (__spec::Machine<'__machine>, Self::Others)
                    where (#this, (#(__spec::Store<#parameter_types>,)*), Self::Others): '__machine {
                        #builtins #new_others
                        let mut machine = __spec::Machine::new(const { #table }, __frame::type_name::<#this>);
                        #(#connections)*
                        (machine, (#(#others,)*))
                    }
                }
            };
        }
    }

    /// Adds the values of a sort to the machine, and its operations if it has any.
    fn connect(&self, sort: SortId) -> TokenStream {
        let (store, known) = (Self::store(sort), &self.theory.sorts[sort]);
        let Some(index) = known.specification else { return code!(machine.hold(&#store);) };
        // Its own mapping takes the sorts that it uses in the order in which it met them.
        let theirs = Theory::new(&self.carried.module, index, &mut Errors::default());
        let others = theirs.others().filter_map(|other| {
            self.theory.sorts.iter().position(|sort| sort.specification == theirs.sorts[other].specification)
        });
        let (own, parameters, others, first) = (
            Self::stores([sort]),
            Self::stores(known.arguments.iter().copied()),
            Self::stores(others),
            known.operations,
        );
        let mapping = if sort == MAIN {
            let (_, refines) = self.refines(MAIN, &code!(Mapping));
            code!(<Self as #refines>)
        } else {
            self.mapping(sort)
        };
        code! {
            machine.hold(&#store);
            let stores = (#own.0, #parameters, #others);
            machine.connect(#first, #mapping::METHODS, move |call| #mapping::operate(call, &stores.0, &stores.1, &stores.2));
        }
    }
}
