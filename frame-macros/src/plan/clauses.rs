//! The clauses of one function: its attributes, parsed, merged and validated.

use proc_macro2::{Span, TokenStream};
use syn::Path;

use super::framing::{self, Framing};
use crate::syntax::condition::Conditions;
use crate::syntax::frame::{Exit, Frame};
use crate::syntax::function::Function;
use crate::syntax::marker::{Kind, Marker};
use crate::syntax::options::When;
use crate::syntax::signature::{Argument, Hold};
use crate::tokens::Errors;

/// One attribute of conditions.
pub struct ConditionClause {
    pub kind: Kind,
    pub span: Span,
    pub conditions: Conditions,
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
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
    /// Whether it is `pub`, or is known to belong to a trait.
    pub is_public: bool,
    /// Whether it has a `#[secret]` parameter.
    pub is_secret: bool,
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
            all.has_owner |= !matches!(
                kind,
                Kind::Frame
                    | Kind::Observer
                    | Kind::PanicSafe
                    | Kind::CancelSafe
                    | Kind::Requires
                    | Kind::Ensures
                    | Kind::Invariant
            );
            match kind {
                Kind::Frame | Kind::Observer => {
                    let frame =
                        errors.take(Frame::parse(arguments)).inspect(|frame| framing::vet(kind, frame, span, errors));
                    all.add(frame.unwrap_or_default(), span, errors);
                }
                Kind::Defaults => defaults = Frame::parse(arguments).ok().map(|frame| (span, frame)),
                Kind::PanicSafe | Kind::CancelSafe | Kind::BlockPanicSafe | Kind::BlockCancelSafe => {}
                Kind::Public => all.is_public = true,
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
        for kinds in [[Kind::PanicSafe, Kind::CancelSafe], [Kind::BlockPanicSafe, Kind::BlockCancelSafe]] {
            markers
                .iter()
                .filter(|marker| kinds.contains(&marker.kind))
                .for_each(|marker| all.add_exit(marker, function, errors));
        }
        all.is_public |= !matches!(function.vis, syn::Visibility::Inherited) || all.trait_model.is_some();
        all.override_invariants(errors);
        if let Some((span, defaults)) = defaults {
            all.inherit((&defaults, span), function, receiver, errors);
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
        self.framing.get_or_insert_with(|| Framing::new(span)).add(frame, span, errors);
    }

    fn has_frame_for(&self, exit: Exit) -> bool {
        self.framing.as_ref().is_some_and(|framing| framing.has(exit))
    }

    /// Adds a `#[panic_safe]` or a `#[cancel_safe]`. That of a block is for the methods that have none and can take one.
    fn add_exit(&mut self, marker: &Marker, function: &Function, errors: &mut Errors) {
        let exit =
            if matches!(marker.kind, Kind::PanicSafe | Kind::BlockPanicSafe) { Exit::Panic } else { Exit::Cancel };
        let Some(frame) = errors.take(Frame::parse(marker.arguments.clone())) else { return };
        let obstacle = framing::obstacle(function, exit);
        if matches!(marker.kind, Kind::BlockPanicSafe | Kind::BlockCancelSafe) {
            if obstacle.is_some() || function.sig.receiver().is_none() || self.has_frame_for(exit) {
                return;
            }
        } else if let Some(obstacle) = obstacle.filter(|_| !matches!(frame.options.check, Some(When::Never))) {
            return errors.at(marker.span, obstacle);
        }
        framing::vet(marker.kind, &frame, marker.span, errors);
        self.add(Frame { exit, ..frame }, marker.span, errors);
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

    /// Gives a method the frame of its block. One with no frame of its own may change only what that allows.
    fn inherit(
        &mut self,
        (block, span): (&Frame, Span),
        function: &Function,
        receiver: Option<&Argument>,
        errors: &mut Errors,
    ) {
        let is_observer = self
            .framing
            .iter()
            .flat_map(|framing| &framing.frames)
            .any(|frame| frame.exit == Exit::Return && frame.paths.is_empty());
        match receiver.filter(|_| !self.has_frame_for(Exit::Return)).map(|receiver| receiver.hold) {
            Some(Hold::Unique | Hold::Pinned) if block.paths.is_empty() => errors.add(
                &function.sig.ident,
                "this method takes `&mut self`, in a `#[frame]` block: say what it may change with `#[frame(..)]`, or write `#[observer]`",
            ),
            Some(Hold::Shared | Hold::Unique | Hold::Pinned) => {
                let is_implied = self.framing.is_none();
                self.add(Frame::default(), span, errors);
                self.framing.iter_mut().for_each(|framing| framing.is_implied = is_implied);
            }
            _ => {}
        }
        let own = if receiver.is_some() {
            block.clone()
        } else {
            Frame { options: block.options.clone(), ..Frame::default() }
        };
        self.framing.iter_mut().for_each(|framing| framing.inherit(&own, is_observer.then_some(Exit::Return)));
        self.krate.clone_from(&block.options.krate);
    }
}
