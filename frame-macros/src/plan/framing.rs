//! The frames of one function, which add up: one set for a return, one for a panic and one for a cancellation.

use proc_macro2::Span;

use super::body::future;
use crate::syntax::frame::{Exit, Frame, Path, Step};
use crate::syntax::function::Function;
use crate::syntax::marker::Kind;
use crate::syntax::options::{Options, When};
use crate::syntax::signature::{self, Argument, is_borrowed_from};
use crate::tokens::{Errors, text};

#[derive(Clone)]
pub struct Framing {
    pub span: Span,
    pub frames: Vec<Frame>,
    /// All but `check`, which each way out has for itself.
    pub options: Options,
    /// For each way out that has a frame, where its first attribute is and when it is checked.
    pub exits: [Option<(Span, Option<When>)>; 3],
    pub infer: Option<Span>,
    /// Whether all that it has is what a `#[frame]` block implies, which watches only the receiver.
    pub is_implied: bool,
}

impl Framing {
    pub fn new(span: Span) -> Self {
        Self {
            span,
            frames: Vec::new(),
            options: Options::default(),
            exits: [None, None, None],
            infer: None,
            is_implied: false,
        }
    }

    pub fn has(&self, exit: Exit) -> bool {
        self.exits[exit as usize].is_some()
    }

    /// The ways out that are checked in some build.
    pub fn checked(&self) -> impl Iterator<Item = Exit> {
        [Exit::Return, Exit::Panic, Exit::Cancel]
            .into_iter()
            .filter(|&exit| matches!(&self.exits[exit as usize], Some((_, when)) if !matches!(when, Some(When::Never))))
    }

    /// Whether it is seen to let all of an argument change.
    pub fn frees(&self, argument: &Argument) -> bool {
        self.checked().all(|exit| {
            let frames = self.frames.iter().filter(|frame| frame.exit == exit && frame.guard.is_none());
            frames.flat_map(|frame| &frame.paths).any(|path| path.text == "*" || argument.name == path.text)
        })
    }

    pub fn add(&mut self, frame: Frame, span: Span, errors: &mut Errors) {
        let own = &frame.options;
        if matches!((&self.options.view, &own.view), (Some(a), Some(b)) if a != b) {
            errors.add(&own.view, "the frames of one function share one view: name the same in each, or name it once");
        }
        let spelt = |when: &When| match when {
            When::If(condition) => text(condition),
            When::Sampled(share) => format!("{share}%"),
            When::Always | When::Never => matches!(when, When::Always).to_string(),
        };
        let (_, when) = self.exits[frame.exit as usize].get_or_insert((span, None));
        if matches!((&*when, &own.check), (Some(a), Some(b)) if spelt(a) != spelt(b)) {
            errors.at(span, "the frames of one function make one check: give `check` only once");
        }
        *when = when.take().or_else(|| own.check.clone());
        self.options.default_to(&Options { check: None, ..own.clone() });
        self.infer = self.infer.or(frame.infer);
        // Until it is inferred, anything may change.
        let anything = frame.infer.map(|span| Path { steps: vec![Step::EveryPart], text: "*".into(), span });
        self.frames.push(Frame { paths: frame.paths.iter().cloned().chain(anything).collect(), ..frame });
        if self.frames.len() == 65 {
            errors.at(span, "a function can have at most 64 `#[frame]` attributes: join those that share a guard");
        }
    }

    /// Takes the options of its block's `#[frame]` as defaults, and adds its paths to each way out but those in `except`.
    pub fn inherit(&mut self, block: &Frame, except: Option<Exit>) {
        self.options.default_to(&Options { check: None, ..block.options.clone() });
        // The block's `check` governs its frames alone.
        if let Some((_, when @ None)) = &mut self.exits[Exit::Return as usize] {
            when.clone_from(&block.options.check);
        }
        for exit in [Exit::Return, Exit::Panic, Exit::Cancel] {
            if self.has(exit) && Some(exit) != except && !block.paths.is_empty() {
                self.frames.push(Frame { exit, options: Options::default(), ..block.clone() });
            }
        }
    }
}

/// Reports what an attribute of this kind cannot have.
pub fn vet(kind: Kind, frame: &Frame, span: Span, errors: &mut Errors) {
    match (kind, frame.paths.first().map(|path| path.span).or(frame.infer), frame.infer) {
        (Kind::Observer, Some(path), _) => {
            errors.at(path, "an observer changes nothing, so it takes only options: for paths, write `#[frame(..)]`");
        }
        (Kind::Frame, None, _) => {
            errors
                .at(span, "expected what may change, as in `#[frame(items[i])]`; if nothing may, write `#[observer]`");
        }
        (_, _, Some(blank)) if kind != Kind::Frame => {
            errors.at(blank, "only the `#[frame]` of a function can be inferred: write the paths out");
        }
        _ => {}
    }
}

/// Why a panic or a cancellation of a function cannot be checked, if it cannot.
pub fn obstacle(function: &Function, exit: Exit) -> Option<&'static str> {
    let (sig, arguments) = (&function.sig, signature::arguments(&function.sig));
    let (output, is_async) = future::resolved(function)
        .map_or_else(|| (signature::output(sig), sig.asyncness.is_some()), |output| (output, true));
    let has_receiver = arguments.first().is_some_and(|first| first.is_receiver() && first.reference().is_some());
    if exit == Exit::Cancel && !is_async {
        Some("only a future can be cancelled, and this function is not async: for a panic, write `#[panic_safe]`")
    } else if sig.constness.is_some() || (function.has_attr("track_caller") && !is_async) {
        Some(
            "a panic cannot be caught in a `const fn`, nor in a `#[track_caller]` function without losing the caller's location: move the body into a function of its own",
        )
    } else if arguments.iter().any(|own| own.is_exclusive_borrow() && is_borrowed_from(&output, own, has_receiver)) {
        Some(
            "this function's result keeps the object borrowed, so it cannot be looked at if the body is left midway: move the part that changes it into a function of its own",
        )
    } else {
        None
    }
}
