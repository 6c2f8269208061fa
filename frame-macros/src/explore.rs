//! `explore!(state = make(), [calls], options)`.

use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Token};

use crate::plan::inline::awaits;
use crate::syntax::source::bounded;
use crate::tokens::{code, is_punct, text};

const USAGE: &str = "write `explore!(name = make(), [name.call(_), name.other(pick(0..3))])`";

/// A call of the list, or the making of a variable.
struct Entry {
    /// The variable, with its type if that is given.
    variable: Option<TokenStream>,
    expr: Expr,
    keeps_result: bool,
}

struct Input {
    krate: TokenTree,
    entries: Vec<Entry>,
    options: Vec<(Ident, Expr)>,
}

fn parse(input: ParseStream<'_>) -> syn::Result<Input> {
    let (krate, mut entries, mut options) = (input.parse()?, Vec::new(), Vec::new());
    while !input.peek(syn::token::Bracket) || entries.is_empty() {
        if !(input.peek(syn::Ident) && (input.peek2(Token![=]) || (input.peek2(Token![:]) && !input.peek2(Token![::]))))
        {
            let wanted = if entries.is_empty() { "the state" } else { "a list of calls in brackets" };
            return Err(input.error(format!("expected {wanted}: {USAGE}")));
        }
        let mut variable = input.parse::<Ident>()?.into_token_stream();
        if let Some(colon) = input.parse::<Option<Token![:]>>()? {
            variable.extend([colon.into_token_stream(), input.parse::<syn::Type>()?.into_token_stream()]);
        }
        input.parse::<Token![=]>()?;
        entries.push(Entry { variable: Some(variable), expr: input.parse()?, keeps_result: false });
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    let list;
    let brackets = syn::bracketed!(list in input);
    if list.is_empty() {
        return Err(syn::Error::new(brackets.span.join(), format!("the list has no calls: {USAGE}")));
    }
    while !list.is_empty() {
        let (expr, semicolon) = (list.parse()?, list.parse::<Option<Token![;]>>()?);
        entries.push(Entry { variable: None, expr, keeps_result: semicolon.is_none() });
        if list.parse::<Option<Token![,]>>()?.is_none() && semicolon.is_none() && !list.is_empty() {
            return Err(list.error("expected a `,` between two calls"));
        }
    }
    while !input.is_empty() && input.parse::<Token![,]>().map(|_| !input.is_empty())? {
        let name = input.parse::<Ident>().ok().filter(|name| name == "seed" || name == "cases").ok_or_else(|| {
            syn::Error::new(input.cursor().prev_span(), "only `seed = n` and `cases = n` may follow the list")
        })?;
        input.parse::<Token![=]>()?;
        options.push((name, input.parse()?));
    }
    Ok(Input { krate, entries, options })
}

/// Replaces each `_` that stands for an expression, and each `pick`.
struct Holes {
    /// Whether they become markers for the report, and not code.
    is_for_text: bool,
    count: usize,
    functions: Vec<String>,
}

impl Holes {
    fn fill(expr: &Expr, is_for_text: bool) -> (Expr, Vec<String>) {
        let (mut expr, mut holes) = (expr.clone(), Self { is_for_text, count: 0, functions: Vec::new() });
        holes.visit_expr_mut(&mut expr);
        (expr, holes.functions)
    }

    fn hole(&mut self, code: impl FnOnce(&mut Self, Literal) -> TokenStream) -> Expr {
        let hole = self.count;
        self.count += 1;
        let (code, marker) =
            (code(self, Literal::usize_unsuffixed(hole)), Ident::new(&format!("__hole{hole}_"), Span::call_site()));
        Expr::Verbatim(if self.is_for_text { marker.into_token_stream() } else { code })
    }

    fn pick(&mut self, mut items: Expr, span: Span) -> Expr {
        self.hole(|holes, hole| {
            let mut marked = items.clone();
            Self { is_for_text: true, count: holes.count, functions: Vec::new() }.visit_expr_mut(&mut marked);
            holes.visit_expr_mut(&mut items);
            let source = text(marked);
            code!(span => run.pick((#hole, #source), __frame::IntoIterator::into_iter(#items), |item| {
                (&&__explore::Probe(__frame::Some(item))).text()
            }))
        })
    }
}

impl VisitMut for Holes {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let span = expr.span();
        match expr {
            Expr::Infer(_) => *expr = self.hole(|_, hole| code!(span => run.draw(#hole))),
            Expr::Cast(syn::ExprCast { expr: inner, ty, .. }) if matches!(**inner, Expr::Infer(_)) => {
                *expr = self.hole(|_, hole| code!(span => run.draw::<#ty>(#hole)));
            }
            Expr::Call(call) if text(&call.func) == "pick" && call.args.len() == 1 => {
                *expr = self.pick(call.args[0].clone(), span);
            }
            // A `_` in these places is a pattern or a length.
            Expr::Assign(assign) if !matches!(*assign.left, Expr::Index(_) | Expr::Field(_) | Expr::Unary(_)) => {
                self.visit_expr_mut(&mut assign.right);
            }
            Expr::Repeat(repeat) if matches!(*repeat.len, Expr::Infer(_)) => self.visit_expr_mut(&mut repeat.expr),
            _ => {
                match expr {
                    Expr::MethodCall(call) => self.functions.push(call.method.to_string()),
                    Expr::Call(syn::ExprCall { func, .. }) if let Expr::Path(path) = &**func => {
                        self.functions.extend(path.path.segments.last().map(|last| last.ident.to_string()));
                    }
                    Expr::Index(_) => self.functions.extend(["index".into(), "index_mut".into()]),
                    _ => {}
                }
                visit_mut::visit_expr_mut(self, expr);
            }
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let name = call.path.segments.last().map_or_default(|last| last.ident.to_string());
        let tokens: Vec<_> = call.tokens.clone().into_iter().collect();
        let is_arrow = |at: &usize| is_punct(tokens.get(*at), '=') && is_punct(tokens.get(at + 1), '>');
        let (head, rest) = match &*name {
            "vec" | "format" | "assert" | "assert_eq" | "assert_ne" => tokens.split_at(0),
            "assert_frame" if let Some(at) = (0..tokens.len()).find(is_arrow) => tokens.split_at(at + 2),
            _ => return,
        };
        let Ok(mut list) = syn::parse2::<Expr>(quote!([#(#rest)*])) else { return };
        if let Expr::Repeat(repeat) = &mut list {
            for expr in [&mut repeat.expr, &mut repeat.len] {
                self.visit_expr_mut(expr);
            }
        } else {
            self.visit_expr_mut(&mut list);
        }
        if let Some(TokenTree::Group(list)) = list.into_token_stream().into_iter().next() {
            call.tokens = head.iter().cloned().chain(list.stream()).collect();
        }
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

impl Entry {
    fn listed(&self) -> TokenStream {
        let (marked, functions) = Holes::fill(&self.expr, true);
        let binding = self.variable.as_ref().map(|variable| quote!(let mut #variable =));
        let (statement, written) = (text(quote!(#binding #marked;)), text(&self.expr));
        let functions = functions.iter().map(|name| name.trim_start_matches("r#"));
        code!(__explore::Listed { text: #written, statement: #statement, functions: &[#(#functions),*] })
    }

    fn step(&self, number: usize) -> TokenStream {
        let (expr, span) = (Holes::fill(&self.expr, false).0, self.expr.span());
        match &self.variable {
            Some(variable) => code! {
                run.next();
                let __frame::Some(made) = run.step(async { #expr }).await else { return };
                #[allow(unused_mut)]
                let mut #variable = made;
            },
            // It is opened twice, for a `Result<Option<_>, _>`.
            None if self.keeps_result => code!(span => #number => run.step(async {
                match #expr {
                    result => (&&&&(&&(&&__explore::Probe(__frame::Some(&result))).open()).open()).keep_in(run),
                };
            }).await,),
            None => code!(span => #number => run.step(async { let _ = #expr; }).await,),
        }
    }
}

pub fn expand(input: &TokenStream) -> TokenStream {
    let Input { krate, entries, options } = match bounded(input).and_then(|()| parse.parse2(input.clone())) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let variables = entries.iter().filter(|entry| entry.variable.is_some()).count();
    let steps: Vec<_> = entries.iter().enumerate().map(|(number, entry)| entry.step(number)).collect();
    let ((makings, calls), list) = (steps.split_at(variables), entries.iter().map(Entry::listed));
    let (names, values): (Vec<_>, Vec<_>) = options.into_iter().unzip();
    let unlimited = names.iter().any(|name| name == "cases").then(|| code!(settings.most_checks = __frame::u64::MAX;));
    let search = code! {
        __explore::explore(settings.or_from_environment(), &[#(#list),*], #variables, async |run: &__explore::Run| {
            #(#makings)*
            while let __frame::Some(call) = run.next() {
                match call { #(#calls)* _ => __frame::None };
            }
        })
    };
    let is_async = entries.iter().any(|entry| awaits(&entry.expr));
    let verdict = if is_async { code!(#search.await) } else { code!(#krate::__spec::now(#search)) };
    code!({
        use #krate::{__private as __frame, __spec::explore::{self as __explore, probing::*}};
        let mut settings = #krate::__spec::Settings::OF_EXPLORE;
        #(settings.#names = #values;)*
        #unlimited
        __explore::conclude(#verdict);
    })
}
