//! Word-size lanes.

use super::target;

target!(
    /// The proof of Avx2.
    Avx2, is_x86_feature_detected, "avx2"
);
