//! Values with no parts.

use alloc::ffi::CString;
use alloc::string::String;
use core::ffi::CStr;
use core::fmt::{self, Debug, Write};
use core::hash::{Hash, Hasher};
use core::marker::{PhantomData, PhantomPinned};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use core::num::NonZero;
use core::time::Duration;

use crate::model::shape::{Char, Opaque, Scalar, Wildcard};
use crate::model::{Model, Walk};
use crate::schema::{ALL_FACTS, Leaf, Order, Schema, UNIT, leaf};
use crate::tape::dense::{Dense, Solid};
use crate::tape::{LONG, Tape, WORD};

pub(crate) fn debug(value: impl Debug, out: &mut String) {
    // Writing to a string does not fail.
    let _ = write!(out, "{value:?}");
}

pub(crate) fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.try_into().unwrap_or([0; N])
}

/// Implements `Model` for plain types with no parts.
macro_rules! leaves {
    ($($ty:ty $(where [$($generics:tt)*])?, $shape:ty, $schema:expr, $(dense $proof:ident,)?
        |$this:ident, $walk:pat_param| $body:expr;)*) => {$(
        impl<$($($generics)*)?> Model for $ty {
            type Shape = $shape;
            const SCHEMA: &'static Schema = $schema;
            $(const DENSE: Option<Dense<Self>> = Some(<Self as Solid>::$proof);)?
            const IS_LEAF: bool = true;
            $crate::__facts!(ALL_FACTS;);
            $crate::model::define_walk!(#[inline(always)] |$this, $walk| $body);
        }
    )*};
}
#[cfg(any(feature = "uuid", feature = "chrono", feature = "time", feature = "rust_decimal"))]
pub(super) use leaves;

macro_rules! numbers {
    ($order:ident: $($ty:ident $bits:ident),*) => {leaves! {$(
        $ty, Scalar<$ty>, &Schema::Leaf(Leaf {
            order: Order::$order,
            ..leaf(stringify!($ty), Some(size_of::<$ty>()), |bytes, out| debug($ty::from_ne_bytes(array(bytes)), out))
        }), dense PROOF, |self, walk| {
            #[allow(clippy::cast_sign_loss)]
            walk.tape.$bits(*self as $bits)
        };
        NonZero<$ty>, Scalar<$ty>, $ty::SCHEMA, dense PROOF, |self, walk| self.get().walk(walk);
    )*}};
}

numbers!(Unsigned: u8 u8, u16 u16, u32 u32, u64 u64, u128 u128, usize usize);
numbers!(Signed: i8 u8, i16 u16, i32 u32, i64 u64, i128 u128, isize usize);

/// Text that is shown as it is, but for control characters.
pub(crate) const TEXT: &Schema = &Schema::Leaf(leaf("text", None, show_text));

/// A key that a report writes as the name of a field.
pub(crate) const FIELD: &Schema = &Schema::Leaf(leaf("field", None, show_text));

/// The text that `ByDebug` sees.
pub(crate) const DEBUG: &Schema = &Schema::Leaf(leaf("Debug", None, show_text));
pub(crate) const ADDRESS: &Schema =
    &Schema::Leaf(Leaf { order: Order::Unsigned, ..leaf("address", Some(WORD), show_pointer) });
/// An address, and then the other half of a wide pointer.
pub(crate) const POINTER: &Schema = &Schema::Leaf(leaf("pointer", None, show_pointer));

fn show_pointer(bytes: &[u8], out: &mut String) {
    for (index, word) in bytes.chunks(WORD).enumerate() {
        match (index, usize::from_ne_bytes(array(word))) {
            (0, usize::MAX) => out.push_str("(dangling)"),
            (0, address) => debug(format_args!("{address:#x}"), out),
            (_, other) => debug(format_args!(" (length or vtable {other})"), out),
        }
    }
}

pub(crate) fn show_text(bytes: &[u8], out: &mut String) {
    for character in String::from_utf8_lossy(bytes).chars() {
        match character {
            '"' | '\'' | '\\' => out.push(character),
            _ => out.extend(character.escape_debug()),
        }
    }
}

fn show_quoted(bytes: &[u8], out: &mut String) {
    out.push('"');
    for chunk in bytes.utf8_chunks() {
        let mut quoted = String::new();
        debug(chunk.valid(), &mut quoted);
        out.push_str(&quoted[1..quoted.len() - 1]);
        chunk.invalid().iter().for_each(|byte| debug(format_args!("\\x{byte:02X}"), out));
    }
    out.push('"');
}

impl Write for Tape {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes(text.as_bytes());
        Ok(())
    }
}

impl Walk<'_> {
    /// Records a leaf that is written in pieces, so that its width is known only at the end.
    pub(crate) fn built(&mut self, build: impl FnOnce(&mut Tape)) {
        self.tape.u8(LONG);
        let span = self.tape.span();
        build(self.tape);
        self.tape.end_span(span);
    }

    /// Records a pointer's address, and the length of its slice or the vtable of its trait object.
    #[inline]
    pub(crate) fn pointer<T: ?Sized>(&mut self, pointer: *const T) {
        /// Hashing is the one stable way to read the second half of a wide pointer.
        struct Last(usize);
        impl Hasher for Last {
            fn write(&mut self, bytes: &[u8]) {
                self.0 = usize::from_ne_bytes(array(bytes));
            }

            fn finish(&self) -> u64 {
                0
            }
        }
        self.tape.count(size_of::<*const T>());
        self.tape.usize(pointer.addr());
        if size_of::<*const T>() > WORD {
            let mut last = Last(0);
            pointer.hash(&mut last);
            self.tape.usize(last.0);
        }
    }

    /// Records a leaf that is its `Debug` text, or as much of it as was written before an error.
    pub(crate) fn debug(&mut self, value: &dyn Debug) {
        self.built(|tape| write!(tape, "{value:?}").unwrap_or(()));
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Any;

leaves! {
    Any, Wildcard, &Schema::Any, |self, _| ();
    bool, Scalar<bool>, &Schema::Leaf(leaf("bool", Some(1), |bytes, out| debug(bytes != [0], out))),
        dense PROOF, |self, walk| walk.tape.u8(*self as u8);
    char, Char, &Schema::Leaf(Leaf {
        order: Order::Unsigned,
        ..leaf("char", Some(4), |bytes, out| debug(char::from_u32(u32::from_ne_bytes(array(bytes))).unwrap_or_default(), out))
    }), dense PROOF, |self, walk| walk.tape.u32(*self as u32);
    f32, Scalar<f32>, &Schema::Leaf(leaf("f32", Some(4), |bytes, out| debug(f32::from_ne_bytes(array(bytes)), out))),
        dense PROOF, |self, walk| walk.tape.u32(self.to_bits());
    f64, Scalar<f64>, &Schema::Leaf(leaf("f64", Some(8), |bytes, out| debug(f64::from_ne_bytes(array(bytes)), out))),
        dense PROOF, |self, walk| walk.tape.u64(self.to_bits());

    (), Scalar<()>, UNIT, dense PROOF, |self, _| ();
    PhantomData<T> where [T: ?Sized], Opaque, &Schema::Leaf(leaf("PhantomData", Some(0), |_, out| out.push_str("PhantomData"))),
        dense PROOF, |self, _| ();
    PhantomPinned, Opaque, &Schema::Leaf(leaf("PhantomPinned", Some(0), |_, out| debug(PhantomPinned, out))),
        dense PROOF, |self, _| ();
    core::convert::Infallible, Opaque, UNIT, |self, _| ();

    str, Scalar<str>, &Schema::Leaf(leaf("str", None, show_quoted)), |self, walk| walk.tape.string(self.as_bytes());
    String, Scalar<str>, str::SCHEMA, |self, walk| walk.tape.string(self.as_bytes());
    CStr, Scalar<CStr>, &Schema::Leaf(leaf("CStr", None, show_quoted)), |self, walk| walk.tape.string(self.to_bytes());
    CString, Scalar<CStr>, CStr::SCHEMA, |self, walk| walk.tape.string(self.to_bytes());

    Duration, Scalar<Duration>, &Schema::Leaf(Leaf {
        order: Order::Unsigned,
        ..leaf("Duration", Some(16), |bytes, out| {
            let nanos = u128::from_ne_bytes(array(bytes));
            let (seconds, nanos) = (nanos / 1_000_000_000, nanos % 1_000_000_000);
            debug(Duration::new(seconds.try_into().unwrap_or(0), nanos.try_into().unwrap_or(0)), out);
        })
    }), |self, walk| walk.tape.u128(self.as_nanos());

    Ipv4Addr, Scalar<Ipv4Addr>, IP, |self, walk| walk.tape.string(&self.octets());
    Ipv6Addr, Scalar<Ipv6Addr>, IP, |self, walk| walk.tape.string(&self.octets());
    IpAddr, Scalar<IpAddr>, IP, |self, walk| match self {
        IpAddr::V4(address) => address.walk(walk),
        IpAddr::V6(address) => address.walk(walk),
    };
    SocketAddrV4, Scalar<SocketAddrV4>, TEXT, |self, walk| walk.debug(self);
    SocketAddrV6, Scalar<SocketAddrV6>, TEXT, |self, walk| match self.flowinfo() {
        0 => walk.debug(self),
        flow => walk.debug(&format_args!("{self:?} (flow {flow})")),
    };
    SocketAddr, Scalar<SocketAddr>, TEXT, |self, walk| match self {
        SocketAddr::V4(address) => address.walk(walk),
        SocketAddr::V6(address) => address.walk(walk),
    };

    // `Debug` shows all there is of these.
    core::cmp::Ordering, Scalar<core::cmp::Ordering>, TEXT, |self, walk| walk.debug(self);
    core::any::TypeId, Scalar<core::any::TypeId>, TEXT, |self, walk| walk.debug(self);
    core::ops::RangeFull, Opaque, TEXT, |self, walk| walk.debug(self);
}

const IP: &Schema = &Schema::Leaf(leaf("IpAddr", None, |bytes, out| match bytes.len() {
    4 => debug(Ipv4Addr::from(array(bytes)), out),
    _ => debug(Ipv6Addr::from(array::<16>(bytes)), out),
}));

#[cfg(feature = "std")]
mod with_std {
    use std::ffi::{OsStr, OsString};
    use std::path::{Component, MAIN_SEPARATOR_STR, Path, PathBuf};
    use std::time::{Instant, SystemTime};
    use std::{io, thread};

    use super::{ALL_FACTS, Model, Scalar, Schema, TEXT, Walk, leaf, show_quoted};

    leaves! {
        OsStr, Scalar<OsStr>, &Schema::Leaf(leaf("OsStr", None, show_quoted)), |self, walk| walk.tape.string(self.as_encoded_bytes());
        OsString, Scalar<OsStr>, OsStr::SCHEMA, |self, walk| walk.tape.string(self.as_encoded_bytes());
        Path, Scalar<Path>, &Schema::Leaf(leaf("Path", None, show_quoted)), |self, walk| path(self, walk);
        PathBuf, Scalar<Path>, Path::SCHEMA, |self, walk| path(self, walk);
        Instant, Scalar<Instant>, TEXT, |self, walk| walk.debug(self);
        SystemTime, Scalar<SystemTime>, TEXT, |self, walk| walk.debug(self);
        thread::ThreadId, Scalar<thread::ThreadId>, TEXT, |self, walk| walk.debug(self);
        io::ErrorKind, Scalar<io::ErrorKind>, TEXT, |self, walk| walk.debug(self);
    }

    /// Paths are equal if their components are, so `a//b` is recorded as `a/b`.
    fn path(path: &Path, walk: &mut Walk<'_>) {
        walk.built(|text| {
            let mut separate = false;
            for component in path.components() {
                if separate {
                    text.bytes(MAIN_SEPARATOR_STR.as_bytes());
                }
                match component {
                    Component::Prefix(prefix) if matches!(prefix.kind(), std::path::Prefix::Disk(_)) => {
                        text.bytes(&prefix.as_os_str().as_encoded_bytes().to_ascii_uppercase());
                    }
                    _ => text.bytes(component.as_os_str().as_encoded_bytes()),
                }
                separate = !matches!(component, Component::Prefix(_) | Component::RootDir);
            }
        });
    }
}
