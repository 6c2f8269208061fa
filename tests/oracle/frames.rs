//! Random frames, and their form as an expansion would write it.

use std::ops::Range;

use frame_assert::__private::{
    self as runtime, AnyOne, At, Every, Excluded, Included, Integer, Phase, Site, Span, Tuple,
};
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
        (Tree::Option(Some(old)), Tree::Option(Some(new))) => path(old, new, steps, dice),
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
            if let (Some(old), Some(new)) = (old.get(&own), new.get(&own)) {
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

    pub fn site(&self) -> Site {
        let mut slots = 0;
        let mut step = |step: &Step| match step {
            Step::Part(name) => runtime::part(name),
            Step::EveryPart => runtime::Step::EveryPart,
            Step::Keys(_, picks) => {
                slots += picks.len();
                runtime::Step::Keys(slots - picks.len(), slots)
            }
        };
        let paths =
            self.0.iter().map(|steps| runtime::path(0, 0, steps.iter().map(&mut step).collect::<Vec<_>>().leak()));
        let paths = paths.collect::<Vec<_>>().leak();
        Site::new("edit").written(const { &[runtime::clause("..", "")] }, vec!["key"; slots].leak()).allowing(paths)
    }

    pub fn allow(&self, phase: &mut Phase<'_>) {
        fn map<K: Model + ?Sized>() -> At<Map<K::Shape, Opaque>> {
            At::new(false)
        }
        let seq = At::<Seq<Opaque>>::new(false);
        let picks = self.0.iter().flatten().filter_map(|step| {
            if let Step::Keys(keys, picks) = step { Some(picks.iter().map(|pick| (*keys, pick))) } else { None }
        });
        for (slot, (keys, pick)) in picks.flatten().enumerate() {
            let span = |range: &Range<i32>| Span(Included(range.start.int()), Excluded(range.end.int()));
            macro_rules! among {
                ($keys:expr, $at:expr, $pattern:pat => $key:expr) => {
                    phase.allow_each(slot, $at, $keys, |key| if let $pattern = key { $key } else { unreachable!() })
                };
            }
            match (pick, keys) {
                (Pick::Every, _) => phase.allow(slot, seq, Every),
                (Pick::AnyOne, _) => phase.allow(slot, seq, AnyOne),
                (Pick::Range(range), Keys::Numbers) => phase.allow(slot, map::<i8>(), span(range)),
                (Pick::Range(range), Keys::Pairs) => {
                    phase.allow(slot, map::<(i8, String)>(), Tuple((span(range), Every)))
                }
                (Pick::Range(range), _) => phase.allow(slot, seq, span(range)),
                (Pick::Among(all), Keys::Numbers) => {
                    among!(all, map::<i8>(), Key::Number(number) => runtime::Key(number))
                }
                (Pick::Among(all), Keys::Texts) => {
                    among!(all, map::<str>(), Key::Text(text) => runtime::Key(text.as_str()))
                }
                (Pick::Among(all), Keys::Pairs) => {
                    among!(all, map::<(i8, String)>(), Key::Pair(number, text) => Tuple((runtime::Key(number), runtime::Key(text))))
                }
                (Pick::Among(all), _) => among!(all, seq, Key::Position(position) => runtime::Key(position)),
            };
        }
    }
}
