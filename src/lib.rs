#![no_std]
pub use frame_assert_core::expansion as __private;
pub use frame_assert_core::*;
pub use frame_assert_macros::*;
pub mod adapt {
    #[cfg(feature = "serde")]
    pub use frame_assert_core::BySerde;
    pub use frame_assert_core::{AsMap, AsOrderedMap, AsSeq, AsSet, ByDebug, Identity};
}
pub mod shape {
    pub use frame_assert_core::{Map, Opaque, Seq, Set, Shape};
}
#[macro_export]
macro_rules! assert_frame { ($($input:tt)*) => { $crate::__assert_frame!($crate, $($input)*) }; }
#[macro_export]
macro_rules! snapshot { ($($input:tt)*) => { $crate::__snapshot!($crate, $($input)*) }; }
#[cfg(feature = "spec")]
pub use frame_assert_spec as __spec;
#[cfg(feature = "spec")]
#[macro_export]
macro_rules! spec { ($($input:tt)*) => { $crate::__spec_module! { $crate $($input)* } }; }
