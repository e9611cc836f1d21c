//! The commands of both phases of a ceremony.

mod contributor;
pub mod exchange;
pub mod key;
pub mod powers;
pub mod step;
pub mod verify;
