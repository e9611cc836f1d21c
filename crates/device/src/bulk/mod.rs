//! The part of the seam that a ceremony needs: the same operation on each of many points.
//!
//! Points are packed and affine, as a file holds them, at any alignment and often at infinity.
//! MSMs go through a [`Graph`](crate::points::Graph), and a sparse matrix times points is
//! [`add_product`], which is made of these operations.

mod fft;
mod glv;
mod product;
mod reference;

use snarkjet_algebra::GroupId;
use snarkjet_layout::PackedGlv;

pub use fft::GroupFft;
pub use glv::Splitter;
pub use product::{Term, add_product};

use crate::Pending;
use crate::points::Points;

/// The most points in one run of [`Bulk::sum_runs`].
pub const LONGEST_RUN: usize = 32;

/// A backend's operations on many points. Every length may be 0.
///
/// All but [`first_invalid`](Self::first_invalid) expect points of the subgroup. Other bytes give
/// a wrong result, and never a panic or a hang.
pub trait Bulk: Points {
    /// The position of the first point that is out of range, off its curve or outside its
    /// subgroup. Infinity is valid. Each point is tested by itself: a batched test is not sound.
    fn first_invalid<'a>(&'a self, group: GroupId, points: &'a [u8]) -> Pending<'a, Option<usize>>;

    /// Multiplies each point by the scalar at its position, or all of them by the only scalar.
    ///
    /// The scalars may be secret: every copy of them is wiped before this ends. They may also be
    /// short, and neighbours are then of much the same length.
    fn scale<'a>(
        &'a self,
        group: GroupId,
        points: &'a mut [u8],
        scalars: &'a [PackedGlv],
    ) -> Pending<'a, ()>;

    /// Runs the stages of `fft` on its number of points, and calls `stage_done` after each.
    fn transform<'a>(
        &'a self,
        fft: &'a GroupFft,
        points: &'a mut [u8],
        stage_done: &'a (dyn Fn() + Sync),
    ) -> Pending<'a, ()>;

    /// Sets `sums[i]` to the sum of the points from `starts[i]` up to `starts[i + 1]`.
    ///
    /// A run has 1 to [`LONGEST_RUN`] points, which may be equal or opposite. `starts` goes from 0
    /// to the number of points.
    fn sum_runs<'a>(
        &'a self,
        group: GroupId,
        points: &'a [u8],
        starts: &'a [u32],
        sums: &'a mut [u8],
    ) -> Pending<'a, ()>;
}
