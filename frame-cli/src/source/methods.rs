//! What the methods of std's types do, going by their names.

use syn::ext::IdentExt;

use super::Write;

pub fn unraw(name: &syn::Ident) -> String {
    name.unraw().to_string()
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

pub fn is_wrapper(ty: &str) -> bool {
    is_among("Box Rc Arc Pin Option Cell RefCell Mutex RwLock", ty)
}

/// Whether all the methods that write to a value of this type are known here.
pub fn is_known(ty: &str) -> bool {
    let all = "Vec VecDeque LinkedList BinaryHeap HashMap HashSet BTreeMap BTreeSet IndexMap IndexSet SmallVec String str \
               bool char f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize Duration Instant Range";
    is_among(all, ty) || ty.starts_with("Atomic")
}

/// Whether a method of this name is taken to write nothing, on any type.
pub fn only_reads(name: &str) -> bool {
    name.starts_with("is_")
        || is_among("clone to_string to_owned into eq ne cmp partial_cmp hash fmt len get iter", name)
}

/// Whether the result lends out elements of the receiver.
pub fn lends_elements(name: &str) -> bool {
    is_among(
        "get_mut first_mut last_mut front_mut back_mut peek_mut iter_mut values_mut range_mut entry retain_mut",
        name,
    )
}

/// Whether the result lends out what the receiver does.
pub fn passes_on(name: &str, arguments: usize) -> bool {
    let all = "unwrap expect ok ok_or ok_or_else map_err as_mut as_ref as_deref_mut as_mut_slice deref_mut lock try_lock \
               borrow_mut blocking_lock blocking_write into_iter by_ref into_mut skip skip_while take_while step_by rev \
               enumerate zip filter find nth next last split_at_mut chunks_mut or_default or_insert or_insert_with \
               and_modify get_or_insert get_or_insert_with get_or_insert_default";
    is_among(all, name) || matches!((name, arguments), ("write" | "get_mut", 0) | ("take", 1))
}

pub fn writes(name: &str, arguments: usize) -> Option<Write> {
    let some = "insert remove pop pop_front pop_back pop_first pop_last push_front swap swap_remove remove_entry truncate \
                drain resize resize_with split_off splice entry replace set store take_if get_or_insert \
                get_or_insert_with get_or_insert_default compare_exchange get_or_init";
    let all = "clear retain retain_mut fill fill_with reverse rotate_left rotate_right clone_from copy_from_slice";
    match name {
        _ if is_among("push push_back push_str extend extend_from_slice append", name) => Some(Write::Append),
        // A text's `replace` makes a new one.
        "replace" if arguments > 1 => None,
        "take" if arguments == 0 => Some(Write::Once),
        _ if is_among(some, name) || name.starts_with("fetch_") => Some(Write::Once),
        _ if is_among(all, name) || name.starts_with("sort") || name.starts_with("dedup") => Some(Write::Whole),
        _ => None,
    }
}

/// Whether the arguments say where the part of a sequence that is affected starts or ends.
pub fn takes_a_bound(name: &str, ty: &str) -> bool {
    is_among("skip take truncate split_off split_at_mut resize resize_with", name)
        || (is_among("insert remove", name) && is_among("Vec VecDeque SmallVec", ty))
}
