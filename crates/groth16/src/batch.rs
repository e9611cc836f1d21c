//! Batch verification of Groth16 proofs for one key, by the small-exponents test (Bellare, Garay
//! and Rabin, 1998).
//!
//! Each equation is raised to a random 128-bit weight, and their product is checked. For n proofs
//! that takes n + 2 Miller loops and one final exponentiation.

use ark_ec::CurveGroup;
use ark_ec::pairing::Pairing;
use ark_ff::{Field, PrimeField, Zero};
use rayon::prelude::*;
use snarkjet_algebra::Curve;
use snarkjet_device::random;
use snarkjet_formats::json::{self, PublicSignals};

use crate::multiple::times;
use crate::verify::{Target, combination, final_exponentiation};
use crate::{Proof, Rejection, Verifier};

/// Pairs that share the squarings of one Miller loop.
const PAIRS_PER_LOOP: usize = 4;

type Claim<C> = (Vec<<C as Curve>::Fr>, Proof<C>);

impl<C: Curve> Verifier<C> {
    /// The result of [`verify`](Self::verify) for each proof, except with probability 2^-128.
    pub fn verify_batch(
        &self,
        batch: &[(&PublicSignals, &json::Proof)],
    ) -> Vec<Result<(), Rejection>> {
        let resolved: Vec<Result<Claim<C>, Rejection>> =
            batch.par_iter().map(|(signals, proof)| self.resolve(signals, proof)).collect();
        let claims: Vec<&Claim<C>> = resolved.iter().flatten().collect();
        // If randomness is unavailable or the batch fails, each proof is checked by itself.
        let all_hold = claims.len() > 1
            && random::weights(claims.len()).is_ok_and(|weights| self.all_hold(&claims, &weights));
        let verdict = |claim: Result<Claim<C>, Rejection>| {
            let (signals, proof) = claim?;
            if all_hold { Ok(()) } else { self.check(&signals, &proof) }
        };
        resolved.into_par_iter().map(verdict).collect()
    }

    fn all_hold(&self, claims: &[&Claim<C>], weights: &[C::Fr]) -> bool {
        let total: C::Fr = weights.iter().sum();
        let mut of_ic = vec![C::Fr::zero(); self.key().ic.len()];
        of_ic[0] = total;
        for ((signals, _), weight) in claims.iter().zip(weights) {
            of_ic[1..].iter_mut().zip(signals).for_each(|(sum, signal)| *sum += *signal * weight);
        }
        let x = combination(&self.key().ic, &of_ic).into_affine();
        let each_c: Vec<_> = claims.iter().map(|(_, proof)| proof.c).collect();
        let c = combination(&each_c, weights).into_affine();

        let groups = claims.par_chunks(PAIRS_PER_LOOP).zip(weights.par_chunks(PAIRS_PER_LOOP));
        let a_b_loops = groups.map(|(claims, weights)| {
            let a = claims.iter().zip(weights).map(|((_, proof), weight)| times(proof.a, weight));
            C::Engine::multi_miller_loop(a, claims.iter().map(|(_, proof)| proof.b)).0
        });
        let loops = a_b_loops.product::<Target<C>>() * self.x_loop(x) * self.c_loop(c);
        final_exponentiation::<C>(loops) == Some(self.alpha_beta.pow(total.into_bigint()))
    }
}
