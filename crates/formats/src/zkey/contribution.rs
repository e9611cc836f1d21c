//! The records of phase 2.

use snarkjet_algebra::{Curve, CurveId, GroupId};

use crate::container::Cursor;
use crate::encoding::uncompressed;
use crate::point::push_point;
use crate::ptau::Knowledge;
use crate::{Digest, G1Affine, Provenance, Result};

/// One record.
#[derive(Clone)]
pub struct Contribution<C: Curve> {
    /// Delta in G1 after it.
    pub delta_g1: G1Affine<C>,
    /// The proof of knowledge of the secret that delta was multiplied by.
    pub key: Knowledge<C>,
    /// The hash of all before it and of the key's points in G1.
    pub transcript_hash: Digest,
    /// Its name and beacon.
    pub provenance: Provenance,
}

impl<C: Curve> Contribution<C> {
    /// All but the provenance, as hashes and Bellman's files have it.
    pub fn public_part(&self) -> Vec<u8> {
        let in_g1 = [&self.delta_g1, &self.key.s, &self.key.s_x].into_iter().flat_map(uncompressed);
        in_g1.chain(uncompressed(&self.key.h_x)).chain(self.transcript_hash).collect()
    }
}

/// A key's history.
#[derive(Clone)]
pub struct Transcript<C: Curve> {
    /// The hash of the key before any contribution.
    pub circuit_hash: Digest,
    /// The records, oldest first. Their points are checked, and their equations are not.
    pub contributions: Vec<Contribution<C>>,
}

impl<C: Curve> Transcript<C> {
    pub(super) fn read(mut cursor: Cursor<'_>) -> Result<Self> {
        const KEY: &str = "a point of a contribution's key";
        let circuit_hash = cursor.array()?;
        let records = (0..cursor.u32()?).map(|_| {
            Ok(Contribution {
                delta_g1: cursor.point("a contribution's delta")?,
                key: Knowledge {
                    s: cursor.point(KEY)?,
                    s_x: cursor.point(KEY)?,
                    h_x: cursor.point(KEY)?,
                },
                transcript_hash: cursor.array()?,
                provenance: Provenance::read(&mut cursor)?,
            })
        });
        let contributions = records.collect::<Result<_>>()?;
        cursor.finish().map(|()| Self { circuit_hash, contributions })
    }

    /// The section that holds it.
    pub fn section(&self) -> Vec<u8> {
        let mut bytes = self.circuit_hash.to_vec();
        bytes.extend((self.contributions.len() as u32).to_le_bytes());
        for Contribution { delta_g1, key, transcript_hash, provenance } in &self.contributions {
            [delta_g1, &key.s, &key.s_x]
                .into_iter()
                .for_each(|point| push_point(&mut bytes, point));
            push_point(&mut bytes, &key.h_x);
            bytes.extend(transcript_hash);
            provenance.write(&mut bytes);
        }
        bytes
    }
}

/// Whether a history has records, and all are beacons. It reads past their points.
pub(super) fn has_only_beacons(mut cursor: Cursor<'_>, curve: CurveId) -> Result<bool> {
    let (g1, g2) = (GroupId::G1(curve).point_bytes(), GroupId::G2(curve).point_bytes());
    cursor.take(size_of::<Digest>())?;
    let records = cursor.u32()?;
    for _ in 0..records {
        cursor.take(3 * g1 + g2 + size_of::<Digest>())?;
        if Provenance::read(&mut cursor)?.beacon.is_none() {
            return Ok(false);
        }
    }
    Ok(records > 0)
}
