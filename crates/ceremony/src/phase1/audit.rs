//! The pairing checks of phase 1: contribution records, powers of tau and Lagrange blocks.
//!
//! A series is checked by one random linear combination, `S = sum of z^j * P[j]`. Dropping its last
//! term and multiplying by z, or dropping its first term, gives two points whose ratio must be tau.
//! A Lagrange block must give the same sum as its powers, with the weights' Fourier transform.

use ark_ec::CurveGroup;
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ff::{Field, Zero};
use snarkjet_algebra::{Curve, Group};
use snarkjet_formats::ptau::{Accumulated, Ptau, PublicKey, Series};
use snarkjet_formats::{Digest, Span};

use super::lagrange::Basis;
use super::secrets::history;
use crate::error::require;
use crate::knowledge::{in_g2, same_ratio};
use crate::overlap::both;
use crate::weights::{self, Points};
use crate::{Engine, Result};

/// Checks the proofs of knowledge in `key` against `challenge`, and that `after` is `before` times
/// the same secrets.
pub(super) fn check_record<C: Curve>(
    name: &str,
    before: &Accumulated<C>,
    after: &Accumulated<C>,
    key: &PublicKey<C>,
    challenge: &Digest,
) -> Result<()> {
    let secrets = [
        ("tau", [before.tau_g1, after.tau_g1], Some([before.tau_g2, after.tau_g2])),
        ("alpha", [before.alpha_g1, after.alpha_g1], None),
        ("beta", [before.beta_g1, after.beta_g1], Some([before.beta_g2, after.beta_g2])),
    ];
    for (index, (secret, step_g1, step_g2)) in secrets.into_iter().enumerate() {
        let knowledge = &key.0[index];
        let (key_g1, key_g2) =
            ([knowledge.s, knowledge.s_x], in_g2(knowledge, &history(index, challenge)));
        require!(
            same_ratio::<C>(key_g1, key_g2),
            "{name}: its key for {secret} does not answer its challenge"
        );
        require!(
            same_ratio::<C>(step_g1, key_g2)
                && step_g2.is_none_or(|step| same_ratio::<C>(key_g1, step)),
            "{name}: its {secret} does not follow from the one before"
        );
    }
    Ok(())
}

/// Validates every point, and checks that each is tau times the one before, where tau is fixed by
/// point 1 of tauG1 and tauG2. The Lagrange blocks of a `prepared` file are checked too.
pub(super) fn check_powers<C: Curve>(
    engine: &Engine<'_>,
    name: &str,
    points: &[Span; 5],
    prepared: Option<&Ptau>,
) -> Result<()> {
    let Accumulated::<C> { tau_g1, tau_g2, .. } = Accumulated::of(points)?;
    let (g1, g2) = (C::G1::GENERATOR, C::G2::GENERATOR);
    require!(
        points[0].get::<C::G1>(0)? == g1 && points[1].get::<C::G2>(0)? == g2,
        "{name}: tauG1 and tauG2 do not start with the generators"
    );
    let blocks = |series: Series| {
        prepared.map(|ptau| ptau.lagrange_blocks(series, series.last_block(ptau.header().power)))
    };
    let blocks: Vec<Span> =
        Series::PREPARED.into_iter().filter_map(blocks).collect::<std::result::Result<_, _>>()?;
    engine.begin("Checking the points", points.iter().chain(&blocks));
    let check = |series: Series| {
        let (powers, blocks) = (&points[series.index()], blocks.get(series.index()));
        let name = format!("{name}: {}", series.name());
        if series == Series::TauG2 {
            check_series::<C::G2>(engine, &name, powers, blocks, &|step| {
                same_ratio::<C>([g1, tau_g1], step)
            })
        } else {
            check_series::<C::G1>(engine, &name, powers, blocks, &|step| {
                same_ratio::<C>(step, [g2, tau_g2])
            })
        }
    };
    if engine.is_audited() {
        return Series::PREPARED.into_iter().try_for_each(check);
    }
    // Two series at a time, so that one uses the cores during the other's serial steps.
    let check_all = |series: &[Series]| series.iter().copied().try_for_each(check);
    let (first, rest) = Series::PREPARED.split_at(2);
    both(|| check_all(first), || check_all(rest)).map(drop)
}

/// Says whether the second point is tau times the first.
type IsStep<'a, G> = &'a dyn Fn([Affine<G>; 2]) -> bool;

fn check_series<G: Group>(
    engine: &Engine<'_>,
    name: &str,
    powers: &Span,
    blocks: Option<&Span>,
    is_step: IsStep<'_, G>,
) -> Result<()> {
    let sums = Sums::<G>::of(engine, powers, Points::Unchecked, blocks.is_some())?;
    let (z, whole, last) = (sums.z, sums.whole(), powers.count() - 1);
    let last_term = powers.get::<G>(last)? * z.pow([last as u64]);
    let step = [(whole - last_term) * z, whole - powers.get::<G>(0)?].map(Projective::into_affine);
    require!(is_step(step), "{name} is not a series of powers of tau");
    // The last block of tauG1 needs one more power than the file has. It is taken as infinity,
    // except in a truncated file, whose block was computed with the true power.
    let is_next =
        |excess: Projective<G>| is_step([(last_term * z).into_affine(), excess.into_affine()]);
    blocks.map_or(Ok(()), |blocks| sums.check_blocks(engine, name, blocks, &is_next))
}

/// Sums of `z^j` times point `j` of a series.
pub(super) struct Sums<G: Group> {
    z: G::ScalarField,
    count: usize,
    /// The sums over the first 1, 2, 4, ... points, or without prefixes just the total.
    prefixes: Vec<Projective<G>>,
}

impl<G: Group> Sums<G> {
    pub(super) fn of(
        engine: &Engine<'_>,
        powers: &Span,
        points: Points,
        with_prefixes: bool,
    ) -> Result<Self> {
        let (z, count) = (weights::fresh::<G::ScalarField>()?, powers.count());
        let (mut prefixes, mut sum, mut start) = (Vec::new(), Projective::zero(), 0);
        while start < count {
            let end = if with_prefixes { 1.max(2 * start) } else { count };
            let weights = weights::powers(z.pow([start as u64]), z);
            sum += engine.weighted_sum::<G>(&powers.part(start..end), points, &weights)?;
            prefixes.push(sum);
            start = end;
        }
        Ok(Self { z, count, prefixes })
    }

    fn whole(&self) -> Projective<G> {
        self.prefixes[self.prefixes.len() - 1]
    }

    /// Checks each Lagrange block against the prefix sum of its length. For a block longer than the
    /// series, the two may differ by a term that `is_next` accepts.
    pub(super) fn check_blocks(
        &self,
        engine: &Engine<'_>,
        name: &str,
        blocks: &Span,
        is_next: &dyn Fn(Projective<G>) -> bool,
    ) -> Result<()> {
        for (log_len, prefix) in (0..).zip(&self.prefixes) {
            let len = 1 << log_len;
            let block = blocks.part(len - 1..2 * len - 1);
            let excess = Basis::<G>::new(log_len).sum_of_powers(engine, &block, self.z)? - prefix;
            require!(
                excess.is_zero() || (len > self.count && is_next(excess)),
                "{name} does not match its Lagrange basis of size 2^{log_len}"
            );
        }
        Ok(())
    }
}
