//! The packed types, their constants and their arithmetic, written out in each GPU language.

mod arithmetic;
mod code;
mod constants;
#[cfg(feature = "curves")]
mod curve;
mod product;
mod syntax;

pub use arithmetic::Arithmetic;
pub use constants::Constants;
#[cfg(feature = "curves")]
pub use curve::{declarations, header, namespace};
pub use product::Multiplier;
pub use syntax::Language;
