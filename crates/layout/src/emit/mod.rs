//! The packed types and their constants, written out in each GPU language.

mod constants;
#[cfg(feature = "curves")]
mod curve;
mod syntax;

pub use constants::Constants;
#[cfg(feature = "curves")]
pub use curve::{declarations, namespace};
pub use syntax::Language;
