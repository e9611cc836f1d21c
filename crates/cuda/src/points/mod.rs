//! Points on a card: MSMs, and the plans made of them.

mod sources;

pub(crate) use sources::all as modules;
