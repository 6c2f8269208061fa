//! The tape: the bytes of recorded models. `bytes` holds them, and `read` finds values in them.

#[expect(unsafe_code, reason = "its first comment says why")]
mod bytes;
#[expect(unsafe_code, reason = "its first comment says why")]
pub(crate) mod dense;
pub(crate) mod digest;
mod entries;
mod read;
mod value;

pub(crate) use bytes::blocks::first_difference;
pub(crate) use bytes::equal::{is_repeat, is_same_name};
pub(crate) use bytes::{LONG, Tape, WORD};
pub(crate) use read::{Reader, address, is_set, rank, rank_signed};
pub(crate) use value::{Cell, Entries, Entry, Form, Node, Object, Parts, Pointer, Value};
