//! The fixed set of kernel modules, and how one gets from source to a card.

mod loader;
mod nvrtc;
mod source;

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
