//! Word-size lanes.

use super::target;

target!(
    /// The proof of Avx512.
    Avx512, is_x86_feature_detected, "avx512f", "avx512bw", "avx512dq", "avx512vl"
);
