//! The grammar of specifications, in both dialects.
//!
//! ```text
//! specification = "specification" sort? section* ("end" "specification")?
//! operation     = (name, .. | "_" comparison "_") ":" sort* (("-->" | "-->?") sort)? ";"
//! domain        = formula, .. "if" formula ";"
//! axiom         = formula ("iff" formula)? ("if" formula)? ";"
//! formula       = "or" < "and" < "not" < comparison < "when" .. "else" < "+" "-" < "*" "/" "%" < "-" < atom
//! ```

use syn::Result;

use super::lex::{Token, text};
use crate::tokens::Errors;

/// How deep a term may be.
const DEEPEST: usize = 48;
pub const COMPARISONS: &[&str] = &["=", "!=", "<", "<=", ">", ">="];
const SECTIONS: &[&str] = &[
    "specification",
    "end",
    "import",
    "sort",
    "sorts",
    "constructors",
    "observers",
    "others",
    "derived",
    "domains",
    "axioms",
];
const WORDS: &[&str] = &["not", "and", "or", "if", "iff", "when", "else"];

#[derive(Clone)]
pub struct Sort {
    pub name: Token,
    pub arguments: Vec<Token>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Constructor,
    Observer,
    Other,
}

pub struct Operation {
    pub name: Token,
    pub role: Role,
    pub parameters: Vec<Sort>,
    /// A predicate has none.
    pub result: Option<Sort>,
    pub is_partial: bool,
    pub text: String,
}

/// A name, a number or an operator, and what it is applied to. A variable has no list.
#[derive(Clone)]
pub struct Term {
    pub token: Token,
    pub arguments: Option<Vec<Term>>,
    depth: usize,
}

pub struct Variable {
    pub name: Token,
    pub sort: Sort,
    pub is_of_domains: bool,
}

/// A domain or an axiom.
pub struct Statement {
    pub heads: Vec<Term>,
    pub iff: Option<Term>,
    pub condition: Option<Term>,
    pub text: String,
}

pub struct Specification {
    pub name: Token,
    pub sort: Sort,
    pub imports: Vec<Token>,
    pub operations: Vec<Operation>,
    pub variables: Vec<Variable>,
    pub domains: Vec<Statement>,
    pub axioms: Vec<Statement>,
    pub text: String,
}

struct Parser<'a> {
    tokens: &'a [Token],
    at: usize,
    depth: usize,
}

/// Parses all that it can. After an error it goes on at the next `;`.
pub fn specifications(tokens: &[Token], errors: &mut Errors) -> Vec<Specification> {
    let (mut parser, mut all) = (Parser { tokens, at: 0, depth: 0 }, Vec::new());
    while parser.at < tokens.len() {
        let specification = parser.specification(errors);
        if let Some(specification) = errors.take(specification) {
            all.push(specification);
        } else {
            while parser.at < tokens.len()
                && !(parser.peek(0) == "specification" && tokens[parser.at.max(1) - 1].text != "end")
            {
                parser.at += 1;
            }
        }
    }
    all
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> &str {
        self.tokens.get(self.at + ahead).map_or("", |token| &token.text)
    }

    fn eat(&mut self, among: &[&str]) -> Option<Token> {
        let token = self.tokens.get(self.at).filter(|token| among.contains(&&*token.text))?;
        self.at += 1;
        Some(token.clone())
    }

    fn expected(&self, what: &str) -> syn::Error {
        let found = self
            .tokens
            .get(self.at)
            .map_or_else(|| "the end".into(), |token| format!("`{}`", token.text.escape_debug()));
        self.tokens[self.at.min(self.tokens.len() - 1)].error(format!("expected {what}, found {found}"))
    }

    fn expect(&mut self, text: &str) -> Result<Token> {
        self.eat(&[text]).ok_or_else(|| self.expected(&format!("`{text}`")))
    }

    /// Whether a section ends here. An operation may bear the name of one.
    fn is_at_section(&self) -> bool {
        self.at >= self.tokens.len()
            || (SECTIONS.contains(&self.peek(0)) && ![":", "(", ","].contains(&self.peek(1)))
            || (self.peek(0) == "axioms" && self.peek(1) == "(")
    }

    fn is_at_name(&self) -> bool {
        !self.is_at_section() && self.tokens[self.at].is_name() && !WORDS.contains(&self.peek(0))
    }

    fn name(&mut self, what: &str) -> Result<Token> {
        if !self.is_at_name() {
            return Err(self.expected(what));
        }
        self.at += 1;
        Ok(self.tokens[self.at - 1].clone())
    }

    fn list<T>(&mut self, mut each: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut all = vec![each(self)?];
        while self.eat(&[","]).is_some() {
            all.push(each(self)?);
        }
        Ok(all)
    }

    fn sort(&mut self) -> Result<Sort> {
        let (name, mut arguments) = (self.name("a sort")?, Vec::new());
        if self.eat(&["["]).is_some() {
            arguments = self.list(|parser| parser.name("the name of a sort"))?;
            self.expect("]")?;
        }
        Ok(Sort { name, arguments })
    }

    fn specification(&mut self, errors: &mut Errors) -> Result<Specification> {
        if let Some(word) = self.eat(&["refinement"]) {
            return Err(word.error(
                "this is a ConGu refinement, which maps to Java: map the specification with `refinement!` or `#[refines]`",
            ));
        }
        let (start, keyword) = (self.at, self.expect("specification")?);
        let heading = if self.is_at_name() { Some(self.sort()?) } else { None };
        let sort = heading.clone().unwrap_or(Sort { name: keyword.clone(), arguments: Vec::new() });
        let (imports, operations, variables, domains, axioms, whole) = Default::default();
        let (mut this, mut has_sort) = (
            Specification {
                name: sort.name.clone(),
                sort,
                imports,
                operations,
                variables,
                domains,
                axioms,
                text: whole,
            },
            false,
        );
        while self.at < self.tokens.len() && self.peek(0) != "specification" {
            let section = self.eat(SECTIONS).ok_or_else(|| {
                self.expected("`sorts`, `constructors`, `observers`, `others`, `domains` or `axioms`")
            })?;
            if section.text == "end" {
                self.expect("specification")?;
                break;
            }
            while !self.is_at_section() {
                let at = self.at;
                if errors.take(self.entry(&section.text, &mut this, &mut has_sort)).is_none() {
                    (self.at, self.depth) = (self.at.max(at + 1), 0);
                    while !self.is_at_section() && self.tokens[self.at - 1].text != ";" {
                        self.at += 1;
                    }
                }
            }
        }
        if !has_sort {
            return Err(keyword.error("a specification defines one sort: name it after `sorts`"));
        }
        this.name = heading.map_or_else(|| this.sort.name.clone(), |heading| heading.name);
        this.text = self.tokens[start..self.at].iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ");
        Ok(this)
    }

    fn entry(&mut self, section: &str, this: &mut Specification, has_sort: &mut bool) -> Result<()> {
        match section {
            "import" => this.imports.extend(self.list(|parser| parser.name("the name of a specification"))?),
            "sort" | "sorts" => {
                let sort = self.sort()?;
                if std::mem::replace(has_sort, true) {
                    return Err(sort.name.error("a specification defines exactly one sort: give this one its own"));
                }
                this.sort = sort;
                if let Some(sign) = self.eat(&["<"]) {
                    self.sort()?;
                    self.eat(&[";"]);
                    return Err(sign.error(format!(
                        "subsorts are not supported: give `{}` the operations that it needs as its own",
                        this.sort.name.text
                    )));
                }
            }
            "domains" | "axioms" if [":", ","].contains(&self.peek(1)) => {
                for (names, sort) in self.list(|parser| {
                    Ok((
                        parser.list(|parser| parser.name("a variable"))?,
                        parser.expect(":").and_then(|_| parser.sort())?,
                    ))
                })? {
                    this.variables.extend(names.into_iter().map(|name| Variable {
                        name,
                        sort: sort.clone(),
                        is_of_domains: section == "domains",
                    }));
                }
                return self.expect(";").map(drop);
            }
            "domains" => return self.statement(true).map(|domain| this.domains.push(domain)),
            "axioms" => return self.statement(false).map(|axiom| this.axioms.push(axiom)),
            "constructors" => return self.operations(Role::Constructor, &mut this.operations),
            "observers" => return self.operations(Role::Observer, &mut this.operations),
            _ => return self.operations(Role::Other, &mut this.operations),
        }
        self.eat(&[";"]);
        Ok(())
    }

    fn operations(&mut self, role: Role, all: &mut Vec<Operation>) -> Result<()> {
        let start = self.at;
        let names = if self.eat(&["_"]).is_some() {
            let name = self.eat(&COMPARISONS[2..]).ok_or_else(|| self.expected("`<`, `<=`, `>` or `>=`"))?;
            self.expect("_").map(|_| vec![name])?
        } else {
            self.list(|parser| parser.name("the name of an operation"))?
        };
        self.expect(":")?;
        let mut parameters = Vec::new();
        while self.is_at_name() && self.peek(1) != ":" {
            parameters.push(self.sort()?);
        }
        let arrow = self.eat(&["-->", "-->?"]);
        let (result, text) = (arrow.as_ref().map(|_| self.sort()).transpose()?, text(&self.tokens[start..self.at]));
        self.eat(&[";"]).ok_or_else(|| self.expected(if arrow.is_some() { "`;`" } else { "`-->`, `-->?` or `;`" }))?;
        let is_partial = arrow.is_some_and(|arrow| arrow.text == "-->?");
        all.extend(names.into_iter().map(|name| Operation {
            name,
            role,
            parameters: parameters.clone(),
            result: result.clone(),
            is_partial,
            text: text.clone(),
        }));
        Ok(())
    }

    fn statement(&mut self, is_domain: bool) -> Result<Statement> {
        let start = self.at;
        let heads = if is_domain { self.list(Self::formula)? } else { vec![self.formula()?] };
        let iff = self.eat(if is_domain { &[] } else { &["iff"] }).map(|_| self.formula()).transpose()?;
        let condition =
            if is_domain { Some(self.expect("if")?) } else { self.eat(&["if"]) }.map(|_| self.formula()).transpose()?;
        let text = text(&self.tokens[start..self.at]);
        self.expect(";").map(|_| Statement { heads, iff, condition, text })
    }

    fn formula(&mut self) -> Result<Term> {
        self.level(0)
    }

    /// Parses what binds at least as tightly as the level.
    fn level(&mut self, level: usize) -> Result<Term> {
        let infix: &[&str] = match level {
            0 => &["or"],
            1 => &["and"],
            3 => COMPARISONS,
            4 => &["when"],
            5 => &["+", "-"],
            6 => &["*", "/", "%"],
            2 | 7 => {
                let Some(prefix) = self.eat(if level == 2 { &["not"] } else { &["-"] }) else {
                    return self.level(level + 1);
                };
                return apply(prefix, vec![self.nested(|parser| parser.level(level))?]);
            }
            _ => return self.atom(),
        };
        let mut left = self.level(level + 1)?;
        while let Some(operator) = self.eat(infix) {
            let arguments = if level == 4 {
                vec![
                    left,
                    self.nested(Self::formula)?,
                    self.expect("else").and_then(|_| self.nested(|parser| parser.level(4)))?,
                ]
            } else {
                vec![left, self.level(level + 1)?]
            };
            left = apply(operator, arguments)?;
        }
        Ok(left)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let inner = if self.depth > DEEPEST { Err(too_deep(&self.tokens[self.at - 1])) } else { parse(self) }?;
        self.depth -= 1;
        Ok(inner)
    }

    fn atom(&mut self) -> Result<Term> {
        if self.eat(&["("]).is_some() {
            let inner = self.nested(Self::formula)?;
            return self.expect(")").map(|_| inner);
        }
        if self.peek(0) == "_" || self.peek(0).starts_with(|first: char| first.is_ascii_digit()) {
            self.at += 1;
            return Ok(Term { token: self.tokens[self.at - 1].clone(), arguments: None, depth: 0 });
        }
        let token = self.name("a term")?;
        if self.eat(&["("]).is_none() {
            return Ok(Term { token, arguments: None, depth: 0 });
        }
        let arguments =
            if self.peek(0) == ")" { Vec::new() } else { self.nested(|parser| parser.list(Self::formula))? };
        self.expect(")").and_then(|_| apply(token, arguments))
    }
}

fn too_deep(token: &Token) -> syn::Error {
    token.error(format!(
        "terms may be nested at most {DEEPEST} deep: name a part of this one as an operation under `others`"
    ))
}

fn apply(token: Token, arguments: Vec<Term>) -> Result<Term> {
    let depth = 1 + arguments.iter().map(|argument| argument.depth).max().unwrap_or(0);
    if depth > DEEPEST { Err(too_deep(&token)) } else { Ok(Term { token, arguments: Some(arguments), depth }) }
}
