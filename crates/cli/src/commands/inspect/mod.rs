//! The commands that show what a file holds.

pub mod circuit;
pub mod export;
pub mod file;
