//! What a method would do if it were std's. The runtime finds out whether it is.

use syn::{ExprMethodCall, Ident};

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It takes `&self`. The flag says whether the runtime has a rival of its name.
    Reads(bool),
    /// `insert` or `entry`, and whether that is a map's.
    Inserts(bool),
    Removes,
    /// `get_mut`.
    Lends,
    Swaps,
    /// It works on one end of a sequence. This is the runtime's name for it.
    End(&'static str),
    Unknown,
}

/// The methods that only read, by their numbers of arguments.
const READS: [&str; 3] = [
    "len is_empty capacity iter keys values first last front back peek first_key_value last_key_value as_slice as_slices \
     to_vec concat split_first split_last is_sorted hasher as_str as_bytes chars char_indices bytes lines trim is_some is_none \
     as_deref",
    "get get_key_value contains contains_key range join windows chunks chunks_exact split_at starts_with ends_with \
     binary_search binary_search_by partition_point union intersection difference symmetric_difference is_subset is_superset \
     is_disjoint",
    "binary_search_by_key",
];

/// The methods of traits that nearly every type has. A rival or a helper of such a name would be ambiguous.
const UNIVERSAL: &str = "clone clone_from to_owned clone_into to_string as_ref as_mut borrow borrow_mut into try_into type_id \
     eq ne lt le gt ge cmp partial_cmp max min clamp hash fmt deref deref_mut into_iter into_future";

fn is_among(names: &str, name: &Ident) -> bool {
    names.split(' ').any(|known| name == known)
}

pub fn is_universal(name: &Ident) -> bool {
    is_among(UNIVERSAL, name)
}

/// Whether a method of this name commonly only computes a number or a key.
pub fn is_harmless(name: &Ident) -> bool {
    is_among(
        "len clone to_owned to_string into as_str as_ref min max saturating_sub saturating_add wrapping_sub wrapping_add",
        name,
    )
}

pub fn is_read(call: &ExprMethodCall) -> bool {
    matches!(effect(call), Effect::Reads(_))
}

/// Whether its result may borrow the receiver exclusively.
pub fn may_lend(call: &ExprMethodCall) -> bool {
    !is_read(call)
        && !is_among("push pop insert remove push_back pop_back push_front pop_front clear take", &call.method)
}

pub fn effect(call: &ExprMethodCall) -> Effect {
    let (name, arguments) = (&call.method, call.args.len());
    match (&*name.to_string(), arguments) {
        _ if call.turbofish.is_some() => Effect::Unknown,
        _ if READS.get(arguments).is_some_and(|reads| is_among(reads, name)) => Effect::Reads(true),
        ("clone" | "to_owned" | "to_string" | "as_ref", 0) => Effect::Reads(false),
        ("insert", 1) => Effect::Inserts(false),
        ("insert", 2) | ("entry", 1) => Effect::Inserts(true),
        ("remove", 1) => Effect::Removes,
        ("get_mut", 1) => Effect::Lends,
        ("swap", 2) => Effect::Swaps,
        ("push" | "extend_from_slice", 1) => Effect::End("Push"),
        ("push_back", 1) => Effect::End("PushBack"),
        ("push_front", 1) => Effect::End("PushFront"),
        ("extend" | "append" | "reserve", 1) => Effect::End("Extend"),
        ("pop", 0) => Effect::End("Pop"),
        ("pop_back", 0) => Effect::End("PopBack"),
        ("pop_front", 0) => Effect::End("PopFront"),
        ("last_mut", 0) => Effect::End("LastMut"),
        ("first_mut", 0) => Effect::End("FirstMut"),
        ("back_mut", 0) => Effect::End("BackMut"),
        ("front_mut", 0) => Effect::End("FrontMut"),
        _ => Effect::Unknown,
    }
}

/// What stands between the value of an expression and a `&mut` to one element.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapping {
    Nothing,
    Option,
    Result,
    Entry,
}

/// The wrapping of what a call on a collection gives.
pub fn lent_by(call: &ExprMethodCall) -> Option<Wrapping> {
    match effect(call) {
        Effect::Lends | Effect::End("LastMut" | "FirstMut" | "BackMut" | "FrontMut") => Some(Wrapping::Option),
        Effect::Inserts(_) if call.method == "entry" => Some(Wrapping::Entry),
        _ => None,
    }
}

/// What is left when a method is called on a wrapping, if that is sure to lead to the same element and no other.
pub fn unwrapped(wrapping: Wrapping, method: &Ident) -> Option<Wrapping> {
    match wrapping {
        Wrapping::Option | Wrapping::Result if is_among("unwrap expect", method) => Some(Wrapping::Nothing),
        Wrapping::Option if is_among("ok_or ok_or_else", method) => Some(Wrapping::Result),
        Wrapping::Entry if is_among("or_default or_insert or_insert_with or_insert_with_key", method) => {
            Some(Wrapping::Nothing)
        }
        _ => None,
    }
}
