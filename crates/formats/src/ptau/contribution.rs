//! The records of phase 1.

use ark_ec::short_weierstrass::SWCurveConfig;
use snarkjet_algebra::{Curve, CurveId, GroupId};

use crate::container::Cursor;
use crate::encoding::{take_uncompressed, uncompressed};
use crate::point::push_point;
use crate::{Digest, G1Affine, G2Affine, PointFault, Provenance, Result, Span};

/// The size of a saved Blake2b state.
pub const HASH_STATE_BYTES: usize = 216;

/// A proof of knowledge of a secret x. The point h is hashed from s, xs and the transcript.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Knowledge<C: Curve> {
    /// A random point s.
    pub s: G1Affine<C>,
    /// x times s.
    pub s_x: G1Affine<C>,
    /// x times h.
    pub h_x: G2Affine<C>,
}

/// The [`Knowledge`] of tau, alpha and beta.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PublicKey<C: Curve>(pub [Knowledge<C>; 3]);

impl<C: Curve> PublicKey<C> {
    /// The form in hashes and responses.
    pub fn uncompressed(&self) -> Vec<u8> {
        let in_g1 = self.0.iter().flat_map(|part| [&part.s, &part.s_x]).flat_map(uncompressed);
        in_g1.chain(self.0.iter().flat_map(|part| uncompressed(&part.h_x))).collect()
    }

    /// Reads that form from exactly [`public_key_bytes`].
    pub fn from_uncompressed(mut bytes: &[u8]) -> std::result::Result<Self, PointFault> {
        let in_g1 = (0..6)
            .map(|_| take_uncompressed(&mut bytes))
            .collect::<std::result::Result<Vec<_>, _>>()?;
        Self::with_g2(&in_g1, || take_uncompressed(&mut bytes))
    }

    fn with_g2<E>(
        in_g1: &[G1Affine<C>],
        mut next: impl FnMut() -> std::result::Result<G2Affine<C>, E>,
    ) -> std::result::Result<Self, E> {
        let mut part =
            |i: usize| Ok(Knowledge { s: in_g1[2 * i], s_x: in_g1[2 * i + 1], h_x: next()? });
        Ok(Self([part(0)?, part(1)?, part(2)?]))
    }
}

/// The size of a [`PublicKey`].
pub fn public_key_bytes(curve: CurveId) -> usize {
    6 * GroupId::G1(curve).point_bytes() + 3 * GroupId::G2(curve).point_bytes()
}

/// The products of all secrets so far, which fix every other point of the file.
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each field is the secret of its name times a generator")]
pub struct Accumulated<C: Curve> {
    pub tau_g1: G1Affine<C>,
    pub tau_g2: G2Affine<C>,
    pub alpha_g1: G1Affine<C>,
    pub beta_g1: G1Affine<C>,
    pub beta_g2: G2Affine<C>,
}

impl<C: Curve> Accumulated<C> {
    /// Before any contribution.
    pub const GENERATORS: Self = Self {
        tau_g1: C::G1::GENERATOR,
        tau_g2: C::G2::GENERATOR,
        alpha_g1: C::G1::GENERATOR,
        beta_g1: C::G1::GENERATOR,
        beta_g2: C::G2::GENERATOR,
    };

    /// Read from the first points of the five series.
    pub fn of([tau_g1, tau_g2, alpha_g1, beta_g1, beta_g2]: &[Span; 5]) -> Result<Self> {
        Ok(Self {
            tau_g1: tau_g1.get(1)?,
            tau_g2: tau_g2.get(1)?,
            alpha_g1: alpha_g1.get(0)?,
            beta_g1: beta_g1.get(0)?,
            beta_g2: beta_g2.get(0)?,
        })
    }
}

/// One record.
#[derive(Clone)]
pub struct Contribution<C: Curve> {
    /// The points after it.
    pub after: Accumulated<C>,
    /// Its contributor's key.
    pub key: PublicKey<C>,
    /// The state of the response's hash just before the key.
    pub hash_state: [u8; HASH_STATE_BYTES],
    /// The hash of the challenge that follows it.
    pub next_challenge: Digest,
    /// Its name and beacon.
    pub provenance: Provenance,
}

impl<C: Curve> Contribution<C> {
    pub(super) fn read(cursor: &mut Cursor<'_>) -> Result<Self> {
        const KEY: &str = "a point of a contribution's key";
        let after = Accumulated {
            tau_g1: cursor.point("a contribution's tauG1")?,
            tau_g2: cursor.point("a contribution's tauG2")?,
            alpha_g1: cursor.point("a contribution's alphaG1")?,
            beta_g1: cursor.point("a contribution's betaG1")?,
            beta_g2: cursor.point("a contribution's betaG2")?,
        };
        let in_g1 = (0..6).map(|_| cursor.point(KEY)).collect::<Result<Vec<_>>>()?;
        let key = PublicKey::with_g2(&in_g1, || cursor.point(KEY))?;
        let (hash_state, next_challenge) = (cursor.array()?, cursor.array()?);
        Ok(Self { after, key, hash_state, next_challenge, provenance: Provenance::read(cursor)? })
    }

    /// The section with these `records`.
    pub fn section(records: &[Self]) -> Vec<u8> {
        let mut bytes = (records.len() as u32).to_le_bytes().to_vec();
        for Self { after, key, hash_state, next_challenge, provenance } in records {
            push_point(&mut bytes, &after.tau_g1);
            push_point(&mut bytes, &after.tau_g2);
            push_point(&mut bytes, &after.alpha_g1);
            push_point(&mut bytes, &after.beta_g1);
            push_point(&mut bytes, &after.beta_g2);
            key.0
                .iter()
                .flat_map(|part| [&part.s, &part.s_x])
                .for_each(|s| push_point(&mut bytes, s));
            key.0.iter().for_each(|part| push_point(&mut bytes, &part.h_x));
            bytes.extend(hash_state.iter().chain(next_challenge));
            provenance.write(&mut bytes);
        }
        bytes
    }
}
