//! Writes the report of a condition that is false.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::cut::shortened;
use super::render::{Renderer, SECRET};
use super::secrets::{Exposure, Mention, TypeInfo, exposure, secret_objects};
use super::violation::{Violation, ViolationKind, function_name};
use crate::model::{Adapter, Broken, Recording};

/// A condition that is false, and the values at hand.
pub struct Failure<'a> {
    pub kind: ViolationKind,
    /// Where it was checked, such as "on entry to".
    pub moment: &'static str,
    pub owner: fn() -> &'static str,
    pub function: &'static str,
    /// The whole condition, and the operand of its `&&` that failed.
    pub text: (&'static str, &'static str),
    pub message: Option<fmt::Arguments<'a>>,
    /// Whether the function has a `#[secret]` parameter.
    pub is_secret: bool,
    /// If it was a call of `all`, how many elements that tested, and the last of them.
    pub element: Option<(usize, &'a Option<Shown>)>,
    /// The two sides of the comparison that failed, if it was one.
    pub sides: &'a [Shown],
    /// The arguments that the condition mentions, and the result. One with no value has been moved, or is a side.
    pub arguments: &'a [(&'static str, Option<Shown>)],
    pub mentions: &'a [Mention<'a>],
    /// The types of `Self`, of its trait's model, of the arguments and of the result.
    pub signature: &'a [TypeInfo],
}

/// A value, spelt through its model. Its `Debug` is never used, since that may show what the model hides.
pub struct Shown {
    pub(crate) ty: TypeInfo,
    pub(crate) text: Option<String>,
}

impl Shown {
    pub(crate) fn of<A: Adapter<T>, T: ?Sized>(value: &T, ty: TypeInfo) -> Self {
        let mut recording = Recording::default();
        let value = recording.record_apart::<A, T>(value);
        let reader = recording.reader();
        let secrets = secret_objects(&reader, [value].into_iter());
        let text = (!recording.tables.is_too_deep)
            .then(|| Renderer { reader, secrets: &secrets, limit: 1 << 20 }.value(value));
        Self { ty, text }
    }
}

/// `Vec<User>`, from `alloc::vec::Vec<app::User>`.
pub(crate) fn short(name: &str) -> String {
    let pieces = name
        .trim_start_matches("&mut ")
        .trim_start_matches('&')
        .split_inclusive(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    pieces.map(|path| path.rsplit("::").next().unwrap_or(path)).collect()
}

impl Failure<'_> {
    /// Keeps the first failure of the invariant of a type.
    #[cold]
    pub fn keep(&self, broken: &core::cell::Cell<Option<Broken>>) {
        let (message, report) = (
            self.message.map_or_default(|message| format!(": {message}")),
            Self { message: None, ..*self }.violation().0.report,
        );
        let lines = report.split_once('\n').map_or_default(|(_, lines)| lines.into());
        broken.set(broken.take().or(Some(Broken { message, condition: self.text.0, lines })));
    }

    #[track_caller]
    pub(crate) fn violation(&self) -> Violation {
        let function = function_name(self.owner, self.function);
        let kind = match self.kind {
            ViolationKind::Precondition => "precondition",
            ViolationKind::Postcondition => "postcondition",
            _ => "invariant",
        };
        let message = self.message.filter(|_| !self.is_secret).map_or_default(|message| format!(": {message}"));
        let (whole, operand) = self.text;
        let mut lines =
            Vec::from([format!("{kind} violated {} `{function}`{message}", self.moment), format!("  {whole}")]);
        lines.extend((operand != whole).then(|| format!("  failed at: {operand}")));

        // An argument may be on its way into a secret, and a result on its way out of one. What is compared
        // with a secret says as much as the secret would. So one rule covers all the values.
        let is_near_secret = self.is_secret
            || (!self.arguments.is_empty() && self.signature.iter().any(|ty| ty.exposure() == Exposure::Secret));
        let mentioned = self.mentions.iter().map(|mention| exposure(mention)).max().unwrap_or(Exposure::None);
        // A text that is returned may have been taken from a secret that no model shows.
        let source =
            self.signature.iter().find(|ty| self.arguments.iter().any(|(name, _)| *name == "result") && ty.may_hide());
        let taken = |value: &Shown| {
            source.filter(|_| value.ty.holds_text()).map_or(Exposure::None, |ty| Exposure::Unknown(ty.name))
        };
        let mut unknown = None;
        let mut text = |value: &Shown| match (mentioned.max(value.ty.exposure()).max(taken(value)), &value.text) {
            (exposure, _) if is_near_secret || exposure == Exposure::Secret => SECRET.into(),
            (Exposure::None, Some(text)) => text.clone(),
            (exposure, _) => {
                unknown = unknown.or(if let Exposure::Unknown(name) = exposure { Some(name) } else { None });
                format!("({})", short(value.ty.name))
            }
        };
        if let [left, right] = &self.sides.iter().map(&mut text).collect::<Vec<_>>()[..] {
            lines.extend([
                format!("  left:  {}", shortened(left, right)),
                format!("  right: {}", shortened(right, left)),
            ]);
        }
        if let Some((count @ 1.., Some(element))) = self.element {
            // Even a position may tell where a secret differs.
            let element = text(element);
            let position = if element == SECRET { String::new() } else { format!(", at position {}", count - 1) };
            lines.push(format!("  the first to fail{position}: {}", shortened(&element, "")));
        }
        let argument =
            |(name, value): &(&str, Option<Shown>)| Some(format!("{name} = {}", shortened(&text(value.as_ref()?), "")));
        let arguments: Vec<_> = self.arguments.iter().filter_map(argument).collect();
        lines.extend((!arguments.is_empty()).then(|| format!("  with {}", arguments.join(", "))));
        lines.extend(unknown.map(|name| {
            format!("  note: `{}` may hold a secret; deriving `Model` for all of it would show the values", short(name))
        }));
        Violation::new(self.kind, function, lines.join("\n"))
    }
}
