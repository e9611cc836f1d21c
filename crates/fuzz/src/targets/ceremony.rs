//! Powers of tau, and the files that contributors exchange.

use std::io::sink;

use snarkjet_algebra::CurveId;
use snarkjet_ceremony::phase1::{self, Import};
use snarkjet_ceremony::{Result, phase2};
use snarkjet_formats::InputFile;
use snarkjet_formats::json::export;
use snarkjet_formats::ptau::{Ptau, Series};

use super::Verdict;
use crate::companions::{Companions, contributor};

/// Verifying a truncated file rightly hashes as many points as its whole ceremony had.
const LARGEST_VERIFIED_CEREMONY: u32 = 8;

pub fn ptau(companions: &Companions, input: &InputFile) -> Verdict {
    let ptau = Ptau::parse(input.clone())?;
    let header = ptau.header();
    for series in Series::PREPARED {
        let _ = ptau.lagrange_block(series, series.last_block(header.power));
    }
    export::ptau(&ptau, &phase1::response_hashes(&ptau)?, &mut sink(), &())?;
    if header.ceremony_power <= LARGEST_VERIFIED_CEREMONY {
        phase1::verify(&companions.scratch.engine(), &ptau)?;
    }
    Ok(())
}

pub fn challenge(Companions { scratch, .. }: &Companions, input: &InputFile) -> Verdict {
    on_either(CurveId::ALL, |curve| {
        scratch.output_of(|engine, out| phase1::respond(engine, curve, input, &contributor(), out))
    })
}

pub fn response(Companions { scratch, ptaus, .. }: &Companions, input: &InputFile) -> Verdict {
    on_either(ptaus.each_ref(), |ptau| {
        let import = |whole| {
            let how = Import { name: "", with_points: whole, verified: whole };
            scratch.output_of(|engine, out| phase1::import_response(engine, ptau, input, how, out))
        };
        import(false).and_then(|_| import(true))
    })
}

pub fn bellman(Companions { scratch, zkeys, .. }: &Companions, input: &InputFile) -> Verdict {
    on_either(zkeys.each_ref(), |key| {
        let (curve, who) = (key.shape().curve, &contributor());
        scratch
            .output_of(|engine, out| phase2::contribute_bellman(engine, curve, input, who, out))?;
        scratch.output_of(|engine, out| phase2::import_bellman(engine, key, input, "", out))
    })
}

/// These files do not name their curve.
fn on_either<T>([one, other]: [T; 2], step: impl Fn(T) -> Result<InputFile>) -> Verdict {
    Ok(step(one).or_else(|_| step(other)).map(drop)?)
}
