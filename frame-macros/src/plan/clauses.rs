//! The clauses of one function: its attributes, parsed, merged and validated.

use proc_macro2::{Span, TokenStream};
use syn::Path;

use crate::syntax::condition::Conditions;
use crate::syntax::frame::{Frame, Step};
use crate::syntax::function::Function;
use crate::syntax::marker::{Kind, Marker};
use crate::syntax::options::{Options, When};
use crate::syntax::signature::{Argument, Hold};
use crate::tokens::{Errors, text};

/// The `#[frame]` attributes of a function, which add up.
pub struct Framing {
    pub span: Span,
    pub frames: Vec<Frame>,
    pub options: Options,
    pub infer: Option<Span>,
    /// Whether it is the observer that a `#[frame]` block implies, which watches only the receiver.
    pub is_implied: bool,
}

impl Framing {
    /// Whether it is seen to let all of an argument change.
    pub fn frees(&self, argument: &Argument) -> bool {
        let mut paths = self.frames.iter().filter(|frame| frame.guard.is_none()).flat_map(|frame| &frame.paths);
        matches!(self.options.check, Some(When::Never))
            || paths.any(|path| path.text == "*" || argument.name == path.text)
    }
}

/// One attribute of conditions.
pub struct ConditionClause {
    pub kind: Kind,
    pub span: Span,
    pub conditions: Conditions,
}

#[derive(Default)]
pub struct Clauses {
    pub framing: Option<Framing>,
    pub conditions: Vec<ConditionClause>,
    /// The monitors of specifications.
    pub monitors: Vec<TokenStream>,
    pub krate: Option<Path>,
    pub name: Option<String>,
    /// The type through which a trait's frames see the receiver.
    pub model: Option<TokenStream>,
    /// The function that gives the model of the trait that the method belongs to.
    pub trait_model: Option<TokenStream>,
    pub gate: Option<TokenStream>,
    pub is_declaration: bool,
    /// Whether its block has told callers that it takes notes for them.
    pub is_helper: bool,
    /// Whether the function stands in an impl block.
    pub has_owner: bool,
    /// The tokens of all the attributes.
    pub tokens: TokenStream,
}

impl Clauses {
    pub fn new(markers: &[Marker], function: &Function, receiver: Option<&Argument>, errors: &mut Errors) -> Self {
        let (mut all, mut defaults) = (Self { has_owner: receiver.is_some(), ..Self::default() }, None);
        for Marker { kind, span, arguments, .. } in markers.iter().cloned() {
            all.tokens.extend(crate::tokens::code!(#arguments;));
            all.has_owner |=
                !matches!(kind, Kind::Frame | Kind::Observer | Kind::Requires | Kind::Ensures | Kind::Invariant);
            match kind {
                Kind::Frame | Kind::Observer => {
                    let frame = errors.take(Frame::parse(arguments)).inspect(|frame| vet(kind, frame, span, errors));
                    all.add(frame.unwrap_or_default(), span, errors);
                }
                Kind::Defaults => defaults = Frame::parse(arguments).ok().map(|frame| (span, frame.options)),
                Kind::Named => all.name = Some(arguments.to_string()),
                Kind::Modelled => all.model = Some(arguments),
                Kind::Implements => all.trait_model = Some(arguments),
                Kind::Gated => all.gate = Some(arguments),
                Kind::Monitor => all.monitors.push(arguments),
                Kind::Noting => all.is_helper = true,
                Kind::Declared => all.is_declaration = true,
                _ => {
                    all.conditions.extend(
                        errors.take(Conditions::parse(arguments)).map(|conditions| ConditionClause {
                            kind,
                            span,
                            conditions,
                        }),
                    );
                }
            }
        }
        let observer = markers.iter().find(|marker| marker.kind == Kind::Observer);
        if let (Some(observer), true) = (observer, markers.iter().any(|marker| marker.kind == Kind::Frame)) {
            errors.at(observer.span, "an observer changes nothing, so it has no `#[frame]`: remove one of the two");
        }
        all.override_invariants(errors);
        if let Some((span, defaults)) = defaults {
            all.default_to(&defaults, span, function, receiver, errors);
        }
        let mut krates = all
            .framing
            .iter()
            .map(|framing| &framing.options)
            .chain(all.conditions.iter().map(|clause| &clause.conditions.options));
        all.krate = krates
            .find_map(|options| options.krate.clone())
            .or_else(|| all.krate.clone())
            .or_else(|| markers.iter().find_map(|marker| marker.krate.clone()));
        all
    }

    fn add(&mut self, frame: Frame, span: Span, errors: &mut Errors) {
        let framing = self.framing.get_or_insert_with(|| Framing {
            span,
            frames: Vec::new(),
            options: Options::default(),
            infer: None,
            is_implied: false,
        });
        let (all, own) = (&mut framing.options, &frame.options);
        if matches!((&all.view, &own.view), (Some(a), Some(b)) if a != b) {
            errors.add(&own.view, "the frames of one function share one view: name the same in each, or name it once");
        }
        let spelt = |when: &When| match when {
            When::If(condition) => text(condition),
            When::Sampled(share) => format!("{share}%"),
            When::Always | When::Never => matches!(when, When::Always).to_string(),
        };
        if matches!((&all.check, &own.check), (Some(a), Some(b)) if spelt(a) != spelt(b)) {
            errors.at(span, "the frames of one function make one check: give `check` only once");
        }
        all.default_to(own);
        framing.infer = framing.infer.or(frame.infer);
        // Until it is inferred, anything may change.
        let anything =
            frame.infer.map(|span| crate::syntax::frame::Path { steps: vec![Step::EveryPart], text: "*".into(), span });
        framing.frames.push(Frame { paths: frame.paths.iter().cloned().chain(anything).collect(), ..frame });
        if framing.frames.len() == 65 {
            errors.at(span, "a function can have at most 64 `#[frame]` attributes: join those that share a guard");
        }
    }

    /// `#[invariant(check = ..)]` on a method says when the invariant of its block is checked.
    fn override_invariants(&mut self, errors: &mut Errors) {
        let (empty, mut clauses): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.conditions).into_iter().partition(|clause| clause.conditions.list.is_empty());
        for ConditionClause { kind, span, conditions } in empty {
            let mut of_block = clauses
                .iter_mut()
                .filter(|clause| matches!(clause.kind, Kind::BlockInvariant | Kind::Helper))
                .peekable();
            if kind != Kind::Invariant || conditions.options.check.is_none() || of_block.peek().is_none() {
                errors.at(span, format!("expected a condition, as in `#[{}(self.len() < 10)]`", kind.name()));
            }
            for clause in of_block {
                match conditions.options.check {
                    Some(When::Never) => clause.kind = Kind::Helper,
                    _ => clause.conditions.options.check.clone_from(&conditions.options.check),
                }
            }
        }
        self.conditions = clauses;
    }

    fn default_to(
        &mut self,
        defaults: &Options,
        span: Span,
        function: &Function,
        receiver: Option<&Argument>,
        errors: &mut Errors,
    ) {
        match receiver.filter(|_| self.framing.is_none()).map(|receiver| receiver.hold) {
            Some(Hold::Shared) => {
 self.add(Frame::default(), span, errors);
 self.framing.iter_mut().for_each(|framing| framing.is_implied = true);
}
            Some(Hold::Unique | Hold::Pinned) => errors.add(
                &function.sig.ident,
                "this method takes `&mut self`, in a `#[frame]` block: say what it may change with `#[frame(..)]`, or write `#[observer]`",
            ),
            _ => {}
        }
        // The block's `check` governs its frames alone.
        self.framing.iter_mut().for_each(|framing| framing.options.default_to(defaults));
        self.krate.clone_from(&defaults.krate);
    }
}

fn vet(kind: Kind, frame: &Frame, span: Span, errors: &mut Errors) {
    match frame.paths.first().map(|path| path.span).or(frame.infer) {
        Some(path) if kind == Kind::Observer => {
            errors.at(path, "an observer changes nothing, so it takes only options: for paths, write `#[frame(..)]`");
        }
        None if kind == Kind::Frame => {
            errors
                .at(span, "expected what may change, as in `#[frame(items[i])]`; if nothing may, write `#[observer]`");
        }
        _ => {}
    }
}
