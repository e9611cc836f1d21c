//! Bellman's MPCParameters: a key and its history, in uncompressed points.

use snarkjet_algebra::{Curve, GroupId};
use snarkjet_storage::Bytes;

use crate::encoding::{take_uncompressed, uncompressed};
use crate::ptau::Knowledge;
use crate::zkey::{Contribution, KeyPoints, Query, Transcript};
use crate::{InputFile, Kind, PointFault, Problem, Provenance, Result};

/// The order of the arrays. H has one point fewer than in a zkey, and in another basis.
pub const ARRAYS: [Query; 6] = [Query::Ic, Query::H, Query::L, Query::A, Query::B1, Query::B2];

/// A file whose arrays have been found, and whose other points have been checked.
pub struct Parameters<C: Curve> {
    /// Alpha, beta, gamma and delta.
    pub points: KeyPoints<C>,
    arrays: Vec<Bytes>,
    /// The history, with no names.
    pub transcript: Transcript<C>,
}

impl<C: Curve> Parameters<C> {
    /// Reads a file that is said to be on the curve `C`: it does not say so itself.
    pub fn parse(file: &InputFile) -> Result<Self> {
        if let Some(found) = Kind::by_magic(file.bytes()) {
            return Err(file.malformed(format!("not Bellman's parameters: it is {found}")));
        }
        let (g1, g2) = (GroupId::G1(C::ID).point_bytes(), GroupId::G2(C::ID).point_bytes());
        let foreign = |fault: PointFault| {
            file.malformed(format!(
                "a point {fault}: these are not Bellman's parameters on {}",
                C::ID
            ))
        };
        let mut reader = Reader { file, offset: 0 };
        let points = key_points(&reader.take(3 * (g1 + g2))?).map_err(foreign)?;
        if !points.are_finite() {
            return Err(file.malformed("a point of its header is the point at infinity"));
        }
        let array = |query| reader.counted(if query == Query::B2 { g2 } else { g1 });
        let arrays = ARRAYS.into_iter().map(array).collect::<Result<_>>()?;
        let circuit_hash = *reader.take(64)?.first_chunk().expect("64 bytes were taken");
        let record_bytes = 3 * g1 + g2 + 64;
        let records = reader.counted(record_bytes)?;
        let records =
            records.chunks(record_bytes).map(|record| contribution(record).map_err(foreign));
        let contributions = records.collect::<Result<_>>()?;
        Ok(Self { points, arrays, transcript: Transcript { circuit_hash, contributions } })
    }

    /// The uncompressed points of an array, unchecked.
    pub fn array(&self, query: Query) -> &Bytes {
        &self.arrays[ARRAYS.iter().position(|&other| other == query).expect("each has an array")]
    }
}

/// The start of a file, and of what the circuit hash covers.
pub fn front<C: Curve>(points: &KeyPoints<C>) -> Vec<u8> {
    let KeyPoints { alpha_g1, beta_g1, beta_g2, gamma_g2, delta_g1, delta_g2 } = points;
    let [alpha_g1, beta_g1, delta_g1] = [alpha_g1, beta_g1, delta_g1].map(uncompressed);
    let [beta_g2, gamma_g2, delta_g2] = [beta_g2, gamma_g2, delta_g2].map(uncompressed);
    [alpha_g1, beta_g1, beta_g2, gamma_g2, delta_g1, delta_g2].concat()
}

/// What comes before an array of `count` items.
pub fn count(count: usize) -> [u8; 4] {
    (count as u32).to_be_bytes()
}

/// The end of a file.
pub fn back<C: Curve>(transcript: &Transcript<C>) -> Vec<u8> {
    let records = transcript.contributions.iter().flat_map(Contribution::public_part);
    let front = transcript.circuit_hash.into_iter().chain(count(transcript.contributions.len()));
    front.chain(records).collect()
}

fn key_points<C: Curve>(mut bytes: &[u8]) -> std::result::Result<KeyPoints<C>, PointFault> {
    Ok(KeyPoints {
        alpha_g1: take_uncompressed(&mut bytes)?,
        beta_g1: take_uncompressed(&mut bytes)?,
        beta_g2: take_uncompressed(&mut bytes)?,
        gamma_g2: take_uncompressed(&mut bytes)?,
        delta_g1: take_uncompressed(&mut bytes)?,
        delta_g2: take_uncompressed(&mut bytes)?,
    })
}

fn contribution<C: Curve>(mut bytes: &[u8]) -> std::result::Result<Contribution<C>, PointFault> {
    Ok(Contribution {
        delta_g1: take_uncompressed(&mut bytes)?,
        key: Knowledge {
            s: take_uncompressed(&mut bytes)?,
            s_x: take_uncompressed(&mut bytes)?,
            h_x: take_uncompressed(&mut bytes)?,
        },
        transcript_hash: bytes.try_into().expect("the hash is what is left"),
        provenance: Provenance::default(),
    })
}

struct Reader<'a> {
    file: &'a InputFile,
    offset: usize,
}

impl Reader<'_> {
    fn take(&mut self, len: usize) -> Result<Bytes> {
        let (start, end) = (self.offset, self.offset.saturating_add(len));
        let actual = self.file.bytes().len();
        if end > actual {
            return Err(self
                .file
                .error(Problem::Truncated { needed: end as u64, actual: actual as u64 }));
        }
        self.offset = end;
        Ok(self.file.bytes().slice(start..end))
    }

    fn counted(&mut self, size: usize) -> Result<Bytes> {
        let count = u32::from_be_bytes(*self.take(4)?.first_chunk().expect("4 bytes were taken"));
        self.take((count as usize).saturating_mul(size))
    }
}
