//! Word-size lanes.

use super::target;

target!(
    /// The proof of NEON.
    Neon, is_aarch64_feature_detected, "neon"
);
