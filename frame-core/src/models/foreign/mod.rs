//! The models of other crates' types, each behind the feature of that crate's name.

#[cfg(any(
    feature = "indexmap",
    feature = "hashbrown",
    feature = "smallvec",
    feature = "bytes",
    feature = "parking_lot"
))]
mod containers;
#[cfg(feature = "serde_json")]
mod json;
#[cfg(any(feature = "uuid", feature = "chrono", feature = "time", feature = "rust_decimal"))]
mod scalars;
#[cfg(feature = "serde")]
pub(crate) mod serialized;
