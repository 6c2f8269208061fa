//! Decides which parts a type has, from its fields or getters and their options.

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::{Expr, Ident, Type};

use super::gates::{self, Gate};
use super::options::PartOptions;
use crate::tokens::{Errors, bare};

/// How a part's value is got.
#[derive(Clone)]
pub enum Source {
    /// A reference to a field.
    Field(TokenStream),
    /// An abstraction function.
    Value(Box<Expr>),
    /// A call of a getter.
    Getter(TokenStream),
}

/// A field or a getter.
pub struct Candidate {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub source: Source,
    pub options: Vec<PartOptions>,
    /// For a getter, the fields that it may lock.
    pub gates: Vec<Gate>,
}

pub struct Part {
    pub name: String,
    /// The field or getter that it comes from.
    pub origin: String,
    pub span: Span,
    pub source: Source,
    /// Unknown for an abstraction function with no `ty`.
    pub ty: Option<Type>,
    /// The type of its field.
    pub declared: Type,
    pub gates: Vec<Gate>,
    pub adapter: Option<Type>,
    pub rows: Option<Expr>,
    pub groups: Vec<String>,
    pub secret: bool,
    pub view: Option<String>,
    pub overridden_in: Vec<String>,
}

/// A struct, a variant or a block of getters.
pub struct Record {
    pub name: Ident,
    pub parts: Vec<Part>,
    pub fields: Vec<String>,
    /// The fields that are not parts only because others are marked.
    pub unmarked: Vec<String>,
    /// Whether a field that is no part is marked `secret`.
    pub skips_a_secret: bool,
    /// The types of the fields that no part shows as they are.
    pub unseen: Vec<Type>,
    /// For a variant, the pattern that binds its fields.
    pub pattern: Option<TokenStream>,
}

impl Part {
    pub fn is_in(&self, view: Option<&str>) -> bool {
        match &self.view {
            Some(own) => Some(own.as_str()) == view,
            None => !self.overridden_in.iter().any(|other| Some(other.as_str()) == view),
        }
    }

    /// Whether its rows have a length that can change while the field does not.
    pub fn has_varying_rows(&self) -> bool {
        self.rows
            .as_ref()
            .is_some_and(|rows| crate::tokens::has_word(rows, "self") || crate::tokens::text(rows).contains('('))
    }

    /// Whether it is a field, as its own type models it.
    pub fn is_own(&self) -> bool {
        matches!(self.source, Source::Field(_)) && self.adapter.is_none() && self.rows.is_none()
    }

    pub fn is_in_every_view(&self) -> bool {
        self.view.is_none() && self.overridden_in.is_empty()
    }
}

pub fn spelt(ident: &Ident) -> String {
    ident.unraw().to_string()
}

pub fn has_marks(candidates: &[Candidate]) -> bool {
    candidates.iter().flat_map(|candidate| &candidate.options).any(|options| options.bare)
}

impl Record {
    /// With `marked`, a candidate with no attribute is not a part.
    pub fn new(name: Ident, candidates: Vec<Candidate>, marked: bool, errors: &mut Errors) -> Self {
        let mut record = Self {
            name,
            parts: Vec::new(),
            fields: Vec::new(),
            unmarked: Vec::new(),
            skips_a_secret: false,
            unseen: Vec::new(),
            pattern: None,
        };
        for mut candidate in candidates {
            record.fields.push(candidate.name.clone());
            match (candidate.options.is_empty(), marked) {
                (true, true) => record.unmarked.push(candidate.name.clone()),
                (true, false) => candidate.options.push(PartOptions::none(candidate.span)),
                (false, _) => {}
            }
            record.skips_a_secret |= candidate.options.iter().any(|options| options.skip && options.secret);
            if matches!(candidate.source, Source::Field(_))
                && candidate.options.iter().all(|options| options.skip || options.value.is_some())
            {
                record.unseen.push(candidate.ty.clone());
            }
            let skips = |options: &PartOptions| options.skip && options.view.is_none();
            for options in candidate.options.iter().filter(|options| !options.skip) {
                if options.view.is_none() && candidate.options.iter().any(skips) {
                    errors.at(
                        options.span,
                        "this field is both skipped and a part: remove one attribute, or add `view = name` here",
                    );
                }
                record.add(part(&candidate, options, errors), options.span, errors);
            }
        }
        record
    }

    fn add(&mut self, part: Part, span: Span, errors: &mut Errors) {
        let shares_a_view = |other: &Part| other.is_in(part.view.as_deref()) || part.is_in(other.view.as_deref());
        match self.parts.iter().find(|other| other.name == part.name && shares_a_view(other)) {
            Some(other) if other.origin == part.origin => {
                errors.at(
                    span,
                    format!(
                        "`{}` has two attributes for one view: join their options, or give one `name = other`",
                        part.name
                    ),
                );
            }
            Some(_) => errors
                .at(span, format!("there is already a part named `{}`: give one of them `name = other`", part.name)),
            None => self.parts.push(part),
        }
    }

    /// Whether the field of a part gives another part too.
    pub fn is_shown_twice(&self, part: &Part) -> bool {
        self.parts.iter().filter(|other| other.origin == part.origin).count() > 1
    }

    /// The views that it declares.
    pub fn views(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().flat_map(|part| part.view.iter().chain(&part.overridden_in)).map(String::as_str)
    }

    /// A group stands for its members, so a part with its name must be one of them.
    pub fn check_groups(&self, errors: &mut Errors) {
        for part in self.parts.iter().filter(|part| !part.groups.contains(&part.name)) {
            if self.parts.iter().any(|other| other.groups.contains(&part.name) && other.is_in(part.view.as_deref())) {
                errors.at(
                    part.span,
                    format!(
                        "a group is named `{0}` too: add `#[model(group = {0})]` here, or rename the group",
                        part.name
                    ),
                );
            }
        }
    }
}

fn part(candidate: &Candidate, options: &PartOptions, errors: &mut Errors) -> Part {
    let (source, ty) = match (&options.value, &candidate.source) {
        (Some(value), Source::Getter(_)) => {
            errors.add(value, "a getter is an abstraction function already: move this into its body");
            (candidate.source.clone(), Some(candidate.ty.clone()))
        }
        (Some(value), _) => (Source::Value(Box::new(value.clone())), options.ty.clone()),
        (None, Source::Field(_)) if options.ty.is_some() => {
            errors.add(&options.ty, "`ty` is the type of an abstraction function: add `value = expr`, or remove it");
            (candidate.source.clone(), Some(candidate.ty.clone()))
        }
        (None, source) => (source.clone(), Some(options.ty.clone().unwrap_or_else(|| candidate.ty.clone()))),
    };
    let views = candidate.options.iter().filter_map(|other| other.view.as_ref());
    Part {
        name: options.name.as_ref().map_or_else(|| candidate.name.clone(), spelt),
        origin: candidate.name.clone(),
        span: candidate.span,
        source,
        ty,
        declared: candidate.ty.clone(),
        gates: options
            .value
            .as_ref()
            .map_or_else(|| candidate.gates.clone(), |value| gates::of(&quote::quote!(#value), &[])),
        adapter: options.adapter.clone().filter(|adapter| !matches!(bare(adapter), Type::Infer(_))),
        rows: options.rows.clone(),
        groups: options.groups.iter().map(spelt).collect(),
        secret: candidate.options.iter().any(|options| options.secret),
        view: options.view.as_ref().map(spelt),
        overridden_in: views.filter(|_| options.view.is_none()).map(spelt).collect(),
    }
}
