//! Parsers. They know nothing of what is generated.

pub mod condition;
pub mod frame;
pub mod function;
pub mod options;
pub mod signature;
pub mod source;
