//! Finds where a note could stop a body from compiling.
//!
//! On an array or a slice, `items[i].a` and `items[j].b` can be borrowed at once. A note of either borrows all of
//! `items`, which the other borrow would forbid. Tokens do not show whether it is an array, so such a collection is
//! noted on entry.

use syn::visit::{self, Visit};
use syn::{Block, Expr, Pat, Stmt};

use super::methods::{is_read, may_lend};
use super::place::{Step, is_assignment, is_step, split, start, variable};
use crate::tokens::{has_word, mention, text};

/// A use of a field of an element: the collection, the steps after it, and whether the borrow may outlive the use.
struct Use(String, Vec<String>, bool);

#[derive(Default)]
struct Uses(Vec<Use>);

/// The start of a place, up to its first index.
pub fn collection(base: &Expr, steps: &[Step<'_>]) -> String {
    let fields = steps.iter().take_while(|step| !matches!(step, Step::Index(_)));
    fields.fold(text(base), |path, step| if let Step::Field(name) = step { path + "." + &text(name) } else { path })
}

pub fn find(body: &Block) -> Vec<String> {
    let mut uses = Uses::default();
    uses.visit_block(body);
    let are_apart = |a: &Use, b: &Use| a.0 == b.0 && a.1.iter().zip(&b.1).any(|(a, b)| a != b);
    uses.0
        .iter()
        .filter(|held| held.2 && uses.0.iter().any(|other| are_apart(held, other)))
        .map(|held| held.0.clone())
        .collect()
}

impl Uses {
    fn add(&mut self, place: &Expr, is_held: bool) {
        let mut place = place.clone();
        let (base, steps) = split(&mut place);
        let inside = steps.iter().skip_while(|step| !matches!(step, Step::Index(_)));
        let fields = inside.filter_map(|step| if let Step::Field(name) = step { Some(text(name)) } else { None });
        self.0.push(Use(collection(base, &steps), fields.collect(), is_held));
    }
}

/// Whether a statement only writes through a variable, and so hands no borrow of it on.
fn only_writes(statement: &Stmt, name: &syn::Ident) -> bool {
    let target = match statement {
        Stmt::Expr(Expr::Assign(assignment), Some(_)) => &assignment.left,
        Stmt::Expr(Expr::Binary(binary), Some(_)) if is_assignment(&binary.op) => &binary.left,
        Stmt::Expr(Expr::MethodCall(call), Some(_)) if !may_lend(call) => &call.receiver,
        _ => return false,
    };
    variable(start(target)) == Some(name) && !has_word(statement, "self")
}

impl Visit<'_> for Uses {
    fn visit_block(&mut self, block: &Block) {
        for (index, statement) in block.stmts.iter().enumerate() {
            match statement {
                Stmt::Local(syn::Local { pat: Pat::Ident(binding), init: Some(init), .. }) => {
                    let mut later =
                        block.stmts[index + 1..].iter().skip_while(|next| only_writes(next, &binding.ident));
                    match &*init.expr {
                        Expr::Reference(borrow)
                            if later.all(|next| mention(next, &binding.ident.to_string()).is_none()) =>
                        {
                            self.add(&borrow.expr, false);
                            self.visit_expr(&borrow.expr);
                        }
                        _ => self.visit_stmt(statement),
                    }
                }
                Stmt::Expr(Expr::MethodCall(call), Some(_))
                    if call.args.iter().all(|argument| !has_word(argument, "self")) =>
                {
                    self.add(&call.receiver, false);
                    visit::visit_expr_method_call(self, call);
                }
                _ => self.visit_stmt(statement),
            }
        }
    }

    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().filter(|_| has_word(&local.pat, "ref")).for_each(|init| self.add(&init.expr, true));
        visit::visit_local(self, local);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Reference(borrow) if is_step(&borrow.expr) => self.add(&borrow.expr, true),
            Expr::MethodCall(call) if is_step(&call.receiver) => {
                let has_others =
                    call.args.iter().any(|argument| has_word(argument, "mut") || has_word(argument, "self"));
                self.add(
                    &call.receiver,
                    may_lend(call) || (has_others && !is_read(call)) || has_word(&call.method, "iter"),
                );
            }
            Expr::Assign(assignment) => self.add(&assignment.left, false),
            Expr::Binary(binary) if is_assignment(&binary.op) => self.add(&binary.left, false),
            Expr::Match(choice) if choice.arms.iter().any(|arm| has_word(&arm.pat, "ref")) => {
                self.add(&choice.expr, true);
            }
            Expr::Let(binding) if has_word(&binding.pat, "ref") => self.add(&binding.expr, true),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
