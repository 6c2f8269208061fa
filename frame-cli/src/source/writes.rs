//! Follows a body, and the project's own functions that it calls, to the places that it can be seen to write.
//!
//! This is evidence and not proof: it goes by syntax and by the declared types of fields.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Stmt, Token};

use super::{Definition, Source, Steps, head, methods};

/// How far a write may reach, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Write {
    Append,
    Once,
    InLoop,
    Whole,
}

#[derive(Default)]
pub struct Effects {
    pub writes: BTreeMap<Steps, Write>,
    /// The places whose elements are written in a loop.
    pub looped: BTreeSet<Steps>,
    /// The fields of parameters that it names.
    pub touched: BTreeSet<Steps>,
    /// The names of all the fields and methods that it uses.
    pub words: BTreeSet<String>,
    /// The words that it uses in sums, in ranges, and in other ways to say how much of a sequence is meant.
    pub bounds: BTreeSet<String>,
    /// Whether it hands some place to code that cannot be followed.
    pub is_opaque: bool,
    /// The places that its result may lend out.
    returned: Vec<Steps>,
}

/// The step to some range of a sequence.
pub(super) const SLICE: &str = "..";

/// The places that a value may be, or may borrow.
type Places = Vec<Steps>;

struct Walker<'a> {
    source: &'a Source,
    definition: &'a Definition,
    variables: BTreeMap<String, Places>,
    loops: usize,
    effects: Effects,
}

pub(super) fn of(source: &Source, definition: &Definition) -> Effects {
    let variables = definition.parameters().map(|(name, _)| (name.clone(), vec![vec![name]])).collect();
    let mut walker = Walker { source, definition, variables, loops: 0, effects: Effects::default() };
    let mut returned = walker.block(&definition.block);
    returned.append(&mut walker.effects.returned);
    let output = definition.sig.output.to_token_stream().to_string();
    let lends = ["mut ", "Mut", "Guard", "'_"].iter().any(|sign| output.contains(sign));
    Effects { returned: if lends { returned } else { Vec::new() }, ..walker.effects }
}

fn further(mut places: Places, step: &str) -> Places {
    places.retain(|place| place.len() < 10);
    for place in &mut places {
        place.push(step.into());
    }
    places
}

fn member(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => methods::unraw(name),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Walker<'_> {
    fn write(&mut self, places: &[Steps], write: Write) {
        for place in places {
            // What is done to all of a slice is done to only some of the collection.
            let is_partial = place.last().is_some_and(|last| last == SLICE);
            let write = if is_partial || (self.loops > 0 && write == Write::Once) { Write::InLoop } else { write };
            let place: &Steps = &place.iter().filter(|step| *step != SLICE).cloned().collect();
            self.effects.writes.entry(place.clone()).and_modify(|known| *known = write.max(*known)).or_insert(write);
            self.effects.looped.extend((self.loops > 0 || is_partial).then(|| place.clone()));
        }
    }

    fn bound_by(&mut self, tokens: impl ToTokens) {
        let text = tokens.to_token_stream().to_string();
        self.effects
            .bounds
            .extend(text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').map(String::from));
    }

    fn repeatedly<R>(&mut self, action: impl FnOnce(&mut Self) -> R) -> R {
        self.loops += 1;
        let value = action(self);
        self.loops -= 1;
        value
    }

    fn bind(&mut self, pattern: &Pat, places: &Places) {
        match pattern {
            Pat::Ident(name) => _ = self.variables.insert(name.ident.to_string(), places.clone()),
            Pat::Type(syn::PatType { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => self.bind(pat, places),
            Pat::Reference(copied) => self.bind(&copied.pat, &Vec::new()),
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                elems.iter().for_each(|element| self.bind(element, places));
            }
            Pat::Struct(all) => {
                let is_struct = all.path.segments.len() == 1;
                for field in &all.fields {
                    let inside =
                        if is_struct { further(places.clone(), &member(&field.member)) } else { places.clone() };
                    self.bind(&field.pat, &inside);
                }
            }
            _ => {}
        }
    }

    /// Binds a pattern to an expression. A field or an element that is not borrowed is copied, and lends nothing.
    fn assign(&mut self, pattern: &Pat, value: &Expr) {
        let places = self.eval(value);
        let is_copied = matches!(value, Expr::Field(_) | Expr::Index(_) | Expr::Unary(_))
            && !pattern.to_token_stream().to_string().contains("ref mut");
        self.bind(pattern, &if is_copied { Vec::new() } else { places });
    }

    fn block(&mut self, block: &syn::Block) -> Places {
        let (outer, mut last) = (self.variables.clone(), Vec::new());
        for statement in &block.stmts {
            last = Vec::new();
            match statement {
                Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                    init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
                    self.assign(pat, &init.expr);
                }
                Stmt::Expr(expr, _) => last = self.eval(expr),
                Stmt::Macro(call) => self.visit_macro(&call.mac),
                Stmt::Local(_) | Stmt::Item(_) => {}
            }
        }
        self.variables = outer;
        last
    }

    fn eval(&mut self, expr: &Expr) -> Places {
        match expr {
            Expr::Path(path) => path
                .path
                .get_ident()
                .and_then(|name| self.variables.get(&name.to_string()))
                .cloned()
                .unwrap_or_default(),
            Expr::Field(field) => {
                let places = further(self.eval(&field.base), &member(&field.member));
                self.effects.words.insert(member(&field.member));
                self.effects.touched.extend(places.iter().filter(|place| place.len() == 2).cloned());
                places
            }
            Expr::Index(index) => {
                self.visit_expr(&index.index);
                let places = self.eval(&index.expr);
                match self.own_method(&places, "index_mut") {
                    Some(callee) => self.apply(callee, &[places]),
                    None => further(places, if matches!(*index.index, Expr::Range(_)) { SLICE } else { "[]" }),
                }
            }
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, op: syn::UnOp::Deref(_), .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Await(syn::ExprAwait { base: expr, .. }) => self.eval(expr),
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.block(block)
            }
            Expr::If(choice) => {
                self.visit_expr(&choice.cond);
                let then = self.block(&choice.then_branch);
                then.into_iter().chain(choice.else_branch.iter().flat_map(|(_, other)| self.eval(other))).collect()
            }
            Expr::Match(choice) => {
                let arm = |arm: &syn::Arm| {
                    self.assign(&arm.pat, &choice.expr);
                    self.eval(&arm.body)
                };
                choice.arms.iter().flat_map(arm).collect::<BTreeSet<_>>().into_iter().collect()
            }
            Expr::MethodCall(call) => self.method(call),
            Expr::Call(call) => self.call(call),
            _ => {
                self.statement(expr);
                Vec::new()
            }
        }
    }

    /// Follows an expression whose value lends nothing.
    fn statement(&mut self, expr: &Expr) {
        let is_assignment = |op: &syn::BinOp| {
            let text = op.to_token_stream().to_string();
            text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&&*text)
        };
        match expr {
            Expr::Binary(binary) if !is_assignment(&binary.op) => {
                if matches!(binary.op, syn::BinOp::Add(_) | syn::BinOp::Sub(_)) {
                    self.bound_by(expr);
                }
                visit::visit_expr(self, expr);
            }
            Expr::Assign(syn::ExprAssign { left, right, .. }) | Expr::Binary(syn::ExprBinary { left, right, .. }) => {
                self.visit_expr(right);
                let targets = if let Expr::Tuple(all) = &**left { all.elems.iter().collect() } else { vec![&**left] };
                for target in targets.into_iter().filter(|target| !matches!(target, Expr::Path(_))) {
                    let places = self.eval(target);
                    self.write(&places, Write::Whole);
                }
            }
            Expr::Range(_) => {
                self.bound_by(expr);
                visit::visit_expr(self, expr);
            }
            Expr::Let(test) => self.assign(&test.pat, &test.expr),
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                let places = self.eval(value);
                self.effects.returned.extend(places);
            }
            Expr::ForLoop(each) => {
                let (places, is_direct) = (self.eval(&each.expr), !matches!(*each.expr, Expr::MethodCall(_)));
                self.bind(&each.pat, &if is_direct { further(places, "[]") } else { places });
                self.repeatedly(|walker| walker.block(&each.body));
            }
            Expr::While(_) | Expr::Loop(_) => self.repeatedly(|walker| visit::visit_expr(walker, expr)),
            Expr::Closure(closure) => _ = self.closure(closure, &Vec::new()),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn closure(&mut self, closure: &syn::ExprClosure, argument: &Places) -> Places {
        let outer = self.variables.clone();
        closure.inputs.iter().for_each(|input| self.bind(input, argument));
        let places = self.repeatedly(|walker| walker.eval(&closure.body));
        self.variables = outer;
        places
    }

    /// Adds what one of the project's own functions does to these arguments.
    fn apply(&mut self, callee: usize, arguments: &[Places]) -> Places {
        let (effects, callee) = (self.source.effects(callee), &self.source.definitions[callee]);
        let here = |steps: &Steps| -> Places {
            let given = callee.parameters().zip(arguments).find(|((name, _), _)| *name == steps[0]);
            let places = given.map_or_default(|(_, places)| places.clone());
            steps[1..].iter().fold(places, |places, step| further(places, step))
        };
        effects.writes.iter().for_each(|(steps, &write)| self.write(&here(steps), write));
        self.effects.looped.extend(effects.looped.iter().flat_map(here));
        self.effects.touched.extend(effects.touched.iter().flat_map(here).filter(|place| place.len() == 2));
        self.effects.bounds.extend(effects.bounds.iter().cloned());
        self.effects.words.extend(effects.words.iter().cloned());
        self.effects.is_opaque |= effects.is_opaque && arguments.iter().any(|places| !places.is_empty());
        effects.returned.iter().flat_map(here).collect()
    }

    /// Evaluates the arguments of code that cannot be followed. It may write to each that is lent with `&mut`.
    fn hand_over<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expr>, receiver: &Places) -> Places {
        let mut lent = Vec::new();
        for argument in arguments {
            if let Expr::Closure(closure) = argument {
                lent.extend(self.closure(closure, receiver));
                continue;
            }
            let places = self.eval(argument);
            match argument {
                Expr::Reference(reference) if reference.mutability.is_some() => self.write(&places, Write::Whole),
                Expr::Path(path) => self.effects.is_opaque |= path.path.is_ident("self"),
                _ => {}
            }
        }
        lent
    }

    fn type_name(&self, places: &Places) -> Option<String> {
        Some(head(self.source.type_at(self.definition, places.first()?)?)?.ident.to_string())
    }

    /// The project's own method of this name, for the type at these places.
    fn own_method(&self, places: &Places, name: &str) -> Option<usize> {
        self.source.find(self.definition, Some(&self.type_name(places)?), name)
    }

    fn method(&mut self, call: &syn::ExprMethodCall) -> Places {
        let (receiver, name) = (self.eval(&call.receiver), call.method.to_string());
        self.effects.words.insert(name.clone());
        if let Some(callee) = self.own_method(&receiver, &name) {
            let arguments: Vec<_> = [receiver].into_iter().chain(call.args.iter().map(|it| self.eval(it))).collect();
            return self.apply(callee, &arguments);
        }
        let count = call.args.len();
        if methods::takes_a_bound(&name, &self.type_name(&receiver).unwrap_or_default()) {
            self.bound_by(&call.args);
            self.effects.looped.extend(methods::writes(&name, count).iter().flat_map(|_| receiver.clone()));
        }
        let is_element = methods::lends_elements(&name) && (name != "get_mut" || count > 0);
        let lent = if is_element { further(receiver.clone(), "[]") } else { receiver.clone() };
        let mapped = self.hand_over(&call.args, &lent);
        let write = methods::writes(&name, count);
        write.inspect(|&write| self.write(&receiver, write));
        if methods::lends_elements(&name) || methods::passes_on(&name, count) {
            return lent;
        }
        self.effects.is_opaque |= write.is_none()
            && !methods::only_reads(&name)
            && self.type_name(&receiver).is_some_and(|ty| !methods::is_known(&ty));
        mapped
    }

    fn call(&mut self, call: &syn::ExprCall) -> Places {
        let segments =
            if let Expr::Path(path) = &*call.func { path.path.segments.iter().rev().collect() } else { vec![] };
        let owner = match segments.get(1).map(|owner| owner.ident.to_string()) {
            Some(owner) if owner == "Self" => self.definition.owner_name(),
            owner => owner.filter(|owner| owner.starts_with(char::is_uppercase)),
        };
        match segments.first().map(|last| &last.ident) {
            Some(name) if name == "Some" || name == "Ok" => call.args.iter().flat_map(|it| self.eval(it)).collect(),
            Some(name) if let Some(callee) = self.source.find(self.definition, owner.as_deref(), &name.to_string()) => {
                let arguments: Vec<_> = call.args.iter().map(|argument| self.eval(argument)).collect();
                self.apply(callee, &arguments)
            }
            _ => self.hand_over(&call.args, &Vec::new()),
        }
    }
}

impl Visit<'_> for Walker<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.eval(expr);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.block(block);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let Ok(arguments) = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) else {
            return self.effects.is_opaque |= call.tokens.to_string().contains("self");
        };
        if let Some(target) = arguments.first().filter(|_| call.path.is_ident("write") || call.path.is_ident("writeln"))
        {
            let places = self.eval(target);
            self.write(&places, Write::Append);
        }
        self.hand_over(&arguments, &Vec::new());
    }
}
