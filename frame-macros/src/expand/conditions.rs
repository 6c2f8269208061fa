//! Writes the tests of preconditions, postconditions and invariants.
//!
//! ```text
//! #[requires(i < n)]
//! if enabled { let _ = match (&i, &n) { (left, right) => *left < *right || { Failure { .. }.raise(); false } }; }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{Function, Hooks};
use crate::plan::conditions::{Contract, Form, Moments, Operand, Role, Side, Test};
use crate::plan::mentions::{Mention, Origin};
use crate::plan::scope::{Old, Switch, Taken};
use crate::syntax::signature::{Hold, is_opaque, is_primitive};
use crate::tokens::{code, field, head, is_named, local, rename, text, type_arguments};

pub(super) fn old_value(Old { name, value, taken, .. }: &Old) -> TokenStream {
    match taken {
        Taken::AsItIs => value.clone(),
        Taken::Cloned => code!(name.span() => __frame::Clone::clone(&#value)),
        Taken::ClonedField => {
            let field = field(value);
            code!(name.span() => #field.with(__frame::Clone::clone))
        }
        Taken::ClonedReceiver => code!(name.span() => <Self as __frame::Clone>::clone(&#value)),
    }
}

impl Function<'_> {
    pub(super) fn contract(&self, contract: &Contract) -> Hooks {
        let (is_idle, tester) =
            (matches!(contract.switch, Switch::Never), |moment| Tester { function: self, contract, moment });
        // What is evaluated in place costs less than asking whether it may.
        let (meter, is_timed) =
            (contract.meter(), !contract.is_scalar && !self.checks.scope.is_const && contract.role != Role::Law);
        let due =
            self.due(&contract.switch, &code!(#meter)).filter(|_| is_timed || matches!(contract.switch, Switch::If(_)));
        let (enabled, due) = (self.enabled(&contract.switch), due.map(|due| code!(&& #due)));
        let (enabled, name, owner) = (code!(#enabled #due), &self.checks.name, self.owner());
        let meter = is_timed.then(|| code!(let #meter = const { &__frame::Meter::new(#name, #owner) };));
        let Hooks { before, after } = match contract.role {
            Role::Precondition => {
                let tests = tester("in").evaluate(&code!(()));
                Hooks { before: code!(if #enabled { #tests }), after: TokenStream::new() }
            }
            Role::Law => {
                let tests = Tester { function: self, contract, moment: "" }.tests();
                let due = if let Switch::If(condition) = &contract.switch { condition.clone() } else { code!(true) };
                Hooks { before: code!(if #due { __frame::read_only(&|| { #tests })(); }), after: TokenStream::new() }
            }
            Role::Postcondition => self.postcondition(contract, &enabled),
            Role::Invariant(moments) => self.invariant(contract, moments, &enabled),
        };
        let hooks = Hooks { before: code!(#meter #before), after };
        let needs_result =
            contract.result.is_some() || matches!(contract.role, Role::Invariant(moments) if moments.on_result);
        if is_idle { self.type_checked(hooks, needs_result) } else { hooks }
    }

    fn postcondition(&self, contract: &Contract, enabled: &TokenStream) -> Hooks {
        let (names, saved) = (contract.olds.iter().map(|old| &old.name), &contract.variable);
        let (olds, result) =
            (code!((#(#names,)*)), contract.result.as_ref().map(|result| code!(let #result = returned;)));
        let tests = Tester { function: self, contract, moment: "in" }.evaluate(&olds);
        if contract.olds.is_empty()
            && !matches!(contract.switch, Switch::If(_) | Switch::Sampled(_))
            && self.clauses.gate.is_none()
        {
            return Hooks { before: TokenStream::new(), after: code!(if #enabled { #result #tests }) };
        }
        let values = contract.olds.iter().map(|old| match (old_value(old), contract.deferred.iter().find(|deferred| deferred.0 == old.name)) {
            (value, Some((_, way))) => code!(__frame::Deferred::new(|| if true #(&& #way)* { __frame::Some(#value) } else { __frame::None })),
            (value, None) => value,
        });
        let (values, meter) = (code!((#(#values,)*)), contract.meter());
        let save = match (contract.is_scalar, self.checks.scope.is_const) {
            (true, _) => code!(#saved = __frame::Some(#values);),
            (false, true) => code!(if false { __frame::read_only(&|| #values); } #saved = __frame::Some(#values);),
            (false, false) => code!(#saved = __frame::evaluate(#meter, (), |()| #values);),
        };
        Hooks {
            before: code!(let mut #saved = __frame::None; if #enabled { #save }),
            after: code!(if let __frame::Some(#olds) = #saved { #result #tests }),
        }
    }

    fn invariant(&self, contract: &Contract, moments: Moments, enabled: &TokenStream) -> Hooks {
        let (due, tests) =
            (&contract.variable, |moment| Tester { function: self, contract, moment }.evaluate(&code!(())));
        let subject = self.checks.scope.receiver().map_or_else(
            || code!(any::<Self>()),
            |own| {
                let name = &own.name;
                code!(of::<Self>(&#name))
            },
        );
        let subject = moments.is_of_block.then(|| code!(let subject = __frame::Subject::#subject;));
        let is_settled = (moments.is_of_block && !moments.is_lazy).then(|| code!(&&subject.is_settled()));
        let [on_entry, on_exit] =
            [(moments.on_entry, "on entry to"), (moments.on_exit, "on exit from")].map(|(is_due, moment)| {
                let tests = is_due.then(|| tests(moment))?;
                Some(code!(if #due { #tests }))
            });
        let on_result = moments.on_result.then(|| {
            let tests = rename(tests("by the result of"), "self", &local("this"));
            code!(if #due { if let __frame::Some(this) = (&__frame::Outcome::<Self, _>(returned, __frame::PhantomData)).state() { #tests } })
        });
        Hooks { before: code!(#subject let #due = #enabled #is_settled; #on_entry), after: code!(#on_exit #on_result) }
    }

    /// The tests of the invariants once a body has panicked or been cancelled.
    pub(super) fn invariants_on_exit(&self) -> TokenStream {
        let is_tested = |contract: &&Contract| {
            matches!(contract.role, Role::Invariant(moments) if moments.on_exit)
                && !matches!(contract.switch, Switch::Never)
        };
        let test = |contract: &Contract| {
            let (due, tests) =
                (&contract.variable, Tester { function: self, contract, moment: "on exit from" }.evaluate(&code!(())));
            code!(if #due { #tests })
        };
        self.checks.contracts.iter().rev().filter(is_tested).map(test).collect()
    }

    /// The type whose secrets `self` has.
    fn this(&self) -> TokenStream {
        self.clauses.model.clone().unwrap_or_else(|| code!(Self))
    }

    /// Asks for the type on the other side of a trait. It comes before the body, which may move `self`.
    pub(super) fn other_side(&self) -> Option<TokenStream> {
        let name = &self.checks.scope.receiver().filter(|own| own.hold != Hold::Owned)?.name;
        let method = self.clauses.trait_model.as_ref().filter(|_| !self.checks.contracts.is_empty())?;
        Some(code!(let _other_side = #method(&#name);))
    }

    /// The `TypeInfo` of `Self`, of its trait's model, of each argument and of the result.
    fn signature(&self) -> Vec<TokenStream> {
        let scope = &self.checks.scope;
        let arguments = scope
            .arguments
            .iter()
            .filter(|argument| !argument.is_receiver())
            .filter_map(|argument| argument.ty.as_ref());
        let is_worth_asking = |ty: &&syn::Type| {
            !is_primitive(ty) && !is_opaque(ty) && !matches!(ty, syn::Type::Never(_) | syn::Type::Infer(_))
        };
        let opaque =
            arguments.clone().filter(|ty| is_opaque(ty)).map(text).map(|name| code!(__frame::TypeInfo::unknown(#name)));
        // A `Result` has no model if its error has none, but its value may still hold a secret.
        let outcome = scope
            .output
            .as_ref()
            .filter(|ty| is_named(ty, &["Result"]))
            .and_then(|ty| type_arguments(head(ty)?).next());
        let types = arguments
            .chain(&scope.output)
            .chain(outcome)
            .filter(is_worth_asking)
            .map(ToTokens::to_token_stream)
            .chain(self.clauses.has_owner.then(|| self.this()));
        let of_trait = self.other_side().map(|_| code!(_other_side()));
        types.map(|ty| code!(__frame::type_info!(__frame::Typed::<#ty>::NEW))).chain(of_trait).chain(opaque).collect()
    }

    fn mention(&self, Mention { origin, fields }: &Mention) -> TokenStream {
        let step = |len: usize| {
            let (name, fields) = (
                fields[..len].last().map_or_default(|field| text(field).trim_start_matches("r#").to_owned()),
                &fields[..len],
            );
            let typed = match origin {
                Origin::Unknown(name) => return code!(("", __frame::TypeInfo::unknown(#name))),
                Origin::Receiver if fields.is_empty() => {
                    let this = self.this();
                    code!(<#this>::NEW)
                }
                Origin::Argument(ty) if fields.is_empty() => code!(<#ty>::NEW),
                Origin::Receiver => code!(inside(|it: &Self| &raw const it #(.#fields)*)),
                Origin::Argument(ty) => code!(inside(|it: &#ty| &raw const it #(.#fields)*)),
                Origin::Place(place) if fields.is_empty() => code!(of(|| __frame::from_ref(&#place))),
                Origin::Place(place) => code!(of(|| &raw const (&#place) #(.#fields)*)),
            };
            code!((#name, __frame::type_info!(__frame::Typed::#typed)))
        };
        let steps = (0..=if matches!(origin, Origin::Unknown(_)) { 0 } else { fields.len() }).map(step);
        code!(&[#(#steps),*])
    }
}

/// Writes the tests of one attribute at one moment.
struct Tester<'a> {
    function: &'a Function<'a>,
    contract: &'a Contract,
    moment: &'static str,
}

impl Tester<'_> {
    fn tests(&self) -> TokenStream {
        let test = |test: &Test| {
            let claims = test.claims.iter().map(|claim| self.operand(claim, Some(test)));
            let premise = |rest, premise: &Operand| {
                if let Form::Pattern(pattern) = &premise.form {
                    let needs = &premise.needs;
                    return code!(({ #(let #needs = #needs.get();)* if #pattern { #rest } else { true } }));
                }
                let premise = self.operand(premise, None);
                code!(!#premise || #rest)
            };
            let holds = test.premises.iter().rev().fold(code!(#(#claims)&&*), premise);
            code!(let _ = #holds;)
        };
        self.contract.tests.iter().map(test).collect()
    }

    /// All the tests, where the variables of the tuple `olds` are bound.
    fn evaluate(&self, olds: &TokenStream) -> TokenStream {
        let tests = self.tests();
        match (self.contract.is_scalar, self.function.checks.scope.is_const) {
            // These are evaluated in place, so `explore!` has no other way to learn of them.
            (true, false) if cfg!(all(feature = "explore", not(test))) => code!(__frame::tally(); #tests),
            (true, _) => tests,
            (false, true) => code!(if false { __frame::read_only(&|| { #tests }); } #tests),
            (false, false) => {
                let meter = self.contract.meter();
                code!(__frame::evaluate(#meter, #olds, |#olds| { #tests });)
            }
        }
    }

    /// Whether an operand holds. If it is a claim of `test`, its failure is reported.
    fn operand(&self, operand: &Operand, test: Option<&Test>) -> TokenStream {
        let or_fail = |sides: &[TokenStream]| {
            let fail = self.fail(test?, operand, sides);
            Some(code!(|| { #fail false }))
        };
        let holds = match &operand.form {
            Form::Comparison(left, op, right) => {
                let ([left, right], fail) =
                    ([(left, "left"), (right, "right")].map(|(side, name)| compared(side, &local(name))), or_fail);
                let (fail, [borrows, names, operands]) =
                    (fail(&[left[3].clone(), right[3].clone()]), [0, 1, 2].map(|index| [&left[index], &right[index]]));
                let [left, right] = operands;
                code!(operand.span => match (#(#borrows),*) { (#(#names),*) => #left #op #right #fail })
            }
            Form::Junction(left, op, right) => {
                let (left, right, fail) = (self.operand(left, None), self.operand(right, None), or_fail(&[]));
                code!((#left #op #right) #fail)
            }
            Form::Pattern(pattern) => {
                let fail = or_fail(&[]);
                code!((if #pattern { true } else { false }) #fail)
            }
            Form::All(items, pattern, body) => {
                let counted = code!(operand.span => #items.all(|#pattern| { position.set(position.get() + 1); #body }));
                let fail = test.map(|test| self.fail(test, operand, &[])).map(|fail| code!(|| {
                    let (mut left, mut element) = (position.get(), __frame::None);
                    let _ = #items.all(|item| { left = left.saturating_sub(1); if left == 0 { element = __frame::Some((&__frame::Probe(&item)).shown()); } left > 0 });
                    #fail false
                }));
                code!({ let position = __frame::Cell::new(0_usize); __frame::Truth::holds(#counted) #fail })
            }
            Form::Other(condition) => {
                let holds = if self.function.checks.scope.is_const {
                    code!((#condition))
                } else {
                    code!(condition.span() => __frame::Truth::holds(#condition))
                };
                let fail = or_fail(&[]);
                code!(#holds #fail)
            }
        };
        let needs = &operand.needs;
        if needs.is_empty() { code!((#holds)) } else { code!(({ #(let #needs = #needs.get();)* #holds })) }
    }

    /// The statement that reports an operand as false.
    fn fail(&self, test: &Test, operand: &Operand, sides: &[TokenStream]) -> TokenStream {
        let (Self { function, contract, moment }, name, whole, part) =
            (self, &self.function.checks.name, &test.text, &operand.text);
        let kind = match contract.role {
            Role::Precondition => "Precondition",
            Role::Postcondition => "Postcondition",
            Role::Invariant(_) | Role::Law => "Invariant",
        };
        if function.checks.scope.is_const {
            let message = contract.message.as_ref().map_or_default(|(message, _)| format!(": {}", message.value()));
            let report = format!("{} violated {moment} `{name}`{message}\n  {whole}", kind.to_lowercase());
            return quote::quote_spanned!(contract.span=> if true { __frame::panic!("{}", #report) });
        }
        let message = contract.message.as_ref().map_or_else(
            || code!(None),
            |(format, arguments)| code!(Some(__frame::format_args!(#format #(, #arguments)*))),
        );
        let shown = |name: String, value: Option<TokenStream>| {
            value.map_or_else(
                || code!((#name, __frame::None)),
                |value| code!((#name, __frame::Some((&__frame::Probe(#value)).shown()))),
            )
        };
        let arguments = test.arguments.iter().map(|(argument, is_at_hand)| {
            let name = &argument.name;
            shown(
                name.unraw().to_string(),
                is_at_hand.then(|| if argument.hold == Hold::Unique { code!(&*#name) } else { code!(&#name) }),
            )
        });
        let arguments: Vec<_> = arguments
            .chain(test.result.iter().map(|result| shown("result".into(), sides.is_empty().then(|| code!(#result)))))
            .collect();
        let signature = if arguments.is_empty() { Vec::new() } else { function.signature() };
        let (kind, raise, owner) =
            (Ident::new(kind, contract.span), Ident::new("raise", contract.span), function.owner());
        let mentions = test.mentions.iter().map(|mention| function.mention(mention));
        let (is_secret, raise) = (
            function.clauses.is_secret,
            if contract.role == Role::Law { code!(keep(&broken)) } else { code!(#raise()) },
        );
        let element =
            if let Form::All(..) = operand.form { code!(Some((position.get(), &element))) } else { code!(None) };
        let mut report = code! { contract.span =>
            __frame::Failure {
                kind: __frame::ViolationKind::#kind, moment: #moment, owner: #owner, function: #name, text: (#whole, #part), message: __frame::#message,
                is_secret: #is_secret, element: __frame::#element, sides: &[#(#sides),*], arguments: &[#(#arguments),*], mentions: &[#(#mentions),*], signature: &[#(#signature),*],
            }.#raise;
        };
        if matches!(contract.role, Role::Invariant(moments) if moments.is_lazy) {
            report = code!(if subject.is_settled() { #report });
        }
        if contract.is_scalar { code!(__frame::failing(|| { #report });) } else { report }
    }
}

/// How one side of a comparison is borrowed, the name of that borrow, the operand, and how it is shown.
/// A field is compared where it is, since one of a packed struct cannot be borrowed.
fn compared(Side { value, is_field }: &Side, name: &Ident) -> [TokenStream; 4] {
    if *is_field {
        let field = field(value);
        [code!(()), code!(()), value.clone(), code!((&&&#field).shown())]
    } else {
        [code!(&(#value)), code!(#name), code!(value.span() => *#name), code!((&__frame::Probe(#name)).shown())]
    }
}
