//! Sparse matrices over a curve's scalars, sorted into rows.

use std::hash::Hash;

use ark_ff::One;
use rustc_hash::FxHashMap;
use snarkjet_algebra::Curve;
use snarkjet_layout::{PackedFr, as_bytes};

/// One entry of a row: its column, then its coefficient's position in the dictionary.
pub type Term = [u32; 2];

/// A matrix in compressed rows. Circuits use few distinct coefficients, so each is stored once.
#[derive(Clone, Debug)]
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
    pub fn from_entries<C: Curve, K: Copy + Eq + Hash, E>(
        rows: usize,
        columns: usize,
        entries: impl Iterator<Item = (u32, u32, K)> + Clone,
        mut decode: impl FnMut(K) -> Result<C::Fr, E>,
    ) -> Result<Self, E> {
        // Shifted by two, so that filling the rows leaves each one's start in place.
        let mut row_starts = vec![0u32; rows + 2];
        for (row, ..) in entries.clone() {
            row_starts[row as usize + 2] += 1;
        }
        for row in 2..rows + 2 {
            row_starts[row] += row_starts[row - 1];
        }

        let one = C::Fr::one();
        let mut dictionary = vec![PackedFr::<C>::pack(&one), PackedFr::<C>::pack(&-one)];
        let mut positions = FxHashMap::default();
        let mut terms = vec![[0; 2]; row_starts[rows + 1] as usize];
        for (row, column, key) in entries {
            assert!((column as usize) < columns);
            let position = match positions.get(&key) {
                Some(&position) => position,
                None => {
                    let coefficient = PackedFr::<C>::pack(&decode(key)?);
                    let unit = dictionary[..2].iter().position(|unit| *unit == coefficient);
                    let position = unit.unwrap_or_else(|| {
                        dictionary.push(coefficient);
                        dictionary.len() - 1
                    }) as u32;
                    positions.insert(key, position);
                    position
                }
            };
            let next = &mut row_starts[row as usize + 1];
            terms[*next as usize] = [column, position];
            *next += 1;
        }
        row_starts.pop();
        Ok(Self { columns, row_starts, terms, dictionary: as_bytes(&dictionary).to_vec() })
    }

    /// How many rows there are.
    pub fn rows(&self) -> usize {
        self.row_starts.len() - 1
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

    /// The coefficients, as the bytes of [`PackedFr`] values.
    pub fn dictionary(&self) -> &[u8] {
        &self.dictionary
    }
}
