//! The fast tiers against the plain module, on circuits that real compilers make.

mod benchmarks;
mod bounds_checks;
mod cancellation;
mod cases;
mod circomlib;
mod fallback;
mod indices;
mod limits;
mod random;
mod support;
mod threads;
