//! Multi-scalar multiplication (MSM) by Pippenger's bucket method, with signed digits.
//!
//! Scalars are first grouped by bit length, so short ones pay for few windows. Each window of each
//! class is a parallel task with its own buckets, and Horner's rule combines their sums.

use ark_ec::short_weierstrass::Projective;
use ark_ec::{AdditiveGroup, CurveGroup};
use ark_ff::PrimeField;
use rayon::prelude::*;
use snarkjet_algebra::{Curve, Group, GroupId, with_curve, with_group};
use snarkjet_device::{DeviceError, Result};
use snarkjet_layout::{Packed, PackedAffine, as_bytes};

use super::adder::{Adder, adder};
use super::buckets::{Buckets, Partial};
use super::digits::{CLASSES, Terms, Window};
use crate::Instructions;

/// How many scalars are sorted into classes at a time.
const PIECE: usize = 4096;
/// Wider windows would save a few additions, and lose more to the cache.
const WIDEST_WINDOW: u32 = 18;

/// Packed scalars, and as many packed bases.
pub(super) struct Pair<'a> {
    pub scalars: &'a [u8],
    pub bases: &'a [u8],
}

/// Some terms of one class, with the bases that they index.
type Piece<'a> = (&'a Terms, &'a [u8]);

/// The sum of the MSMs of `pairs`, packed. They share their buckets.
pub(super) fn sum(instructions: Instructions, group: GroupId, pairs: &[Pair]) -> Result<Vec<u8>> {
    let size = group.point_bytes();
    let order = with_curve!(group.curve(), C => <C as Curve>::Fr::MODULUS.0);
    let starts = pairs.iter().flat_map(|pair| {
        (0..pair.bases.len() / size).step_by(PIECE).map(move |start| (pair, start))
    });
    let classify = |(pair, start): (&Pair, usize)| {
        let end = (start + PIECE).min(pair.bases.len() / size);
        let (scalars, bases) =
            (&pair.scalars[32 * start..32 * end], &pair.bases[size * start..size * end]);
        Terms::classify(scalars, bases, start, order)
    };
    let starts: Vec<_> = starts.collect();
    let classified: Vec<_> = starts.par_iter().copied().map(classify).collect();

    let classes: Vec<Vec<Piece>> = (0..CLASSES.len())
        .rev()
        .map(|class| {
            let pieces = classified.iter().zip(&starts);
            let pieces = pieces.map(|(classes, (pair, _))| (&classes[class], pair.bases));
            pieces.filter(|(terms, _)| !terms.bases.is_empty()).collect()
        })
        .collect();
    let threads = rayon::current_num_threads();
    let tasks: Vec<_> = classes.iter().flat_map(|pieces| tasks(pieces, threads)).collect();

    let adder = adder(instructions, group);
    // Taken in order, so that the short tasks of the small classes fill the gaps at the end.
    let tasks = tasks.into_iter().par_bridge();
    let mut partials: Vec<_> =
        tasks.flat_map_iter(|(window, pieces)| window_sum(&*adder, size, window, pieces)).collect();
    drop(classes);
    classified.into_par_iter().for_each(drop);
    partials.sort_unstable_by_key(|partial| std::cmp::Reverse(partial.exponent));
    with_group!(group, G => combine::<G>(&partials))
}

fn term_count(pieces: &[Piece]) -> usize {
    pieces.iter().map(|(terms, _)| terms.bases.len()).sum()
}

/// Cuts one class into windows, and into parts if there are more threads than windows.
fn tasks<'a>(pieces: &'a [Piece<'a>], threads: usize) -> Vec<(Window, &'a [Piece<'a>])> {
    let Some(bits) = pieces.iter().map(|(terms, _)| terms.bits).max() else { return Vec::new() };
    let (windows, parts) = shape(term_count(pieces), bits, threads, pieces.len());
    let parts = pieces.chunks(pieces.len().div_ceil(parts));
    parts.flat_map(|part| Window::cover(bits, windows).map(move |window| (window, part))).collect()
}

/// The numbers of windows and of parts with the least estimated time, measured in point additions.
fn shape(terms: usize, bits: u32, threads: usize, most_parts: usize) -> (u32, usize) {
    /// The fixed cost of one round of bucket reduction: an inversion, and a step of the final sum.
    const ROUND: usize = 80;
    let time = |&(windows, parts): &(u32, usize)| {
        let reduction = |window: Window| (3 << window.width >> 2) + ROUND * window.width as usize;
        let reductions: usize = Window::cover(bits, windows).map(reduction).sum();
        let task = terms / parts + reductions / windows as usize;
        (windows as usize * parts).div_ceil(threads) * task
    };
    let widths = 2..=WIDEST_WINDOW;
    let parts = 1..=most_parts.min(threads);
    let shapes =
        widths.flat_map(|width| parts.clone().map(move |n| ((bits + 1).div_ceil(width), n)));
    shapes.min_by_key(time).expect("a class has a piece")
}

fn window_sum(adder: &dyn Adder, size: usize, window: Window, pieces: &[Piece]) -> Vec<Partial> {
    const ZEROS: &[u64] = &[0; PIECE];
    let mut buckets = Buckets::new(adder, size, 1 << (window.width - 1), term_count(pieces));
    for pieces in pieces.chunk_by(|a, b| std::ptr::eq(a.1, b.1)) {
        let bases = pieces[0].1;
        for (terms, _) in pieces {
            let [low, high] = window.words().map(|index| terms.word(index).unwrap_or(ZEROS));
            for ((&(index, negative), &low), &high) in terms.bases.iter().zip(low).zip(high) {
                if let (digit @ 1.., negate) = window.digit(low, high) {
                    buckets.add(digit - 1, bases, index, negate != negative);
                }
            }
        }
        buckets.flush(bases);
    }
    buckets.reduce(window.start)
}

/// Horner's rule over `partials`, which come with the largest exponent first.
fn combine<G: Group>(partials: &[Partial]) -> Result<Vec<u8>> {
    let mut sum = Projective::<G>::ZERO;
    for (index, partial) in partials.iter().enumerate() {
        let point =
            PackedAffine::<G>::read(&partial.point).unpack().ok_or(DeviceError::OffCurve)?;
        sum += if partial.negate { -point } else { point };
        for _ in partials.get(index + 1).map_or(0, |next| next.exponent)..partial.exponent {
            sum.double_in_place();
        }
    }
    Ok(as_bytes(&[PackedAffine::pack(&sum.into_affine())]).to_vec())
}
