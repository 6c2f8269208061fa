//! Everything that expansions name. None of it is public API.
//!
//! A macro cannot see types, so it puts questions to the compiler. Where several traits have a method of one
//! name, the impl on the receiver itself is found if its bounds hold, and otherwise the impl one reference away.

mod arguments;
mod body;
mod exits;
mod notes;
mod paths;
mod places;
mod values;
mod watched;

pub use core::any::type_name;
pub use core::cell::Cell;
pub use core::clone::Clone;
pub use core::default::Default;
pub use core::iter::{IntoIterator, Iterator};
pub use core::marker::PhantomData;
pub use core::mem::{drop, offset_of};
pub use core::ops::Bound::{Excluded, Included, Unbounded as Open};
pub use core::option::Option::{self, None, Some};
pub use core::pin::{Pin, pin};
pub use core::primitive::{bool, str, u8, u64, usize};
pub use core::ptr::from_ref;
pub use core::result::Result::{Err, Ok};
pub use core::{assert, concat, format_args, module_path, panic, stringify};

pub use alloc::boxed::Box;

pub use self::{arguments::*, body::*, exits::*, notes::*, paths::*, places::*, values::*, watched::*};
#[cfg(frame_assert_audit)]
pub use crate::audit;
pub use crate::check::condition::{Deferred, evaluate, failing, only_if, read_only};
pub use crate::check::exit::{OnCancel, Stops, catching, polling};
pub use crate::check::follow::Helper;
pub use crate::check::frame::Check;
pub use crate::check::invariant::Subject;
pub use crate::check::log::Held;
pub use crate::check::meter::thoroughly;
pub use crate::check::raise::raise;
pub use crate::check::site::Site;
pub use crate::check::snapshot::Snapshot;
#[cfg(feature = "explore")]
pub use crate::check::witness::{Witness, tally};
pub use crate::host::Suspension;
pub use crate::host::erased::Field;
#[cfg(feature = "std")]
pub use crate::host::panic_message;
pub use crate::impls::slices::Rows;
pub use crate::impls::unbounded::{Compared, PartlyUnbounded, Unbounded};
pub use crate::mask::Exit;
pub use crate::model::shape::{At, Collection, InView, Is, Maybe, Of, OnlyPart, Opaque, Shape};
pub use crate::model::{Adapter, AsSeq, Borrows, Gate, Gather, Live, Model, Own, Via, Walk};
pub use crate::model::{Broken, Law};
pub use crate::notes::promises::again;
pub use crate::notes::spot::{Mark, Method};
pub use crate::path::integer::{Integer, Literal, Span};
pub use crate::path::key::{AnyOne, Every, Star};
pub use crate::path::{Early, Keyed, Path, each};
pub use crate::report::condition::Failure;
pub use crate::report::cut::shortened;
pub use crate::report::secrets::TypeInfo;
pub use crate::report::violation::{Meter, ViolationKind, function_name};
pub use crate::schema::{
    ALL_FACTS, CELL_FREE, EXACT, FLAT, LAWLESS, PLAIN, Part, Record, SEALED, STD_ONLY, Schema, Views,
};
pub use crate::tape::dense::{Dense, tag, width};
pub use crate::{__computed as computed, __describe as describe, __enabled as enabled, __facts as facts};
pub use crate::{__model_as as model_as, __type_info as type_info};

/// The traits that answer the questions.
pub mod probing {
    pub use super::notes::{
        IfBorrow as _, IfContainer as _, IfNoHelper as _, IfNotLive as _, IfNotStd as _, IfRivalled as _,
        IfSliced as _, IfStd as _, IfTarget as _,
    };
    pub use super::paths::{
        BorrowedKeys as _, ClonedKeys as _, IfDeclared as _, IfGrid as _, IfLeaves as _, IfNotDeclared as _,
        IfNotGrid as _,
    };
    pub use super::values::{
        IfDerefs as _, IfGated as _, IfNotShown as _, IfOwned as _, IfSchema as _, IfSecretive as _, IfShared as _,
        IfShown as _, IfUnsized as _, Otherwise as _,
    };
    pub use super::watched::{
        IfModelled as _, IfNoDeref as _, IfNoSuccessor as _, IfNotModelled as _, IfSuccessor as _, Unknown as _,
    };
    pub use crate::notes::promises::{IfKeyed as _, IfLive as _, IfMap as _};
}

/// Whether checks run in builds without debug assertions.
pub const ALWAYS: bool = cfg!(feature = "always");
