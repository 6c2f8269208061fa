//! Spells the note of one use.
//!
//! ```text
//! self.rows[y + 1].cells.push(cell)
//! ((key0 = y + 1, if check.wants(0) { .. check.spot(&self.rows).at(&key0).field("cells").call(Push).keep() }),
//!  self.rows[key0].cells.push(cell)).1
//! ```

use proc_macro2::{Ident, Literal, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprMethodCall, Member};

use super::methods::{Effect, Wrapping, effect, is_universal};
use super::place::{Step, is_named, is_quiet, split, types_itself};
use super::{Holder, Noter, clashes};
use crate::tokens::{any, code, is_punct, local, view_id};

pub enum Use<'a> {
    Write,
    /// A method is called on the place. The call is without its receiver.
    Call(&'a mut ExprMethodCall),
}

/// The way from a holder to the place that is used.
struct Route {
    /// The holder, and the fields that follow it. Up to here the note borrows the place itself.
    start: TokenStream,
    fields: Vec<Member>,
    /// Whether `start` is a variable that may be a `&mut`, so that what it points to is meant.
    is_borrow: bool,
    /// The calls that go on from there, and the place that they come to.
    calls: TokenStream,
    place: TokenStream,
    /// The statements that evaluate keys.
    keys: Vec<TokenStream>,
    /// Whether an index follows the fields, and whether the calls go all the way.
    is_indexed: bool,
    is_complete: bool,
}

fn name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Holder {
    /// What comes first where a variable is in scope.
    pub(super) fn opening(&self) -> TokenStream {
        let (Self { name, mark, prologue, .. }, paths) = (self, self.paths.iter().filter(|path| !path.is_empty()));
        let paths: Vec<_> = paths.map(|path| code!(&[#(#path),*])).collect();
        let vet = (!paths.is_empty())
            .then(|| code!(if check.wants_in(#mark, &[]) { check.spot((&__frame::Probe(&#name)).live_target()).vet(&[#(#paths),*]); }));
        code!(#vet #prologue)
    }
}

impl Route {
    /// The type of the receiver of a call.
    fn receiver(&self) -> TokenStream {
        typed(&self.place, self.is_borrow && !self.is_indexed)
    }

    /// Whether the place is the holder itself, which is a `&mut`.
    fn is_bare(&self) -> bool {
        self.fields.is_empty() && !self.is_indexed
    }

    /// What holds if a call is sure to write nothing. The type of its receiver is in `ty`.
    fn reads(&self, call: &ExprMethodCall, effect: Effect) -> TokenStream {
        let (method, id) = (&call.method, view_id(&call.method.unraw().to_string()));
        let named = code!(__frame::Named::<#id, _>(ty));
        let by_std = match effect {
            Effect::Reads(true) => vec![unrivalled(&code!((&ty).collection()), call)],
            Effect::Reads(false) => vec![code!((&ty).is_collection())],
            _ => Vec::new(),
        };
        let by_helper = code!(#named.helper().is_read_in(__frame::module_path!()));
        if is_universal(method) {
            code!(#(#by_std ||)* false)
        } else if self.is_bare() {
            let is_own = is_helpers(&named, call);
            code!(#(#by_std ||)* #by_helper && #is_own)
        } else {
            code!(#(#by_std ||)* #by_helper)
        }
    }
}

/// Whether a call on a `&mut` goes to the helper that only reads. A trait's method that takes `&mut self` would come first.
fn is_helpers(named: &TokenStream, call: &ExprMethodCall) -> TokenStream {
    let (method, units, nevers) =
        (&call.method, call.args.iter().map(|_| code!(_: ())), call.args.iter().map(|_| code!(__frame::never())));
    code!({
        trait Rival: __frame::Rivalled { fn #method(self, #(#units),*) -> __frame::Unrivalled { __frame::Unrivalled } }
        impl<T: __frame::Rivalled> Rival for T {}
        __frame::Resolved::of(if false { __frame::Some(#named.reader().#method(#(#nevers),*)) } else { __frame::None }).is_unrivalled()
    })
}

fn typed(place: &TokenStream, is_borrow: bool) -> TokenStream {
    let ty = code!(__frame::Typed::at(if false { __frame::Some(&raw const #place) } else { __frame::None }));
    if is_borrow { code!((&#ty).target()) } else { ty }
}

/// Whether a call on this receiver would go to no method of the user's.
fn unrivalled(receiver: &TokenStream, call: &ExprMethodCall) -> TokenStream {
    let (method, arguments) = (local(&call.method.to_string()), call.args.iter().map(|_| code!(__frame::never())));
    code!(({
        use __frame::Rival as _;
        __frame::Resolved::of(if false { __frame::Some(#receiver.#method(#(#arguments),*)) } else { __frame::None }).is_unrivalled()
    }))
}

impl Noter {
    /// Takes a bare use of a holder to write to all of it.
    pub(super) fn whole(&mut self, holder: usize) {
        if self.ahead.is_some() && !self.is_detached {
            let name = &self.holders[holder].name;
            self.note(&mut syn::parse_quote!(*#name), Use::Write, None);
        } else {
            self.holders[holder].is_opaque = true;
        }
    }

    /// Moves a key into a variable, unless it is one, and gives the way to name it.
    fn hoist(&mut self, key: &mut Expr, keys: &mut Vec<TokenStream>) -> TokenStream {
        if !is_named(key) {
            let variable = self.fresh("key");
            self.visit_expr_mut(key);
            self.variables.extend(code!(let mut #variable;));
            keys.push(code!(#variable = #key));
            let mut variable = variable;
            variable.set_span(crate::tokens::at(key.span()));
            *key = Expr::Verbatim(variable.into_token_stream());
        } else if let Some(holder) = self.holder(key) {
            self.whole(holder);
        }
        key.to_token_stream()
    }

    /// Whether a key can be known before the use. Behind an index it is evaluated before that is found to be in bounds.
    fn can_hoist(&self, key: &Expr, is_behind_index: bool) -> bool {
        match &self.ahead {
            _ if self.is_detached => false,
            Some(_) => is_named(key),
            None => !is_behind_index || is_quiet(key),
        }
    }

    fn route(&mut self, holder: &TokenStream, is_receiver: bool, steps: Vec<Step<'_>>) -> Route {
        let mut steps = steps.into_iter().peekable();
        let is_dereferenced = steps.next_if(|step| matches!(step, Step::Deref)).is_some();
        let mut fields = Vec::new();
        while let Some(Step::Field(member)) = steps.next_if(|step| matches!(step, Step::Field(_))) {
            fields.push(member.clone());
        }
        let (is_borrow, is_indexed) = (fields.is_empty() && !is_receiver, matches!(steps.peek(), Some(Step::Index(_))));
        let base =
            if is_dereferenced || (is_receiver && fields.is_empty()) { code!((*#holder)) } else { holder.clone() };
        let place = code!(#base #(.#fields)*);
        let start = if is_borrow { holder.clone() } else { place.clone() };
        let (calls, keys) = Default::default();
        let mut route = Route { place, start, fields, is_borrow, calls, keys, is_indexed, is_complete: true };
        for step in steps {
            match step {
                Step::Index(key)
                    if route.is_complete
                        && self.can_hoist(key, !route.calls.is_empty())
                        && !matches!(key, Expr::Range(_)) =>
                {
                    let key = self.hoist(key, &mut route.keys);
                    route.calls.extend(code!(.at(&#key)));
                    route.place.extend(code!([__frame::like(&#key)]));
                }
                Step::Field(member) if route.is_complete => {
                    let name = name(member);
                    route.calls.extend(code!(.field(#name)));
                    route.place.extend(code!(.#member));
                }
                Step::Index(key) => {
                    route.is_complete = false;
                    self.visit_expr_mut(key);
                }
                Step::Field(_) | Step::Deref => route.is_complete = false,
            }
        }
        route
    }

    /// Notes a use of a place, and leaves in `mark` the note of what it lends. It gives what is to be evaluated just
    /// before the use, and is `None` if the use is left as it is.
    pub(super) fn note(&mut self, place: &mut Expr, mut used: Use<'_>, mark: Option<&Ident>) -> Option<TokenStream> {
        let (number, (base, mut steps)) = (self.count, split(place));
        self.count += 1;
        let (holder, is_carried) =
            (self.holder(base), self.wrapping(base) == Some(Wrapping::Nothing) && !matches!(base, Expr::Reference(_)));
        if holder.is_none() && !is_carried {
            self.visit_expr_mut(base);
            for step in steps {
                if let Step::Index(key) = step {
                    self.visit_expr_mut(key);
                }
            }
            if let Use::Call(call) = used {
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            return None;
        }
        // A slice of a collection is read as that is.
        let mut effect = if let Use::Call(call) = &used { effect(call) } else { Effect::Unknown };
        let range = matches!((steps.last(), effect), (Some(Step::Index(Expr::Range(_))), Effect::Reads(_)))
            .then(|| steps.pop());
        if let Some(Some(Step::Index(range))) = range {
            self.visit_expr_mut(range);
            effect = Effect::Reads(false);
        }
        let was_detached = self.is_detached;
        self.is_detached |= holder.is_some()
            && steps.iter().any(|step| matches!(step, Step::Index(_)))
            && self.clashes.contains(&clashes::collection(base, &steps));
        let mut route =
            self.route(&if is_carried { code!(lent) } else { base.to_token_stream() }, holder == Some(0), steps);
        let (origin, is_wanted) = self.origin(holder, &route);
        let mark = mark.filter(|_| route.is_complete && !self.is_detached);
        let note = match &mut used {
            Use::Call(call) if holder == Some(0) && route.is_bare() && route.is_complete => {
                self.on_receiver(call, number)
            }
            used => self.on_place(used, effect, (&mut route, is_carried), (number, mark)),
        };
        let is_detached = std::mem::replace(&mut self.is_detached, was_detached);
        if let Use::Call(call) = &mut used {
            call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        }
        let Route { fields, keys, .. } = &route;
        let (reset, note) = (mark.map(|mark| code!(#mark = __frame::Mark::NONE,)), code!(if #is_wanted { #note }));
        match (holder, &mut self.ahead) {
            (Some(holder), _) if is_detached => self.holders[holder].prologue.extend(note),
            (_, Some(ahead)) => ahead.extend(note),
            (Some(_), None) if reset.is_none() && keys.is_empty() => return Some(note),
            (Some(_), None) => return Some(code!((#reset #(#keys,)* #note))),
            (None, None) => {
                self.carry(base, &origin);
                let paths = fields.iter().map(name);
                let vet = code!(if check.wants_in(#origin, &[]) { check.spot((&__frame::Probe(&lent)).live_target()).vet(&[&[#(#paths),*]]); });
                let vet = (!fields.is_empty()).then_some(vet);
                *base = Expr::Verbatim(if keys.iter().any(|key| crate::tokens::has_word(key, "lent")) {
                    code!(base.span() => (match #base { mut lent => { (#reset #(#keys,)*); #vet #note lent } }))
                } else {
                    code!(base.span() => (match (#base, #reset #(#keys,)*) { (lent, ..) => { #vet #note lent } }))
                });
                return matches!(used, Use::Call(_)).then(|| code!(()));
            }
        }
        None
    }

    /// The note of a call on `self`, which is a struct of the user's, so that no method of it is std's.
    fn on_receiver(&self, call: &ExprMethodCall, number: usize) -> TokenStream {
        let (this, id) = (&self.holders[0].name, view_id(&call.method.unraw().to_string()));
        let this = if self.has_model { code!(&*#this) } else { code!((&__frame::Probe(&*#this)).or_nothing()) };
        if is_universal(&call.method) {
            return code!(check.call(__frame::None, #this, &__frame::Helper::UNKNOWN, "", false));
        }
        let number = if self.is_detached || self.ahead.is_some() { code!(None) } else { code!(Some(#number)) };
        let is_own = is_helpers(&code!(__frame::Named::<#id, Self>(__frame::Typed::NEW)), call);
        code!(check.call(__frame::#number, #this, <__frame::Named<#id, Self>>::HELPER, __frame::module_path!(), #is_own))
    }

    /// The note of any other use. The last pair holds its number, and the variable that is to mark what it lends.
    fn on_place(
        &mut self,
        used: &mut Use<'_>,
        effect: Effect,
        (route, is_carried): (&mut Route, bool),
        (number, mark): (usize, Option<&Ident>),
    ) -> TokenStream {
        let (start, calls, mut tests) = (&route.start, &route.calls, Vec::new());
        let live = if route.is_borrow {
            code!((&__frame::Probe(&#start)).live_target())
        } else {
            code!((&raw const #start).__live())
        };
        let mut chain = code!(check.spot(#live) #calls);
        if let Use::Call(call) = used {
            // A map has no `IndexMut`.
            tests.extend(
                route.is_indexed.then(|| typed(&route.start, route.is_borrow)).map(|ty| code!((&#ty).is_map())),
            );
            if route.is_complete {
                tests.push(route.reads(call, effect));
                chain = self.call(call, effect, (route, is_carried), (chain, number));
            }
        }
        let ty = (route.is_complete && !tests.is_empty()).then(|| route.receiver()).map(|ty| code!(let ty = #ty;));
        let end = mark.map_or_else(|| code!(#chain.keep()), |mark| code!(#mark = #chain.mark()));
        if tests.is_empty() { code!(unsafe { #end }) } else { code!(unsafe { #ty if !(#(#tests)||*) { #end } }) }
    }

    /// The mark that a route starts at, and the call that finds out whether it needs a note.
    fn origin(&mut self, holder: Option<usize>, route: &Route) -> (Ident, TokenStream) {
        let path: Vec<_> = route.fields.iter().map(name).collect();
        let mark = match holder {
            None => self.new_mark(),
            Some(holder) => {
                let Holder { paths, mark, .. } = &mut self.holders[holder];
                let number = paths.iter().position(|known| *known == path).unwrap_or(paths.len());
                paths.extend((number == paths.len()).then(|| path.clone()));
                let Some(mark) = mark else {
                    let number = Literal::usize_unsuffixed(number);
                    return (local("mark"), code!(check.wants(#number)));
                };
                mark.clone()
            }
        };
        (mark.clone(), code!(check.wants_in(#mark, &[#(#path),*])))
    }

    /// The rest of the chain from the spot of a call's receiver.
    fn call(
        &mut self,
        call: &mut ExprMethodCall,
        effect: Effect,
        (route, is_carried): (&mut Route, bool),
        (spot, number): (TokenStream, usize),
    ) -> TokenStream {
        if self.is_detached {
            return spot;
        }
        let id = view_id(&call.method.unraw().to_string());
        let lent = code!(#spot.lend(#number, __frame::Named::<#id, _>(ty).helper(), __frame::module_path!()));
        let mut spot = if self.ahead.is_some() || is_universal(&call.method) { spot } else { lent };
        if matches!(effect, Effect::Lends | Effect::Swaps | Effect::End("LastMut" | "FirstMut")) {
            let is_std = unrivalled(&code!((&ty).sliced()), call);
            spot = code!(#spot.only_if(#is_std));
        }
        let count = match effect {
            Effect::End(method) => {
                let method = local(method);
                return code!(#spot.call(__frame::Method::#method));
            }
            Effect::Reads(_) | Effect::Unknown => return spot,
            Effect::Swaps => 2,
            _ => 1,
        };
        let is_linked = !types_itself(&call.args[0]);
        let has_temporaries = any(&call.args[0], |around| {
            is_punct(Some(around.token()), '&')
                || (is_punct(around.get(-1), '.') && matches!(around.get(1), Some(proc_macro2::TokenTree::Group(_))))
        });
        let is_fit = |key: &Expr| {
            self.can_hoist(key, route.is_indexed)
                && (types_itself(key)
                    || (count == 1
                        && !(is_carried && has_temporaries)
                        && matches!(
                            key,
                            Expr::Call(_)
                                | Expr::MethodCall(_)
                                | Expr::Tuple(_)
                                | Expr::Struct(_)
                                | Expr::Macro(_)
                                | Expr::Reference(_)
                        )))
        };
        // The second key of a swap may assign to the variable that is its first.
        if !call.args.iter().take(count).all(is_fit) || (count == 2 && !is_quiet(&call.args[1])) {
            return code!(#spot.only_if(false));
        }
        let (link, keys): (_, Vec<_>) =
            (route.keys.len(), call.args.iter_mut().take(count).map(|key| self.hoist(key, &mut route.keys)).collect());
        let key = &keys[0];
        if is_linked {
            // A call that is never made gives the variable the type that is expected of the key.
            let (place, method, arguments) = (&route.place, &call.method, &call.args);
            route
                .keys
                .insert(link, code!(if false { #key = __frame::never(); let _ = #place.#method(#arguments); loop {} }));
        }
        match effect {
            Effect::Inserts(is_of_map) => code!((&ty).owned(#spot, __frame::again(&#key), #is_of_map)),
            Effect::Removes => code!((&ty).removed(#spot, __frame::again(&#key))),
            Effect::Lends => code!((&ty).lent(#spot, __frame::again(&#key))),
            _ => code!(#spot.swap(#(&#keys),*)),
        }
    }
}
