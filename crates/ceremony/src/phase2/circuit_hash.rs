//! The circuit hash: Blake2b of the initial key, in the layout of Bellman's parameters.
//!
//! It reproduces two quirks of snarkjs. On large domains it hashes one H point too many, and if the
//! ptau lacks the power for that point, it reads the bytes that follow the section instead.

use std::io::{self, Write};

use ark_ff::One;
use num_bigint::BigUint;
use snarkjet_algebra::{Curve, CurveId, Group};
use snarkjet_formats::encoding::Encoding::Uncompressed;
use snarkjet_formats::ptau::{Ptau, Series};
use snarkjet_formats::zkey::{KeyPoints, Shape};
use snarkjet_formats::{Digest, Span, bellman};
use snarkjet_layout::{PackedAffine, as_bytes};

use crate::blake2b::Blake2b;
use crate::transform::Fold;
use crate::{Engine, Result};

/// From this size of domain, snarkjs hashes one more point than it counts.
pub(super) const LOG_DOMAIN_WITH_EXTRA_POINT: u32 = 15;

/// The hash of a key with these `single` points, `ic`, and as its `rest` L, A, B in G1 and B in G2.
pub(super) fn circuit_hash<C: Curve>(
    engine: &Engine<'_>,
    single: &KeyPoints<C>,
    shape: &Shape,
    ptau: &Ptau,
    ic: &Span,
    rest: &[Span],
) -> Result<Digest> {
    let (domain, powers) = (shape.domain(), ptau.powers(Series::TauG1)?);
    engine.begin("Hashing the key", rest.iter().chain([ic]));
    let mut hasher = Blake2b::new();
    hasher.update(&bellman::front(single));
    let array = |span: &Span, hasher: &mut Blake2b| {
        hasher.update(&bellman::count(span.count()));
        engine.encode(span, Uncompressed, hasher)
    };
    array(ic, &mut hasher)?;

    // The powers of tau times the vanishing polynomial.
    let extra = shape.log_domain >= LOG_DOMAIN_WITH_EXTRA_POINT;
    let extra_is_missing = extra && powers.count() < 2 * domain;
    let left = domain - usize::from(!extra || extra_is_missing);
    hasher.update(&bellman::count(domain - 1));
    let cpu = engine.on_cpu();
    cpu.stream(&powers.part(0..domain + left), |_, part| Ok(part.check_on_curve()?))?;
    let mut differences = FirstPoints { hasher: &mut hasher, curve: C::ID, left };
    cpu.fold::<C::G1>(&powers, &Fold::plain(domain, -C::Fr::one()), &mut differences)?;
    if extra_is_missing {
        let extent = ptau.container().extent(Series::TauG1 as u32)?;
        let after = ptau.container().file().bytes()[extent.start + extent.len..].iter().copied();
        let stray: Vec<u8> =
            after.chain(std::iter::repeat(0)).take(C::G1::ID.point_bytes()).collect();
        let negated = PackedAffine::pack(&-powers.get::<C::G1>(domain - 1)?);
        hasher.update(&stray_sum(C::ID, &stray, as_bytes(&[negated])));
    }

    rest.iter().try_for_each(|span| array(span, &mut hasher))?;
    Ok(hasher.finish())
}

/// Hashes the first `left` packed G1 points that are written to it. Writes must be whole points.
struct FirstPoints<'a> {
    hasher: &'a mut Blake2b,
    curve: CurveId,
    left: usize,
}

impl Write for FirstPoints<'_> {
    fn write(&mut self, packed: &[u8]) -> io::Result<usize> {
        let group = snarkjet_algebra::GroupId::G1(self.curve);
        let points = Span::new("scratch", None, group, packed.to_vec().into()).part(0..self.left);
        self.hasher.update(&Uncompressed.encode(&points)?);
        self.left -= points.count();
        Ok(packed.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What snarkjs hashes when it adds `point` to the `stray` bytes that follow a section.
///
/// Those bytes are not a point, and may exceed q. So this mimics its Jacobian addition on raw
/// words, where a result is reduced by at most one subtraction and then truncated to the words'
/// width.
fn stray_sum(curve: CurveId, stray: &[u8], point: &[u8]) -> Vec<u8> {
    let (q, width) = (curve.base_modulus(), curve.base_bytes());
    let r = BigUint::one() << (8 * width);
    let minus_inverse = &r - q.modinv(&r).expect("q is odd");
    let reduce = |t: BigUint| (if t >= q { t - &q } else { t }) % &r;
    let twice = |a: &BigUint| reduce(a + a);
    let minus = |a: &BigUint, b: &BigUint| if a < b { (a + &q + &r - b) % &r } else { a - b };
    let times = |a: &BigUint, b: &BigUint| reduce((a * b + a * b * &minus_inverse % &r * &q) / &r);
    let coordinates = |bytes: &[u8]| [&bytes[..width], &bytes[width..]].map(BigUint::from_bytes_le);

    let ([x1, y1], [x2, y2]) = (coordinates(stray), coordinates(point));
    let (d, e) = (minus(&x2, &x1), twice(&minus(&y2, &y1)));
    let i = twice(&twice(&times(&d, &d)));
    let (j, v) = (times(&d, &i), times(&x1, &i));
    let x = minus(&minus(&times(&e, &e), &j), &twice(&v));
    let y = minus(&times(&minus(&v, &x), &e), &twice(&times(&y1, &j)));

    // From Jacobian coordinates in Montgomery form to affine ones in standard form.
    let inverse = |value: &BigUint| value.modinv(&q).unwrap_or_default();
    let over_z = inverse(&twice(&d)) * &r % &q;
    let affine = [x * over_z.pow(2), y * over_z.pow(3)]
        .map(|value| (value * inverse(&r) % &q).to_bytes_be());
    affine.into_iter().flat_map(|digits| [vec![0; width - digits.len()], digits].concat()).collect()
}

#[cfg(test)]
mod tests {
    use ark_ec::short_weierstrass::SWCurveConfig;
    use snarkjet_algebra::with_curve;
    use snarkjet_formats::hex;

    use super::*;

    #[test]
    fn the_stray_point_of_power_15_is_snarkjss() {
        let expected = [
            "11dcf4801718d74daf30fcb9521127687377e54ffba1ac3041bcd65ebbdc1a44",
            "078c45b954450b00a9bd22bfde42cff1beea5af8b36734a36299704a86b32c2ed657b77a6b70906f39d1d4bf4a5e6700",
        ];
        for (curve, expected) in CurveId::ALL.into_iter().zip(expected) {
            let (g2, minus_g1) = with_curve!(curve, C => (
                as_bytes(&[PackedAffine::pack(&<C as Curve>::G2::GENERATOR)]).to_vec(),
                as_bytes(&[PackedAffine::pack(&-<C as Curve>::G1::GENERATOR)]).to_vec(),
            ));
            let next_section =
                [&3u32.to_le_bytes()[..], &((g2.len() as u64) << 15).to_le_bytes(), &g2].concat();
            let sum = stray_sum(curve, &next_section[..minus_g1.len()], &minus_g1);
            assert_eq!(hex(&sum[..curve.base_bytes()]), expected);
        }
    }
}
