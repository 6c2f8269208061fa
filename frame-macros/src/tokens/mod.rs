//! Small tools for token streams.

mod errors;
mod generate;
mod names;
mod scan;
mod text;
mod types;

pub use errors::Errors;
pub(crate) use generate::code;
#[cfg(feature = "spec")]
pub use generate::warning;
pub use generate::{at, crate_path, field, generated, import, local, reminder};
pub use names::{part_field, view_id};
pub use scan::*;
pub use text::text;
pub use types::*;
