//! Parsers. They know nothing of what is generated.

pub mod condition;
pub mod configure;
pub mod frame;
pub mod function;
pub mod inline;
pub mod marker;
pub mod options;
pub mod signature;
pub mod source;
