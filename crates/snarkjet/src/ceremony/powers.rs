//! Phase 1: the powers of tau, which serve every circuit up to a size.

use snarkjet_ceremony::phase1;
use snarkjet_formats::ptau::{Header, POWERS, Ptau};

use super::{
    Ceremony, Contributor, Digest, PowersContribution, PowersHashes, Record, ResponseHashes, Step,
    VerifiedPowers, one_pass, parsed,
};
use crate::files::{Sink, Source, reading};
use crate::inspect::Watched;
use crate::{Curve, Error, ErrorKind, Result, Weakness};

/// How a response is imported. By default it is verified, with no name and with its points.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Import<'a>(phase1::Import<'a>);

impl Default for Import<'_> {
    fn default() -> Self {
        Self::named("")
    }
}

impl<'a> Import<'a> {
    /// An import whose record has this name.
    pub fn named(name: &'a str) -> Self {
        Self(phase1::Import { name, with_points: true, verified: true })
    }

    /// Whether the points go into the file. If not, only another import can follow.
    pub fn with_points(self, with_points: bool) -> Self {
        Self(phase1::Import { with_points, ..self.0 })
    }

    /// Whether the response is verified.
    pub fn verified(self, verified: bool) -> Self {
        Self(phase1::Import { verified, ..self.0 })
    }
}

impl Ceremony<'_> {
    /// Starts a ceremony for circuits of up to `2^power` rows, and gives its first challenge's hash.
    pub fn new_powers<'o>(
        &self,
        curve: Curve,
        power: u32,
        out: impl Into<Sink<'o>>,
    ) -> Result<Digest> {
        if !POWERS.contains(&power) {
            let message = format!("Power must be between {} and {}", POWERS.start(), POWERS.end());
            return Err(Error::new(ErrorKind::Input, message));
        }
        snarkjet_device::threads::start_pool()?;
        let step = Step { replaceable: None, kept: &[], core_seconds: 0.0 };
        let header = Header::new(curve.id(), power);
        self.write(&step, out.into(), |engine, out| phase1::new(engine, header, out)).map(Digest)
    }

    /// Adds a contribution. The result is not prepared, even if `ptau` is.
    pub fn contribute_to_powers<'o>(
        &self,
        ptau: &Source,
        contributor: &Contributor,
        out: impl Into<Sink<'o>>,
    ) -> Result<PowersHashes> {
        let powers = parsed(ptau, Ptau::parse)?;
        let step = Step { replaceable: Some(ptau), kept: &[], core_seconds: one_pass(ptau) };
        let hashes = self.write(&step, out.into(), |engine, out| {
            phase1::contribute(engine, &powers, &contributor.0, out)
        })?;
        if powers.is_prepared() {
            tracing::warn!(
                "the result is no longer prepared; run `powersoftau prepare phase2` on it again"
            );
        }
        Ok(PowersHashes::of(hashes))
    }

    /// Adds the Lagrange bases that [`setup`](Self::setup) needs.
    pub fn prepare_powers<'o>(&self, ptau: &Source, out: impl Into<Sink<'o>>) -> Result<()> {
        let (powers, step) = transform_of(ptau)?;
        self.write(&step, out.into(), |engine, out| phase1::prepare(engine, &powers, out))
    }

    /// Adds the basis that a file prepared by an old snarkjs lacks.
    pub fn convert_powers<'o>(&self, ptau: &Source, out: impl Into<Sink<'o>>) -> Result<()> {
        let (powers, step) = transform_of(ptau)?;
        self.write(&step, out.into(), |engine, out| phase1::convert(engine, &powers, out))
    }

    /// Writes a prepared file again at each of the given smaller powers.
    pub fn truncate_powers<'o>(
        &self,
        ptau: &Source,
        outs: impl IntoIterator<Item = (u32, Sink<'o>)>,
    ) -> Result<()> {
        let powers = parsed(ptau, Ptau::parse)?;
        // Each file is at most half the next, so together they are no longer than the input.
        self.progress.begin("Writing the smaller files", ptau.0.bytes().len() as u64);
        let write = |(power, out): (u32, Sink<'o>)| {
            if !(1..powers.header().power).contains(&power) {
                let message = format!("{} cannot be cut down to power {power}", ptau.name());
                return Err(Error::new(ErrorKind::Input, message));
            }
            let mut draft = out.start(&[ptau], false)?;
            Watched::write(&mut draft, self.progress, &self.cancellation, |counted| {
                Ok(phase1::truncate(&powers, power, counted)?)
            })?;
            Ok((out, draft))
        };
        self.publish(reading(&[ptau], || outs.into_iter().map(write).collect::<Result<Vec<_>>>())?)
    }

    /// Checks every contribution and every point. A file that fails is an [`ErrorKind::Invalid`].
    pub fn verify_powers(&self, ptau: &Source) -> Result<VerifiedPowers> {
        let powers = parsed(ptau, Ptau::parse)?;
        let verified =
            self.verify(&[ptau], one_pass(ptau) / 3.0, |engine| phase1::verify(engine, &powers))?;
        let contribution = |it: &phase1::Verified| PowersContribution {
            record: Record::new(&it.provenance, it.hashes.response),
            challenge: Digest(it.challenge),
            next_challenge: Digest(it.hashes.next_challenge),
        };
        let is_public = verified.iter().all(|it| it.provenance.beacon.is_some());
        Ok(VerifiedPowers {
            curve: Curve::of(powers.header().curve),
            power: powers.header().power,
            is_prepared: powers.is_prepared(),
            contributions: verified.iter().map(contribution).collect(),
            weakness: is_public.then_some(Weakness::PublicPowersOfTau),
        })
    }

    /// Writes the challenge for a contributor who uses other software.
    pub fn export_challenge<'o>(
        &self,
        ptau: &Source,
        out: impl Into<Sink<'o>>,
    ) -> Result<PowersHashes> {
        let powers = parsed(ptau, Ptau::parse)?;
        let step = Step { replaceable: None, kept: &[ptau], core_seconds: 0.0 };
        self.write(&step, out.into(), |engine, out| phase1::export_challenge(engine, &powers, out))
            .map(PowersHashes::of)
    }

    /// Answers a challenge, which does not name its `curve`.
    pub fn respond<'o>(
        &self,
        curve: Curve,
        challenge: &Source,
        contributor: &Contributor,
        out: impl Into<Sink<'o>>,
    ) -> Result<ResponseHashes> {
        snarkjet_device::threads::start_pool()?;
        let step =
            Step { replaceable: None, kept: &[challenge], core_seconds: one_pass(challenge) };
        let hashes = self.write(&step, out.into(), |engine, out| {
            phase1::respond(engine, curve.id(), &challenge.0, &contributor.0, out)
        })?;
        Ok(ResponseHashes {
            previous_response: Digest(hashes.previous_response),
            challenge: Digest(hashes.challenge),
            response: Digest(hashes.response),
        })
    }

    /// Adds a response to the challenge of `ptau` as a contribution.
    pub fn import_response<'o>(
        &self,
        ptau: &Source,
        response: &Source,
        Import(import): Import<'_>,
        out: impl Into<Sink<'o>>,
    ) -> Result<PowersHashes> {
        let powers = parsed(ptau, Ptau::parse)?;
        let core_seconds =
            if import.with_points && import.verified { one_pass(response) } else { 0.0 };
        let step = Step { replaceable: Some(ptau), kept: &[response], core_seconds };
        let hashes = self.write(&step, out.into(), |engine, out| {
            phase1::import_response(engine, &powers, &response.0, import, out)
        })?;
        Ok(PowersHashes::of(hashes))
    }
}

fn transform_of(ptau: &Source) -> Result<(Ptau, Step<'_>)> {
    let powers = parsed(ptau, Ptau::parse)?;
    let core_seconds = one_pass(ptau) * f64::from(powers.header().power);
    Ok((powers, Step { replaceable: Some(ptau), kept: &[], core_seconds }))
}
