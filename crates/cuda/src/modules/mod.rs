//! The fixed set of kernel modules, and how one gets from source to a card.

#[cfg(feature = "curves")]
mod header;
mod loader;
mod nvrtc;
mod source;

#[cfg(feature = "curves")]
pub use header::header;
pub use loader::Loader;
pub use source::{Source, Target};

/// Every module that the backend may load.
pub fn all() -> Vec<Source> {
    let mut modules = Vec::new();
    modules.extend(crate::ntt::modules());
    #[cfg(feature = "curves")]
    modules.extend(crate::points::modules());
    modules
}
