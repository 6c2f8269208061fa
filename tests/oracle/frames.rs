//! Random frames, and their form as an expansion would write it.

use std::ops::Range;

use frame_assert::__private::{AnyOne, At, Check, Every, Excluded, Included, Integer, Keyed, Path, Span, each};
use frame_assert::Model;
use frame_assert::shape::{Map, Opaque, Seq};

use crate::Dice;
use crate::reference::{GROUP, Key, Keys, Tree};
use crate::values::{number, text};

#[derive(Debug)]
pub enum Pick {
    Every,
    AnyOne,
    Among(Vec<Key>),
    /// Of a pair, it picks by the first half.
    Range(Range<i32>),
}

#[derive(Debug)]
pub enum Step {
    Part(&'static str),
    EveryPart,
    Keys(Keys, Vec<Pick>),
    /// The keys of the step before are `new`.
    Appears,
}

#[derive(Debug)]
pub struct Frame(pub Vec<Vec<Step>>);

fn key(keys: Keys, dice: &mut Dice) -> Key {
    match keys {
        Keys::Positions | Keys::Rows => Key::Position(dice.below(14)),
        Keys::Numbers => Key::Number(number(dice)),
        Keys::Texts => Key::Text(text(dice)),
        Keys::Pairs => Key::Pair(number(dice), text(dice)),
    }
}

/// One of the candidates, most often one that has changed.
fn favourite<T: Clone>(all: &[T], has_changed: impl Fn(&T) -> bool, dice: &mut Dice) -> Option<T> {
    let changed: Vec<_> = all.iter().filter(|candidate| has_changed(candidate)).cloned().collect();
    let among = if changed.is_empty() || dice.one_in(6) { all } else { &changed };
    among.get(dice.below(among.len())).cloned()
}

fn path(old: &Tree, new: &Tree, steps: &mut Vec<Step>, dice: &mut Dice) {
    if !steps.is_empty() && dice.one_in(12) {
        return;
    }
    match (old, new) {
        (Tree::Leaf(_), _) => {}
        _ if !steps.is_empty() && dice.one_in(40) => steps.push(Step::EveryPart),
        (Tree::Record(old), Tree::Record(new)) => {
            let Some(((name, old), (_, new))) =
                favourite(&old.iter().zip(new).collect::<Vec<_>>(), |(old, new)| old != new, dice)
            else {
                return;
            };
            if GROUP.1.contains(name) && dice.one_in(10) {
                return steps.push(Step::Part(GROUP.0));
            }
            steps.push(Step::Part(name));
            path(old, new, steps, dice);
        }
        (Tree::Variant(was, old), Tree::Variant(is, new)) if was == is => {
            steps.push(Step::Part(was));
            path(old, new, steps, dice);
        }
        (Tree::Variant(was, _), Tree::Variant(is, _)) if !dice.one_in(3) => {
            steps.push(Step::Part([was, is][dice.below(2)]));
        }
        (Tree::Option(Some(old)), Tree::Option(Some(new))) | (Tree::Shared(_, old), Tree::Shared(_, new)) => {
            path(old, new, steps, dice);
        }
        (Tree::Map(keys, old), Tree::Map(_, new)) => {
            let all: Vec<_> = old.keys().chain(new.keys()).cloned().collect();
            let own = favourite(&all, |key| old.get(key) != new.get(key), dice).unwrap_or_else(|| key(*keys, dice));
            let pick = |dice: &mut Dice| match dice.below(9) {
                0 => Pick::Every,
                1 | 2 => Pick::AnyOne,
                3 if *keys != Keys::Texts => Pick::Range(i32::from(number(dice))..i32::from(number(dice)) + 4),
                4 => Pick::Among((0..14).map(|_| key(*keys, dice)).collect()),
                _ => Pick::Among(vec![own.clone()]),
            };
            steps.push(Step::Keys(*keys, (0..=usize::from(dice.one_in(4))).map(|_| pick(dice)).collect()));
            if dice.one_in(if old.contains_key(&own) { 12 } else { 2 }) {
                steps.push(Step::Appears);
            } else if let (Some(old), Some(new)) = (old.get(&own), new.get(&own)) {
                path(old, new, steps, dice);
            }
        }
        _ => {}
    }
}

impl Frame {
    pub fn random(old: &Tree, new: &Tree, dice: &mut Dice) -> Self {
        Self(dice.many(4, |dice| {
            let mut steps = Vec::new();
            path(old, new, &mut steps, dice);
            steps
        }))
    }

    /// Builds each path. No type checks it here, so every step is told the shape that it needs.
    pub fn allow(&self, check: &mut Check) {
        for steps in &self.0 {
            let mut path = seen::<_, Opaque>(check.allow(0, &()));
            for step in steps {
                path = match step {
                    Step::Part(name) => path.part(name, |_| unreachable!()),
                    Step::EveryPart => {
                        path.every_part();
                        break;
                    }
                    Step::Appears => {
                        path.appearing();
                        break;
                    }
                    Step::Keys(keys, picks) => keyed(path, *keys, picks),
                };
            }
        }
    }
}

fn seen<S, T>(path: Path<'_, S>) -> Path<'_, T> {
    path.viewed(|_: At<S>| unreachable!())
}

fn keyed<'a>(path: Path<'a, Opaque>, keys: Keys, picks: &[Pick]) -> Path<'a, Opaque> {
    let span = |range: &Range<i32>| Span(Included(range.start.int()), Excluded(range.end.int()));
    macro_rules! step {
        ($shape:ty, |$range:pat_param| $in_range:expr, $pattern:pat => $key:expr) => {{
            let none: Keyed<'_, $shape, Opaque> = seen::<_, $shape>(path).keys().key("key", each(&[(); 0], |()| Every));
            let add = |step: Keyed<'a, $shape, Opaque>, pick: &Pick| match pick {
                Pick::Every => step.key("key", Every),
                Pick::AnyOne => step.key("key", AnyOne),
                Pick::Range($range) => step.key("key", $in_range),
                Pick::Among(all) => {
                    step.key("key", each(all, |key| if let $pattern = key { $key } else { unreachable!() }))
                }
            };
            picks.iter().fold(none, add).done()
        }};
    }
    match keys {
        Keys::Numbers => step!(By<i8>, |range| span(range), Key::Number(number) => number),
        Keys::Texts => step!(By<str>, |_| each(&[(); 0], |()| Every), Key::Text(text) => text.as_str()),
        Keys::Pairs => step!(By<(i8, String)>, |range| (span(range), Every), Key::Pair(number, text) => (number, text)),
        Keys::Positions | Keys::Rows => step!(Seq<Opaque>, |range| span(range), Key::Position(position) => position),
    }
}

/// The shape of a map whose keys are of this type.
type By<K> = Map<<K as Model>::Shape, Opaque>;
