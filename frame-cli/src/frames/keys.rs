//! The keys that cover the changes of one collection. It tries single keys, then a range, the elements of an argument,
//! `new *` and `?`, and only then `*`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Confidence, Inferrer, STRONG, is_within, named};

/// The changed keys of one collection in one call, each with the ways to write it.
struct Sight<'a> {
    keys: Vec<Vec<&'a str>>,
    /// Whether there were more keys than are listed.
    is_many: bool,
    times: u64,
}

/// The name that an expression starts with, and its fields and methods.
fn words(way: &str) -> Vec<&str> {
    let words = way.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !["", "in", "iter", "map", "it", "checked_sub"].contains(word)).collect()
}

fn is_offset(way: &str) -> bool {
    way.ends_with("+ 1") || way.ends_with("checked_sub(1)")
}

/// Whether it stands for all the elements of an argument.
fn is_plural(way: &str) -> bool {
    way.starts_with("in ") && !is_offset(way) && !way.starts_with("in result")
}

/// The more natural of two ways has the lower rank.
fn rank(way: &str, place: &str) -> impl Ord + use<> {
    let words = words(way);
    let shared = words.iter().zip(place.split(' ')).take_while(|(a, b)| *a == b).count();
    let source = ["self", "result"].iter().position(|source| words.first() == Some(source));
    (is_offset(way), source, Reverse(shared), words.len(), way.to_owned())
}

/// A few ways that cover every key, if there are any that are not mere coincidence.
fn cover<'a>(sights: &[Sight<'a>], place: &str, is_allowed: impl Fn(&str) -> bool) -> Option<Vec<&'a str>> {
    let mut left: Vec<_> = sights.iter().flat_map(|sight| sight.keys.iter().map(|ways| (ways, sight.times))).collect();
    let (total, mut chosen) = (left.iter().map(|key| key.1).sum::<u64>(), Vec::new());
    while !left.is_empty() {
        let mut weights = BTreeMap::<&str, u64>::new();
        for (way, times) in left.iter().flat_map(|&(ways, times)| ways.iter().map(move |way| (*way, times))) {
            *weights.entry(way).or_default() += times;
        }
        let allowed = weights.into_iter().filter(|(way, _)| is_allowed(way));
        let (best, weight) = allowed.min_by_key(|&(way, weight)| (Reverse(weight), rank(way, place)))?;
        let is_parameter = words(best).len() == 1 && !is_offset(best);
        if chosen.len() == 3 || !(is_parameter || weight == total || (weight >= 3 && weight >= total / 20)) {
            return None;
        }
        left.retain(|(ways, _)| !ways.contains(&best));
        chosen.push(best);
    }
    chosen.sort_by_key(|way| rank(way, place));
    // Small numbers are often one apart by chance. That counts only beside the number itself.
    let is_chance = chosen.iter().any(|way| is_offset(way))
        && chosen.iter().any(|way| words(way).first() != words(chosen[0]).first());
    (!is_chance).then_some(chosen)
}

impl Inferrer<'_> {
    /// Whether an expression could be what the body uses at this place.
    fn admits(&self, way: &str, place: &str) -> bool {
        let is_own_length = way.trim_start_matches("in ").starts_with(&format!("{}.len()", place.replace(' ', ".")));
        let is_used = |word: &&str| {
            word.starts_with(|first: char| first.is_ascii_digit())
                || self
                    .evidence
                    .effects
                    .map_or_else(|| (self.evidence.may_name)(word), |effects| effects.words.contains(*word))
        };
        let admits = |part: &str| {
            let words = words(part);
            let Some((first, fields)) = words.split_first() else { return true };
            let has_fields = part.contains('.') && !part.ends_with("checked_sub(1)") || fields.len() > 2;
            (["self", "result"].contains(first) || (self.evidence.may_name)(first))
                && (*first == "result" || fields.iter().all(is_used))
                && (self.evidence.may_use_fields || !has_fields)
        };
        (is_own_length && self.evidence.may_use_fields)
            || (way.split(", ").all(admits) && (!is_offset(way) || self.is_computed_with(way)))
    }

    /// Whether the body could work out a position from this expression.
    fn is_computed_with(&self, way: &str) -> bool {
        let last = words(way).into_iter().rfind(|word| *word != "1").unwrap_or_default();
        self.evidence.effects.is_none_or(|effects| effects.bounds.contains(last))
    }

    /// `ages` says whether it is about the elements that appeared, those that were there, or both.
    pub(super) fn keys(&mut self, place: &str, ages: &[&str]) -> Vec<String> {
        let facts = self.facts;
        let ways = |ways| str::split(ways, '~').filter(|way| !way.is_empty() && self.admits(way, place)).collect();
        let seen = facts.all(&["keys", place]).filter(|(fields, _)| ages.contains(&fields[0]));
        let sights: Vec<_> = seen
            .map(|(fields, times)| Sight {
                keys: fields[3].split(';').map(ways).collect(),
                is_many: fields[2] == "5",
                times,
            })
            .collect();
        let times: u64 = sights.iter().map(|sight| sight.times).sum();
        let are_positions = self.are_positions(place);
        let widest = if ages == ["new"] && (are_positions || times >= STRONG || times == 0) { "new *" } else { "*" };
        let is_looped = self.looped.iter().any(|looped| is_within(looped, place));
        let covered = |stars: usize, has_plurals: bool| {
            let ways =
                cover(&sights, place, |way| way.matches('*').count() <= stars && (has_plurals || !is_plural(way)))?;
            // A loop that the tests ran only a few times round looks like a few keys.
            let is_chance = ways.len() > 1 && is_looped && are_positions;
            (!is_chance).then(|| ways.into_iter().map(String::from).collect())
        };
        let keys = covered(0, false)
            .or_else(|| self.range(place, times).filter(|_| ages != ["new"]).map(|range| vec![range]))
            .or_else(|| (0..3).find_map(|stars| covered(stars, true)))
            .or_else(|| self.any_one(place, &sights).filter(|_| widest == "*" && times >= STRONG && !is_looped));
        let Some::<Vec<String>>(keys) = keys.filter(|_| times > 0) else { return vec![widest.into()] };
        let (count, name) = (facts.count(&["call"]), named(place));
        match facts.count(&["variety", place]) {
            // The calls are many, but few of them came here.
            ..3 if count >= STRONG && 4 * times < count => return vec![widest.into()],
            ..2 if place.contains("[]") => return vec![widest.into()],
            ..2 if count == 1 => self.doubt(Confidence::Unsure(format!("one call cannot show the keys of `{name}`"))),
            ..2 => self.doubt(Confidence::Unsure(format!("the calls are too alike: all changed `{name}` at one key"))),
            2 => self.doubt(Confidence::Likely(format!("`{name}` changed at only two different keys"))),
            _ => {}
        }
        // A key that the function hands out, and that was always fresh, is meant to be.
        let is_fresh = |key: &str| ages == ["new"] && times >= STRONG && words(key).first() == Some(&"result");
        keys.into_iter().map(|key: String| if is_fresh(&key) { format!("new {key}") } else { key }).collect()
    }

    /// A range that no change lay outside, and whose ends the changes often reached.
    fn range(&self, place: &str, times: u64) -> Option<String> {
        let best = |is_end: bool| {
            let bounds = self.facts.all(&["bound", place]).map(|(fields, count)| (fields[0], count));
            let held = bounds.filter(|&(bound, count)| {
                bound.starts_with("..") == is_end
                    && count >= 3.max(times / 5)
                    && self.facts.count(&["no bound", place, bound]) == 0
                    && self.is_computed_with(bound)
                    && self.admits(bound.trim_matches(['.', '=']), place)
            });
            held.min_by_key(|&(bound, count)| (Reverse(count), rank(bound, place))).map(|(bound, _)| bound)
        };
        let (start, end) = (best(false), best(true));
        start.or(end).map(|_| [start.map_or("", |start| start.trim_end_matches("..")), end.unwrap_or("..")].concat())
    }

    /// `?`, alone or beside one key, if no call changed more and the body can be followed.
    fn any_one(&self, place: &str, sights: &[Sight<'_>]) -> Option<Vec<String>> {
        let is_followed = self.evidence.effects.is_some_and(|effects| !effects.is_opaque);
        if !is_followed || sights.iter().any(|sight| sight.is_many) {
            return None;
        }
        let is_enough =
            |way: &str| sights.iter().all(|it| it.keys.iter().filter(|ways| !ways.contains(&way)).count() <= 1);
        if is_enough("") {
            return Some(vec!["?".into()]);
        }
        let ways = sights.iter().flat_map(|sight| sight.keys.iter().flatten()).filter(|way| is_enough(way));
        ways.min_by_key(|way| rank(way, place)).map(|way| vec![(*way).into(), "?".into()])
    }
}
