//! A sparse matrix times a vector of points.
//!
//! One batch of scalar multiplications gives the terms. A segmented reduction then sums each row,
//! in rounds that add up to [`LONGEST_RUN`] points at a time.

use rayon::prelude::*;
use snarkjet_algebra::Group;
use snarkjet_layout::{Packed, PackedAffine, PackedGlv, as_bytes, as_bytes_mut};

use super::{Bulk, LONGEST_RUN};
use crate::Result;

/// One entry of a matrix, with the point of its column.
pub struct Term<G: Group> {
    /// The sum that it adds to.
    pub row: u32,
    /// What multiplies the point.
    pub coefficient: PackedGlv,
    /// A point of the subgroup.
    pub point: PackedAffine<G>,
}

/// Adds each term's coefficient times its point to `sums[row]`. There are fewer than 2^31 terms.
pub async fn add_product<G: Group>(
    device: &dyn Bulk,
    mut terms: Vec<Term<G>>,
    sums: &mut [PackedAffine<G>],
) -> Result<()> {
    scale_terms(device, &mut terms).await?;

    // Each row that changes becomes its present sum followed by its terms.
    let mut order: Vec<(u32, u32)> = terms.iter().zip(0..).map(|(term, i)| (term.row, i)).collect();
    order.par_sort_unstable();
    let mut rows = Vec::new();
    let mut points = Vec::with_capacity(terms.len() + terms.len().min(sums.len()));
    for same_row in order.chunk_by(|one, other| one.0 == other.0) {
        let (row, start) = (same_row[0].0 as usize, points.len());
        points.extend(Some(sums[row]).filter(|sum| !sum.is_infinity()));
        points.extend(same_row.iter().map(|&(_, index)| terms[index as usize].point));
        match points.len() - start {
            1 => sums[row] = points.pop().expect("the row has a point"),
            len => rows.push((row, len)),
        }
    }
    drop((terms, order));

    while !rows.is_empty() {
        let mut starts = vec![0];
        for &(_, len) in &rows {
            let start = starts[starts.len() - 1];
            let ends = (1..=len.div_ceil(LONGEST_RUN)).map(|run| len.min(run * LONGEST_RUN));
            starts.extend(ends.map(|end| start + end as u32));
        }
        let mut partial = vec![PackedAffine::<G>::ZERO; starts.len() - 1];
        device.sum_runs(G::ID, as_bytes(&points), &starts, as_bytes_mut(&mut partial)).await?;
        let mut left = &partial[..];
        points.clear();
        rows.retain_mut(|(row, len)| {
            *len = len.div_ceil(LONGEST_RUN);
            match left.split_off(..*len).expect("each run has its sum") {
                [sum] => sums[*row] = *sum,
                several => points.extend_from_slice(several),
            }
            *len > 1
        });
    }
    Ok(())
}

/// Multiplies each point by its coefficient. Most are 1 or -1, which the host deals with.
async fn scale_terms<G: Group>(device: &dyn Bulk, terms: &mut [Term<G>]) -> Result<()> {
    let bits = |half: [u32; 4]| {
        half.iter()
            .rposition(|&limb| limb != 0)
            .map_or(0, |top| 32 * top as u32 + half[top].ilog2() + 1)
    };
    let classify = |(index, term): (usize, &mut Term<G>)| {
        let PackedGlv { k1, k2, signs } = term.coefficient;
        if (k1, k2) != ([1, 0, 0, 0], [0; 4]) {
            return Some((bits(k1).max(bits(k2)), index as u32));
        } else if signs & 1 == 1 {
            term.point =
                term.point.unpack().map_or(term.point, |point| PackedAffine::pack(&-point));
        }
        None
    };
    let mut scaled: Vec<(u32, u32)> =
        terms.par_iter_mut().enumerate().filter_map(classify).collect();
    scaled.par_sort_unstable();

    let gather = |&(_, index): &(u32, u32)| {
        let term = &terms[index as usize];
        (term.point, term.coefficient)
    };
    let (mut points, scalars): (Vec<_>, Vec<_>) = scaled.par_iter().map(gather).unzip();
    device.scale(G::ID, as_bytes_mut(&mut points), &scalars).await?;
    for ((_, index), point) in scaled.into_iter().zip(points) {
        terms[index as usize].point = point;
    }
    Ok(())
}
