//! A plan over known points, so that each expected sum costs one scalar multiplication.

use ark_ff::{AdditiveGroup, Field};
use snarkjet_algebra::{Curve, Group, root_of_unity, with_group};
use snarkjet_layout::{PackedScalar, as_bytes, as_bytes_mut, view};

use super::inputs::{Known, Scalar};
use super::{Mismatch, Seeded, Verdict};
use crate::points::reference::{generator_times, run_steps};
use crate::points::{LoadOptions, Plan, Points, Program, Scalars, Source};

/// An input, and the packed sums that it must give.
pub(super) struct Expected {
    pub input: Vec<PackedScalar>,
    sums: Vec<(&'static str, Vec<u8>)>,
}

impl Expected {
    /// Runs `program` and compares every sum.
    pub fn compare(&self, program: &dyn Program, timed: bool) -> Verdict {
        self.compare_from(&self.input, program, timed)
    }

    /// The same, with the input in memory that the program allocates.
    pub fn compare_in_place(&self, program: &dyn Program) -> Verdict {
        let mut words = program.allocate_input(self.input.len())?;
        as_bytes_mut(&mut words).copy_from_slice(as_bytes(&self.input));
        self.compare_from(view(as_bytes(&words)).expect("words are aligned"), program, false)
    }

    fn compare_from(&self, input: &[PackedScalar], program: &dyn Program, timed: bool) -> Verdict {
        let mut run = program.start(input, timed)?;
        for (index, (name, expected)) in self.sums.iter().enumerate() {
            let found = pollster::block_on(run.packed_sum(index))?;
            same_point(&found, expected, || format!("sum {index} ({name})"))?;
        }
        if timed && run.stages()?.is_empty() {
            return Err(Mismatch::new("a timed run has no stages"));
        }
        Ok(())
    }
}

/// Compares two packed points.
pub(super) fn same_point(found: &[u8], expected: &[u8], what: impl Fn() -> String) -> Verdict {
    if found == expected {
        return Ok(());
    }
    let [found, expected] = [found, expected].map(|point| {
        if point.iter().all(|&byte| byte == 0) {
            return "infinity".to_owned();
        }
        point.iter().take(12).map(|byte| format!("{byte:02x}")).collect::<String>() + "..."
    });
    Err(Mismatch::new(format!("{} is {found}, and should be {expected}", what())))
}

/// A plan, and the discrete logarithms of the bases of each pair of each sum.
pub(super) struct Trial<F> {
    pub plan: Plan,
    logs: Vec<Vec<Vec<F>>>,
}

impl<F: Scalar> Trial<F> {
    pub fn new(plan: Plan) -> Self {
        Self { plan, logs: Vec::new() }
    }

    /// The plan of a Groth16 prover, with random bases, and random terms in every `step`th row.
    pub fn groth16<C: Curve<Fr = F>>(
        random: &mut Seeded,
        wires: usize,
        log_domain: u32,
        step: usize,
    ) -> Self {
        let mut plan = Plan::new(C::ID, wires, log_domain);
        let [a, b] =
            [(); 2].map(|()| plan.product(random.matrix::<C>(1 << log_domain, wires, step)));
        let c = plan.multiply(&a, &b);
        let odd_root = root_of_unity::<C>(log_domain + 1).expect("a small domain");
        let shift = if log_domain % 4 == 3 { random.scalar() } else { odd_root };
        let [a, b, c] = plan.extend([a, b, c], Field::square(&odd_root).into(), shift.into());
        let quotient = plan.multiply_subtract(a, &b, &c);

        let (input, public) = (plan.input(), wires.min(2));
        let mut trial = Self::new(plan);
        trial.sum("A", &[(input, &Known::<C::G1>::sparse(random, wires))], 0);
        trial.sum("B", &[(input, &Known::<C::G2>::sparse(random, wires))], 4);
        let l = Known::<C::G1>::sparse(random, wires - public);
        let h = Known::random(random, 1 << log_domain);
        trial.sum("C", &[(input.skip(public), &l), (quotient, &h)], 12);
        trial
    }

    /// Adds a sum whose bases start `offset` bytes into their buffers.
    pub fn sum<G: Group<ScalarField = F>>(
        &mut self,
        name: &'static str,
        pairs: &[(Scalars, &Known<G>)],
        offset: usize,
    ) {
        self.plan.sum::<G>(name, pairs.iter().map(|(from, known)| (*from, known.bases(offset))));
        self.logs.push(pairs.iter().map(|(_, known)| known.logs.clone()).collect());
    }

    /// What the plan gives for `input`.
    pub fn expect(&self, input: &[F]) -> Expected {
        let input = super::inputs::pack_all(input);
        let vectors = run_steps(&self.plan, &input);
        let sums = self.plan.sums.iter().zip(&self.logs).map(|(sum, logs)| {
            let mut log = <F as AdditiveGroup>::ZERO;
            for (pair, logs) in sum.pairs.iter().zip(logs) {
                let scalars = match pair.scalars.source {
                    Source::Input => &input,
                    Source::Vector(index) => &vectors[index],
                };
                for (scalar, base) in scalars[pair.scalars.start..].iter().zip(logs) {
                    log += scalar.unpack::<F>().expect("a scalar below r") * base;
                }
            }
            (sum.name, with_group!(sum.group, G => generator_times::<G>(PackedScalar::pack(&log))))
        });
        Expected { sums: sums.collect(), input }
    }

    /// Loads the plan and runs it once on each input.
    pub fn run(self, device: &dyn Points, resident: bool, inputs: &[Vec<F>]) -> Verdict {
        let expected: Vec<_> = inputs.iter().map(|input| self.expect(input)).collect();
        let program = device.load(self.plan, &LoadOptions { resident, memory: None })?;
        expected.iter().enumerate().try_for_each(|(index, expected)| {
            let verdict = expected.compare(&*program, false);
            verdict.map_err(|mismatch| Mismatch::new(format!("on input {index}, {mismatch}")))
        })
    }
}
