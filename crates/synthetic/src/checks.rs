//! The whole conformance suite: the seam's own checks, and those that need a protocol.

use snarkjet_algebra::CurveId;
use snarkjet_device::bulk::Bulk;
use snarkjet_device::conformance::{self, Check, Effort, Mismatch};
use snarkjet_device::vectors::Vectors;
use snarkjet_groth16::Quotient;
use snarkjet_plonk::WireBasis;

use crate::known_answer::{Method, proofs_agree};

/// Every check of a backend. Given the `cpu`, the backend must also make the same proofs as it.
pub fn checks<'a>(
    points: &'a dyn Bulk,
    vectors: &'a dyn Vectors,
    cpu: Option<&'a dyn Bulk>,
    effort: Effort,
) -> Vec<Check<'a>> {
    let mut checks = Vec::new();
    for curve in CurveId::ALL {
        checks.extend(conformance::points(points, curve, effort));
        checks.extend(conformance::bulk(points, curve, effort));
    }
    checks.extend(conformance::vectors(vectors, effort));
    let Some(cpu) = cpu else { return checks };

    let log_domain = if effort == Effort::Quick { 5 } else { 12 };
    // Loading a key blocks until its new bases are there, and a browser cannot block on its GPU.
    let derives = if cfg!(target_family = "wasm") { cpu } else { points };
    let methods = [
        ("Groth16", ", by the quotient on a coset", Method::Groth16(Quotient::OnCoset)),
        (
            "Groth16",
            ", by the quotient on the domain",
            Method::Groth16(Quotient::OnDomain(derives)),
        ),
        ("PLONK", ", by the powers of tau", Method::Plonk(WireBasis::Powers)),
        ("PLONK", ", by the Lagrange basis", Method::Plonk(WireBasis::Lagrange(derives))),
        ("FFLONK", "", Method::Fflonk),
    ];
    for curve in CurveId::ALL {
        for (protocol, way, method) in methods {
            let name = format!("{curve} the CPU's {protocol} proof on 2^{log_domain} rows{way}");
            checks.push(Check::new(name, async move {
                match proofs_agree(points, method, cpu, curve, log_domain).await {
                    Ok(true) => Ok(()),
                    Ok(false) => Err(Mismatch::new("the proofs differ")),
                    Err(error) => Err(Mismatch::new(error.to_string())),
                }
            }));
        }
    }
    checks
}
