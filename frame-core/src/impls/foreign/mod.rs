//! The models of other crates' types, each behind the feature of that crate's name.

#[cfg(any(
    feature = "indexmap",
    feature = "hashbrown",
    feature = "smallvec",
    feature = "bytes",
    feature = "parking_lot",
    feature = "tokio"
))]
mod containers;
#[cfg(feature = "serde_json")]
pub(crate) mod json;
#[cfg(any(feature = "uuid", feature = "chrono", feature = "time", feature = "rust_decimal"))]
mod scalars;
#[cfg(feature = "serde")]
pub(crate) mod serialized;

#[cfg(any(feature = "serde", feature = "serde_json"))]
impl<'w> crate::model::Walk<'w> {
    /// Records a value as the choice at `index` of a `Schema::OneOf`.
    fn one_of<T: crate::Model + ?Sized + 'w>(&mut self, index: u8, value: &T) {
        self.tape.u8(index);
        value.walk(self);
    }
}
