//! The values that `_` and `pick` stand for.

use std::any::{Any, TypeId, type_name};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::run::{Obstacle, Run, State};

/// A value that can be drawn many times.
trait Value {
    fn copy(&self) -> Box<dyn Any>;
    fn text(&self) -> String;
}

impl<T: Clone + Debug + 'static> Value for T {
    fn copy(&self) -> Box<dyn Any> {
        Box::new(self.clone())
    }

    fn text(&self) -> String {
        as_code::<T>(format!("{self:?}"))
    }
}

/// Adds to a value's `Debug` text what makes it an expression of its type.
pub(super) fn as_code<T>(text: String) -> String {
    let name = type_name::<T>();
    let (reference, name) = name.strip_prefix('&').filter(|&name| name != "str").map_or(("", name), |name| ("&", name));
    match name.split('<').next() {
        Some("alloc::string::String") => format!("{reference}{text}.to_owned()"),
        Some("alloc::vec::Vec") => format!("{reference}vec!{text}"),
        _ if reference.is_empty() => text,
        _ => format!("&{text}"),
    }
}

const TEXTS: [&str; 8] = ["a", "b", "c", "ab", "", "a ", "A", "é"];

type Simple = BTreeMap<TypeId, Vec<Box<dyn Value + Send + Sync>>>;

/// A few values of each simple type, the simplest first.
static SIMPLE: LazyLock<Simple> = LazyLock::new(|| {
    fn of<T: Value + Send + Sync + 'static>(values: impl IntoIterator<Item = T>) -> Simple {
        [(TypeId::of::<T>(), values.into_iter().map(|value| Box::new(value) as _).collect())].into()
    }
    macro_rules! each {
        ($values:tt: $($ty:ty),*) => { [$(of::<$ty>($values)),*] };
    }
    let unsigned = each!([0, 1, 2, 3, 4, 5, 10]: u8, u16, u32, u64, u128, usize);
    let signed = each!([0, 1, -1, 2, 3, 4, -2, 5, 10]: i8, i16, i32, i64, i128, isize);
    let floats = each!([0.0, 1.0, -1.0, 0.5, 2.0, 10.0]: f32, f64);
    let others = [of([false, true]), of(['a', 'b', 'c', ' ', '\n', 'é']), of(TEXTS), of(TEXTS.map(String::from))];
    unsigned.into_iter().chain(signed).chain(floats).chain(others).flatten().collect()
});

/// What the calls of one run have returned, by type, each with its text.
#[derive(Default)]
pub(super) struct Pools(BTreeMap<TypeId, Pool>);

type Pool = Vec<(String, Box<dyn Value>)>;

/// A text that a call has returned, as a `&str` that any later call can take. Each is kept once.
fn interned(text: &str) -> &'static str {
    static ALL: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
    let known = all.get(text).copied().unwrap_or_else(|| text.to_owned().leak());
    all.insert(known);
    known
}

impl Run {
    /// The value of a `_`.
    pub fn draw<T: 'static>(&self, hole: usize) -> T {
        let drawn = {
            let State { choices, pools, .. } = &mut *self.state.borrow_mut();
            let simple = SIMPLE.get(&TypeId::of::<T>()).map_or(&[][..], Vec::as_slice);
            let borrowed = pools.0.get(&TypeId::of::<String>()).filter(|_| TypeId::of::<T>() == TypeId::of::<&str>());
            let returned = pools.0.get(&TypeId::of::<T>()).or(borrowed).map_or(&[][..], Vec::as_slice);
            // The source is chosen even if there is only one, so that later choices keep their places.
            if choices.any(1 + usize::from(!simple.is_empty() && !returned.is_empty())) == 0 && !simple.is_empty() {
                let value = &*simple[choices.small(simple.len())];
                Some((value.text(), value.copy()))
            } else {
                returned.get(choices.any(returned.len())).map(|(text, value)| {
                    let (text, value) = (text.clone(), (**value).copy());
                    let as_str = borrowed.and(value.downcast_ref::<String>()).map(|text| interned(text));
                    as_str.map_or((text, value), |as_str| (format!("{as_str:?}"), Box::new(as_str)))
                })
            }
        };
        let Some((text, Ok(value))) = drawn.map(|(text, value)| (text, value.downcast())) else {
            self.give_up(Obstacle::NoValue(type_name::<T>()))
        };
        self.show(hole, text);
        *value
    }

    /// The value of a `pick`. `source` is its argument, and `show` gives the `Debug` text of an item that has one.
    pub fn pick<I: Iterator>(
        &self,
        (hole, source): (usize, &str),
        mut items: I,
        show: impl Fn(&I::Item) -> Option<String>,
    ) -> I::Item {
        const MOST: usize = 1000;
        let choose = |count| self.state.borrow_mut().choices.any(count);
        let (least, most) = items.size_hint();
        let picked = if most == Some(least) && (least > MOST || type_name::<I>().starts_with("core::ops::range::")) {
            let at = choose(least);
            items.nth(at).map(|item| (show(&item), at, item))
        } else {
            // The items are put in the order of their texts, so that a run repeats even if they come from a hash map.
            let mut all: Vec<_> = items.take(MOST).enumerate().map(|(at, item)| (show(&item), at, item)).collect();
            all.sort_by(|a, b| (a.0.as_ref().map(String::len), &a.0).cmp(&(b.0.as_ref().map(String::len), &b.0)));
            let at = choose(all.len());
            all.into_iter().nth(at)
        };
        let Some((text, at, item)) = picked else { self.give_up(Obstacle::NothingToPick) };
        self.show(hole, text.map_or_else(|| format!("({source}).into_iter().nth({at}).unwrap()"), as_code::<I::Item>));
        item
    }

    /// Offers what a call has returned to the later ones.
    pub(super) fn keep<T: Clone + Debug + 'static>(&self, value: &T) {
        let text = frame_assert_core::unchecked(|| Value::text(value));
        let pools = &mut self.state.borrow_mut().pools.0;
        let pool = pools.entry(TypeId::of::<T>()).or_default();
        if pool.iter().all(|known| known.0 != text) {
            pool.push((text, Box::new(value.clone())));
        }
    }
}
