//! Groth16's setup (Groth, 2016) by a single party: for development and benchmarks only.
//!
//! Knowing the toxic waste, it evaluates the QAP at tau in the scalar field, so each point of the
//! key is one fixed-base multiplication.

use std::io::Write;

use ark_ff::{Field, One, Zero};
use rayon::prelude::*;
use snarkjet_algebra::{Curve, Group, coset_shift, root_of_unity, with_curve};
use snarkjet_device::points::Points;
use snarkjet_device::random;
use snarkjet_formats::THROWAWAY_GAMMA;
use snarkjet_formats::r1cs::{Constraints, R1cs};
use snarkjet_formats::zkey::{self, KeyPoints, Query, Shape};
use snarkjet_layout::{Packed, PackedScalar};
use zeroize::Zeroizing;

use crate::Error;
use crate::audit::audit_multiples;
use crate::multiple::times;

/// How many points are computed and written at a time.
const POINTS_PER_WRITE: usize = 1 << 21;
/// How many values share an inversion.
const GRAIN: usize = 1 << 12;

type Secrets<F> = Zeroizing<Vec<F>>;

/// How a throwaway key is made.
#[derive(Clone, Copy)]
pub struct DevSetup<'a> {
    /// Multiplies the points.
    pub device: &'a dyn Points,
    /// Called with the size in bytes of each chunk of points that is written.
    pub progress: &'a dyn Fn(usize),
}

impl DevSetup<'_> {
    /// Writes a zkey for `circuit`, marked as a throwaway, with no ceremony.
    pub async fn write(self, circuit: &R1cs, out: &mut dyn Write) -> Result<(), Error> {
        let shape = Shape::of(circuit)?;
        with_curve!(shape.curve, C => write_key::<C>(&circuit.constraints()?, &shape, self, out).await)
    }
}

/// [`DevSetup::write`] without progress reports.
pub async fn dev_setup(
    circuit: &R1cs,
    device: &dyn Points,
    out: &mut dyn Write,
) -> Result<(), Error> {
    DevSetup { device, progress: &|_| () }.write(circuit, out).await
}

async fn write_key<C: Curve>(
    constraints: &Constraints,
    shape: &Shape,
    DevSetup { device, progress }: DevSetup<'_>,
    out: &mut dyn Write,
) -> Result<(), Error> {
    let draw = random::secret::<C::Fr>;
    let (tau, alpha, beta, delta) = (draw()?, draw()?, draw()?, draw()?);
    let gamma = C::Fr::from(THROWAWAY_GAMMA);
    let inverse = |value: C::Fr| Zeroizing::new(value.inverse().expect("it is not 0"));

    let rows = lagrange_basis::<C>(shape.log_domain, *tau, C::Fr::one());
    let [u, v, mut k] = wire_polynomials::<C>(constraints, shape, &rows);
    drop(rows);
    let (over_gamma, over_delta) = (inverse(gamma), inverse(*delta));
    k.par_iter_mut().enumerate().for_each(|(wire, k)| {
        let divisor = if wire <= shape.public_signals { *over_gamma } else { *over_delta };
        *k = (*beta * u[wire] + *alpha * v[wire] + *k) * divisor;
    });
    let (ic, l) = k.split_at(shape.public_signals + 1);

    // H is the coset's Lagrange basis at tau, times Z(tau) / (Z(shift) * delta), where Z is the
    // vanishing polynomial, which is constant on the coset.
    let shift = coset_shift::<C>(shape.log_domain);
    let vanishing = |x: C::Fr| x.pow([shape.domain() as u64]) - C::Fr::one();
    let factor = vanishing(*tau) / vanishing(shift) * *over_delta;
    let h = lagrange_basis::<C>(shape.log_domain, *tau / shift, factor);

    let points = KeyPoints::<C> {
        alpha_g1: generator_times(*alpha),
        beta_g1: generator_times(*beta),
        beta_g2: generator_times(*beta),
        gamma_g2: generator_times(gamma),
        delta_g1: generator_times(*delta),
        delta_g2: generator_times(*delta),
    };
    let mut file = points.begin_file(shape, out)?;
    zkey::write_coefficients::<C>(constraints, shape, &mut file)?;
    for (query, scalars) in Query::ALL.into_iter().zip([ic, &u, &v, &v, l, &h]) {
        let (group, count) = query.points_in(shape);
        file.begin(query as u32, count as u64 * group.point_bytes() as u64)?;
        for scalars in scalars.chunks(POINTS_PER_WRITE) {
            let scalars: Secrets<_> =
                Zeroizing::new(scalars.par_iter().map(PackedScalar::pack).collect());
            let mut products = vec![0; scalars.len() * group.point_bytes()];
            device.generator_multiples(group, &scalars, &mut products).await?;
            if device.needs_audit() {
                audit_multiples(device, group, &scalars, &products).await?;
            }
            file.write_all(&products)?;
            progress(products.len());
        }
    }
    file.section(zkey::CONTRIBUTIONS, &[&zkey::THROWAWAY_MARK[..], &[0; 4]].concat())?;
    file.finish()?;
    Ok(())
}

fn generator_times<G: Group>(scalar: G::ScalarField) -> ark_ec::short_weierstrass::Affine<G> {
    times(G::GENERATOR, &scalar)
}

/// `factor` times each Lagrange polynomial of the domain at `x`, which lies outside the domain.
fn lagrange_basis<C: Curve>(log_domain: u32, x: C::Fr, factor: C::Fr) -> Secrets<C::Fr> {
    let (len, one) = (1u64 << log_domain, C::Fr::one());
    let step = root_of_unity::<C>(log_domain).and_then(|root| root.inverse()).expect("it exists");
    // L_i(x) = (x^n - 1) / n / (x / root^i - 1)
    let numerator = factor * (x.pow([len]) - one) / C::Fr::from(len);
    let mut basis = Zeroizing::new(vec![C::Fr::zero(); len as usize]);
    basis.par_chunks_mut(GRAIN).enumerate().for_each(|(index, values)| {
        let mut ratio = x * step.pow([(index * GRAIN) as u64]);
        for value in values.iter_mut() {
            *value = ratio - one;
            ratio *= step;
        }
        divide_by_each(numerator, values);
    });
    basis
}

/// Replaces each of `values`, none of them 0, with `numerator` over it, by Montgomery's trick.
/// arkworks' batch inversion would not wipe its partial products, and any two of them give the
/// secret.
fn divide_by_each<F: Field>(numerator: F, values: &mut [F]) {
    let (mut before, mut product) = (Zeroizing::new(Vec::with_capacity(values.len())), F::ONE);
    for value in &*values {
        before.push(product);
        product *= value;
    }
    let mut quotient = numerator / product;
    for (value, before) in values.iter_mut().zip(before.iter()).rev() {
        (*value, quotient) = (quotient * before, quotient * *value);
    }
}

/// Each wire's polynomials of A, B and C, at the point where the basis has the values `rows`.
fn wire_polynomials<C: Curve>(
    constraints: &Constraints,
    shape: &Shape,
    rows: &[C::Fr],
) -> [Secrets<C::Fr>; 3] {
    let mut sides = [(); 3].map(|()| Zeroizing::new(vec![C::Fr::zero(); shape.wires]));
    sides.par_iter_mut().enumerate().for_each(|(side, sums)| {
        for (constraint, row) in constraints.iter().zip(rows) {
            for (wire, coefficient) in constraint[side].clone() {
                let coefficient: C::Fr =
                    PackedScalar::read(coefficient).unpack().expect("in range");
                sums[wire as usize] += coefficient * row;
            }
        }
    });
    // These rows make the public wires' polynomials independent.
    for wire in 0..=shape.public_signals {
        sides[0][wire] += rows[constraints.count() + wire];
    }
    sides
}
