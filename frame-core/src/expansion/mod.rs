//! Everything that expansions name. None of it is public API.

mod body;
mod places;
mod probes;

pub use core::any::type_name;
pub use core::cell::Cell;
pub use core::clone::Clone;
pub use core::iter::{IntoIterator, Iterator};
pub use core::marker::PhantomData;
pub use core::mem::offset_of;
pub use core::ops::Bound::{Excluded, Included, Unbounded as Open};
pub use core::option::Option::{self, None, Some};
pub use core::pin::Pin;
pub use core::primitive::{bool, str, u8, u64};
pub use core::result::Result::{Err, Ok};
pub use core::{assert, concat, format_args, panic, stringify};

pub use self::body::*;
pub use self::places::*;
pub use self::probes::*;
pub use crate::adapt::{AsSeq, Gather};
#[cfg(frame_assert_audit)]
pub use crate::audit;
pub use crate::check::condition::{Checking, Midway};
pub use crate::check::phases::{Check, Early, Held, Phase};
pub use crate::check::raise::raise;
pub use crate::check::thread::Suspension;
#[cfg(feature = "std")]
pub use crate::host::panic_message;
pub use crate::key::{AnyOne, Every, Integer, Key, Literal, Span, Star, Tuple};
pub use crate::mask::Scope;
pub use crate::model::{Adapter, COMPUTED_PART, Model, OPAQUE_PART, Own, Via, compute, within};
pub use crate::models::slices::Rows;
pub use crate::report::condition::{Condition, Role, Shown};
pub use crate::report::cut::shortened;
pub use crate::report::violation::{ViolationKind, function_name};
pub use crate::schema::{ALL_FACTS, CELL_FREE, Part, Record, Schema, name};
pub use crate::shape::{At, Collection, InView, Is, Of, OnlyPart, Opaque, Shape};
pub use crate::site::{Reach, Site, Step, clause, keys, part, path};
pub use crate::snapshot::Snapshot;
pub use crate::tape::dense::{Dense, tag, width};
pub use crate::tape::pocket::Pocket;
pub use crate::unbounded::Unbounded;
pub use crate::walk::Walk;
pub use crate::walk::parts::record;
pub use crate::walk::reach::Borrows;
pub use crate::{__describe as describe, __enabled as enabled, __model_as as model_as};

/// The traits whose methods are probes.
pub mod probing {
    pub use super::probes::{
        BorrowedKeys as _, ClonedKeys as _, IfDebug as _, IfDeclared as _, IfGrid as _, IfLeaves as _, IfModelled as _,
        IfNoSuccessor as _, IfNotDeclared as _, IfNotGrid as _, IfSchema as _, IfSuccessor as _, Otherwise as _,
        Unwatched as _,
    };
}

/// Whether checks run in builds without debug assertions.
pub const ALWAYS: bool = cfg!(feature = "always");
