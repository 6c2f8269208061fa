//! The models of other crates' types.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;

use frame_assert::adapt::{ByDebug, BySerde};
use frame_assert::{Model, Snapshot, assert_frame, catch};
use serde::Serialize;
use serde_json::json;

fn changes<T>(action: impl FnOnce() -> T) -> Vec<String> {
    catch(action).err().iter().flat_map(frame_assert::Violation::changes).map(ToString::to_string).collect()
}

/// Each value prints as it does by itself and works as a key, and reports put them in this order.
#[track_caller]
fn leaves<T: Model<Shape: 'static> + Debug + Ord + Clone>(values: &[T]) {
    let mut map: BTreeMap<_, _> = values.iter().map(|value| (value.clone(), 0)).collect();
    let lost = changes(|| assert_frame!(map, [values[0]] => map.clear()));
    assert_eq!(lost, values[1..].iter().map(|value| format!("[{value:?}]: 0 -> (absent)")).collect::<Vec<_>>());
    assert_eq!(format!("{:?}", Snapshot::of(&values[0])), format!("{:?}", values[0]));
}

#[track_caller]
fn prints<T: Model + Debug>(value: &T) {
    assert_eq!(format!("{:?}", Snapshot::of(value)), format!("{value:?}"));
}

#[test]
fn uuids_and_decimals() {
    leaves(&[uuid::Uuid::nil(), uuid::Uuid::from_u128(0x67e5_5044_10b1_426f_9247_bb68_0e5f_e0c8), uuid::Uuid::max()]);
    let decimal = |text: &str| text.parse::<rust_decimal::Decimal>().unwrap();
    leaves(&[rust_decimal::Decimal::MIN, decimal("0"), rust_decimal::Decimal::MAX]);
    leaves(&[decimal("-12.34"), decimal("0.01"), decimal("12.34")]);
    assert_eq!(Snapshot::of(&[decimal("1.50"), decimal("-0.0")]), Snapshot::of(&[decimal("1.5"), decimal("0")]));
}

#[test]
fn chrono_times() {
    use chrono::{DateTime, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc, Weekday};
    let noon: DateTime<Utc> = "2016-12-31T12:00:00.5Z".parse().unwrap();
    leaves(&[DateTime::<Utc>::MIN_UTC, noon, "2016-12-31T23:59:60.25Z".parse().unwrap(), DateTime::<Utc>::MAX_UTC]);
    leaves(&[NaiveDateTime::MIN, noon.naive_utc(), NaiveDateTime::MAX]);
    leaves(&[NaiveDate::MIN, noon.date_naive(), NaiveDate::MAX]);
    leaves(&[NaiveTime::MIN, noon.time(), "23:59:60.5".parse().unwrap()]);
    leaves(&[TimeDelta::MIN, TimeDelta::milliseconds(-1500), TimeDelta::MAX]);
    leaves(&[Month::January, Month::December]);
    let east = FixedOffset::east_opt(3600).unwrap();
    prints(&(east, Weekday::Sun));
    assert_eq!(Snapshot::of(&noon.fixed_offset()), Snapshot::of(&noon.with_timezone(&east)));
}

#[test]
fn time_times() {
    use time::{Date, Duration, Month, OffsetDateTime, PrimitiveDateTime, Time, UtcDateTime, UtcOffset, Weekday};
    let late = OffsetDateTime::UNIX_EPOCH + Duration::new(1_700_000_000, 5);
    leaves(&[OffsetDateTime::UNIX_EPOCH - Duration::NANOSECOND, late]);
    leaves(&[UtcDateTime::MIN, late.to_utc(), UtcDateTime::MAX]);
    leaves(&[PrimitiveDateTime::MIN, PrimitiveDateTime::MAX]);
    leaves(&[Date::MIN, late.date(), Date::MAX]);
    leaves(&[Time::MIDNIGHT, late.time(), Time::MAX]);
    leaves(&[Duration::MIN, Duration::milliseconds(-1500), Duration::MAX]);
    let east = UtcOffset::from_hms(1, 30, 0).unwrap();
    prints(&(east, Weekday::Sunday, Month::May));
    assert_eq!(Snapshot::of(&late), Snapshot::of(&late.to_offset(east)));
}

#[test]
fn index_maps_keep_their_order() {
    let mut map = indexmap::IndexMap::from([("a", 1), ("b", 2), ("c", 3), ("d", 4)]);
    prints(&map);
    assert_frame!(map, ["a"] => map.shift_remove("a"));
    assert_eq!(
        changes(|| assert_frame!(map, ["b"] => map.swap_remove("b"))),
        [r#"["d"]: (position 2) -> (position 0)"#]
    );
    let mut set = indexmap::IndexSet::from([2, 1]);
    prints(&set);
    assert_frame!(set, [3] => set.insert(3));
    assert_eq!(changes(|| assert_frame!(set => set.pop())), ["[3]: 3 -> (absent)"]);
}

#[test]
fn other_collections() {
    #[derive(Default, Model)]
    struct All {
        map: hashbrown::HashMap<bytes::Bytes, u8>,
        set: hashbrown::HashSet<u8>,
        small: smallvec::SmallVec<u8, 2>,
        #[model(as = [ByDebug])]
        printed: smallvec::SmallVec<std::fmt::Error, 1>,
        buffer: bytes::BytesMut,
    }
    let mut all = All::default();
    assert_frame!(all, map[b"k".as_slice()], set[1], small[..3] => (all.map.insert("k".into(), 1), all.set.insert(1), all.small.extend([1, 2, 3])));
    assert_frame!(all => (all.map.reserve(100), all.small.reserve(100), all.buffer.reserve(100)));
    let edit = |all: &mut All| {
        (all.map.clear(), all.set.clear(), all.small.pop(), all.printed.push(std::fmt::Error), all.buffer.extend([7]))
    };
    assert_eq!(
        changes(|| assert_frame!(all => edit(&mut all))),
        [
            "map[[107]]: 1 -> (absent)",
            "set[1]: 1 -> (absent)",
            "small[2]: 3 -> (absent)",
            "printed[0]: (absent) -> Error",
            "buffer[0]: (absent) -> 7"
        ]
    );
}

#[test]
fn parking_lot_locks() {
    let locks = (
        parking_lot::Mutex::new(0),
        parking_lot::RwLock::new(0),
        parking_lot::ReentrantMutex::new(std::cell::Cell::new(0)),
    );
    assert_eq!(
        changes(|| assert_frame!(locks => (*locks.0.lock(), *locks.1.write(), ()) = (1, 2, locks.2.lock().set(3)))),
        ["0: 0 -> 1", "1: 0 -> 2", "2: 0 -> 3"]
    );
    let (mut locked, mut written) = (locks.0.lock(), locks.1.write());
    assert_frame!(locks => (*locked, *written) = (5, 5));
}

#[test]
fn json_is_indexed_by_names_and_positions() {
    let (mut config, index) = (json!({ "name": "a", "ports": [80, { "tls": null }], "on": true }), 1_usize);
    assert_eq!(format!("{:?}", Snapshot::of(&config)), r#"{"name": "a", "on": true, "ports": [80, {"tls": null}]}"#);
    assert_frame!(config, ["ports"][index]["tls"], [("ports", 0)] => config["ports"] = json!([81, { "tls": [1] }]));
    let edit = |config: &mut serde_json::Value| *config = json!({ "name": ["a"], "ports": [81.0, { "tls": [2] }] });
    assert_eq!(
        changes(|| assert_frame!(config, ["ports"][1..] => edit(&mut config))),
        [r#"["name"]: "a" -> ["a"]"#, r#"["on"]: true -> (absent)"#, r#"["ports"][0]: 81 -> 81.0"#]
    );
}

#[derive(Default, Serialize)]
struct Foreign {
    timeout: Option<f64>,
    names: HashSet<u8>,
    limits: HashMap<(u8, char), i8>,
    modes: Vec<Mode>,
    next: Option<Box<Foreign>>,
}

#[derive(Serialize)]
enum Mode {
    Off,
    Fixed(u8),
    Between { low: f32, high: &'static str },
}

#[derive(Default, Model)]
struct Holder(#[model(as = BySerde)] Foreign);

#[test]
fn by_serde_sees_the_structure() {
    let new = || Foreign {
        timeout: Some(f64::NAN),
        names: (0..50).collect(),
        limits: (0..50).map(|key| ((key, 'a'), 0)).collect(),
        modes: vec![Mode::Off, Mode::Between { low: 0.0, high: "a" }],
        next: None,
    };
    let mut holder = Holder(new());
    assert_frame!(holder => holder.0 = new());
    let edit = |foreign: &mut Foreign| {
        (foreign.timeout, foreign.modes) = (None, vec![Mode::Fixed(1), Mode::Between { low: -0.0, high: "a" }]);
        (foreign.names.remove(&7), foreign.limits.insert((7, 'a'), -1))
    };
    assert_eq!(
        changes(|| assert_frame!(holder => edit(&mut holder.0))),
        [
            "0.limits[[7, 'a']]: 0 -> -1",
            "0.modes[0]: Off -> {Fixed: 1}",
            "0.modes[1].Between.low: 0.0 -> -0.0",
            "0.names[7]: 7 -> (absent)",
            "0.timeout: Some(NaN) -> None"
        ]
    );
}

#[test]
fn by_serde_does_not_overflow_the_stack() {
    let mut holder = Holder(
        (0..100_000).fold(Foreign::default(), |next, _| Foreign { next: Some(Box::new(next)), ..Foreign::default() }),
    );
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| assert_frame!(holder => ()))).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("nested too deeply"));
    while let Some(next) = holder.0.next.take() {
        holder.0 = *next;
    }
}

#[test]
fn by_serde_loses_only_the_field_that_fails_or_is_busy() {
    use std::{cell::RefCell, sync::Mutex};
    struct Failing;
    impl serde::Serialize for Failing {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("it cannot be written"))
        }
    }
    #[derive(serde::Serialize)]
    struct Fields(Failing, Mutex<u8>, RefCell<u8>, u8);
    #[derive(Model)]
    struct Outer(#[model(as = frame_assert::adapt::BySerde)] Fields);
    let mut outer = Outer(Fields(Failing, 0.into(), 0.into(), 0));
    let guards = frame_assert::assert_frame!(outer => (outer.0.1.lock(), outer.0.2.borrow_mut()));
    frame_assert::assert_frame!(outer => drop(guards));
    std::mem::forget(outer.0.1.lock());
    assert_eq!(
        frame_assert::catch(|| frame_assert::assert_frame!(outer => outer.0.3 = 1)).unwrap_err().changes().len(),
        1
    );
}
