//! The tape: the bytes of recorded models. `bytes` holds them, and `read` finds values in them.

mod bytes;
pub(crate) mod dense;
pub(crate) mod digest;
mod read;
mod value;

pub(crate) use bytes::{LONG, Tape, WORD, first_difference, is_repeat, is_same_name};
pub(crate) use read::{Reader, address, is_set, rank, rank_signed};
pub(crate) use value::{Cell, Entries, Entry, Form, Node, Object, Parts, Pointer, Value};
