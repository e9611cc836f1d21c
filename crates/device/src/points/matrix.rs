//! Sparse matrices over a curve's scalars, sorted into rows.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use ark_ff::One;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use snarkjet_algebra::Curve;
use snarkjet_layout::{PackedFr, as_bytes};

/// One entry of a row: its column, then its coefficient's position in the dictionary.
pub type Term = [u32; 2];

/// A coefficient as its source spells it.
pub trait Key: Copy + Eq + Hash + Send + Sync {}

impl<K: Copy + Eq + Hash + Send + Sync> Key for K {}

/// A matrix in compressed rows. Circuits use few distinct coefficients, so each is stored once.
#[derive(Clone, Debug, Default)]
pub struct SparseMatrix {
    columns: usize,
    row_starts: Vec<u32>,
    terms: Vec<Term>,
    dictionary: Vec<u8>,
}

impl SparseMatrix {
    /// The dictionary position of 1, which needs no multiplication.
    pub const ONE: u32 = 0;
    /// The dictionary position of -1.
    pub const MINUS_ONE: u32 = 1;

    /// Sorts fewer than 2^32 `(row, column, coefficient)` entries into rows. Repeats add up.
    ///
    /// `decode` sees each distinct coefficient once, and its error ends the work.
    ///
    /// # Panics
    ///
    /// If a row or a column is out of range.
    pub fn from_entries<C: Curve, K: Key, E>(
        rows: usize,
        columns: usize,
        entries: impl Iterator<Item = (u32, u32, K)>,
        decode: impl FnMut(K) -> Result<C::Fr, E>,
    ) -> Result<Self, E> {
        let matrix = Self::from_unsorted::<C, K, E>(rows, columns, entries, decode)?;
        Ok(matrix.expect("the entries are in range"))
    }

    fn from_unsorted<C: Curve, K: Key, E>(
        rows: usize,
        columns: usize,
        entries: impl Iterator<Item = (u32, u32, K)>,
        decode: impl FnMut(K) -> Result<C::Fr, E>,
    ) -> Result<Option<Self>, E> {
        let mut entries: Vec<_> = entries.collect();
        entries.par_sort_by_key(|&(row, ..)| row);
        let part_len = entries.len().div_ceil(rayon::current_num_threads()).max(1 << 12);
        let parts: Vec<_> = entries.chunks(part_len).map(|part| part.iter().copied()).collect();
        let surveys = parts.par_iter().cloned().map(Survey::of).collect::<Vec<_>>();
        Self::from_sorted::<C, K, E, _>(rows, columns, &parts, &surveys, decode)
    }

    /// As [`from_entries`](Self::from_entries), for the entries of `parts` one after another.
    ///
    /// If their rows never fall, as in any key that snarkjs made, each part is read by its own
    /// thread and nothing is copied but the result. That reads them twice, so it gives `None` if
    /// they change meanwhile, as a mapped file may, or are out of range.
    pub fn from_parts<C: Curve, K: Key, E>(
        rows: usize,
        columns: usize,
        parts: &[impl Iterator<Item = (u32, u32, K)> + Clone + Send + Sync],
        decode: impl FnMut(K) -> Result<C::Fr, E>,
    ) -> Result<Option<Self>, E> {
        let surveys: Vec<_> = parts.par_iter().cloned().map(Survey::of).collect();
        let bounds = surveys.iter().filter_map(|survey| survey.first_and_last_row).flatten();
        if bounds.is_sorted() && surveys.iter().all(|survey| survey.sorted) {
            Self::from_sorted::<C, K, E, _>(rows, columns, parts, &surveys, decode)
        } else {
            Self::from_unsorted::<C, K, E>(rows, columns, parts.iter().cloned().flatten(), decode)
        }
    }

    fn from_sorted<C: Curve, K: Key, E, I: Iterator<Item = (u32, u32, K)> + Clone + Sync>(
        rows: usize,
        columns: usize,
        parts: &[I],
        surveys: &[Survey<K>],
        mut decode: impl FnMut(K) -> Result<C::Fr, E>,
    ) -> Result<Option<Self>, E> {
        let one = C::Fr::one();
        let mut dictionary = vec![PackedFr::<C>::pack(&one), PackedFr::<C>::pack(&-one)];
        let mut positions = FxHashMap::default();
        for &key in surveys.iter().flat_map(|survey| &survey.keys) {
            if let Entry::Vacant(entry) = positions.entry(key) {
                let coefficient = PackedFr::<C>::pack(&decode(key)?);
                let unit = dictionary[..2].iter().position(|unit| *unit == coefficient);
                entry.insert(unit.unwrap_or_else(|| {
                    dictionary.push(coefficient);
                    dictionary.len() - 1
                }) as u32);
            }
        }

        // A part gets its own terms, and the starts of the rows up to its last.
        let mut row_starts = vec![0u32; rows + 1];
        let mut terms = vec![[0; 2]; surveys.iter().map(|survey| survey.entries).sum()];
        let (mut starts_left, mut terms_left) = (&mut row_starts[..], &mut terms[..]);
        let (mut first_row, mut first_term) = (0, 0);
        let mut shares = Vec::new();
        for (part, survey) in parts.iter().zip(surveys) {
            let end_row =
                survey.first_and_last_row.map_or(first_row, |[_, last]| last as usize + 1);
            if end_row > rows {
                return Ok(None);
            }
            let starts = starts_left.split_off_mut(..end_row - first_row).expect("rows remain");
            let terms = terms_left.split_off_mut(..survey.entries).expect("terms remain");
            shares.push((part, first_row, starts, first_term, terms));
            (first_row, first_term) = (end_row, first_term + survey.entries);
        }
        starts_left.fill(u32::try_from(first_term).expect("fewer than 2^32 entries"));

        let filled = shares.into_par_iter().try_for_each(|share| {
            let (part, first_row, starts, first_term, terms) = share;
            let (mut started, mut written) = (0, 0);
            for (row, column, key) in part.clone() {
                while first_row + started <= row as usize {
                    *starts.get_mut(started)? = (first_term + written) as u32;
                    started += 1;
                }
                let column = Some(column).filter(|&column| (column as usize) < columns)?;
                *terms.get_mut(written)? = [column, *positions.get(&key)?];
                written += 1;
            }
            ((started, written) == (starts.len(), terms.len())).then_some(())
        });
        let dictionary = as_bytes(&dictionary).to_vec();
        Ok(filled.map(|()| Self { columns, row_starts, terms, dictionary }))
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.row_starts.len().saturating_sub(1)
    }

    /// How many columns there are.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Where each row starts in [`terms`](Self::terms), and then where the last one ends.
    pub fn row_starts(&self) -> &[u32] {
        &self.row_starts
    }

    /// The terms of all rows.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The terms of one row.
    #[inline]
    pub fn row(&self, row: usize) -> &[Term] {
        &self.terms[self.row_starts[row] as usize..self.row_starts[row + 1] as usize]
    }

    /// The rows that have more than `terms` terms, in rising order.
    pub fn rows_longer_than(&self, terms: u32) -> Vec<u32> {
        let rows = (0u32..).zip(self.row_starts.array_windows());
        rows.filter(|(_, [start, end])| end - start > terms).map(|(row, _)| row).collect()
    }

    /// The coefficients, as the bytes of [`PackedFr`] values.
    pub fn dictionary(&self) -> &[u8] {
        &self.dictionary
    }
}

/// What a first reading of some entries finds.
struct Survey<K> {
    entries: usize,
    first_and_last_row: Option<[u32; 2]>,
    sorted: bool,
    /// The distinct coefficients, by first use.
    keys: Vec<K>,
}

impl<K: Key> Survey<K> {
    fn of(part: impl Iterator<Item = (u32, u32, K)>) -> Self {
        let mut survey =
            Self { entries: 0, first_and_last_row: None, sorted: true, keys: Vec::new() };
        let mut seen = FxHashSet::default();
        for (row, _, key) in part {
            let [_, last] = survey.first_and_last_row.get_or_insert([row; 2]);
            survey.sorted &= std::mem::replace(last, row) <= row;
            survey.entries += 1;
            if seen.insert(key) {
                survey.keys.push(key);
            }
        }
        survey
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use snarkjet_algebra::Bn254;
    use snarkjet_layout::read_all;

    use super::*;
    use crate::conformance::Seeded;

    #[test]
    fn entries_that_change_between_the_two_readings_give_no_matrix() {
        for later in [None, Some((0, 0, 1)), Some((3, 0, 1)), Some((1, 9, 1)), Some((1, 0, 0))] {
            let readings = std::sync::atomic::AtomicUsize::new(0);
            let read = |()| match readings.fetch_add(1, std::sync::atomic::Ordering::Relaxed) {
                0 => Some((1, 0, 1)),
                _ => later,
            };
            let parts = [std::iter::once(()).filter_map(read)];
            let decode = |key: i32| Ok::<_, Infallible>(key.into());
            assert!(
                SparseMatrix::from_parts::<Bn254, _, _>(4, 5, &parts, decode).unwrap().is_none()
            );
        }
    }

    #[test]
    fn every_split_and_order_of_entries_gives_their_rows() {
        let mut random = Seeded::new("matrix");
        for trial in 0..200 {
            let rows = 1 + random.below(12);
            let mut entry = |_| (random.below(rows) as u32, random.below(5) as u32, trial % 5 - 2);
            let mut entries: Vec<(u32, u32, i32)> = (0..trial % 23).map(&mut entry).collect();
            entries.iter_mut().for_each(|entry| entry.2 += entry.1 as i32);
            if trial % 4 != 0 {
                entries.sort_by_key(|entry| entry.0);
            }
            let chunks = entries.chunks(1 + random.below(6)).flat_map(|part| [part, &[]]);
            let parts: Vec<_> = chunks.map(|part| part.iter().copied()).collect();
            let decode = |key: i32| Ok::<_, Infallible>(key.into());
            let matrix = SparseMatrix::from_parts::<Bn254, _, _>(rows, 5, &parts, decode);
            let matrix = matrix.unwrap().unwrap();

            let dictionary: Vec<PackedFr<Bn254>> = read_all(matrix.dictionary()).collect();
            assert_eq!(matrix.rows(), rows);
            for row in 0..rows {
                let found =
                    matrix.row(row).iter().map(|term| (term[0], dictionary[term[1] as usize]));
                let given = entries.iter().filter(|entry| entry.0 == row as u32);
                assert!(found.eq(given.map(|e| (e.1, PackedFr::<Bn254>::pack(&e.2.into())))));
            }
        }
    }
}
