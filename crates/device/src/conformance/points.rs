//! The checks of [`Points`].

use ark_ff::{AdditiveGroup, Field};
use snarkjet_algebra::{Curve, CurveId, Group, with_curve};
use snarkjet_layout::PackedScalar;

use super::inputs::{Known, edge_scalars, pack_all};
use super::trial::{Trial, same_point};
use super::{Check, Effort, Mismatch, Seeded, Verdict};
use crate::DeviceError;
use crate::points::{ConstantWork, LoadOptions, Plan, Points};

/// The checks of `device` on one curve. Each name starts with the curve's.
pub fn points(device: &dyn Points, curve: CurveId, effort: Effort) -> Vec<Check<'_>> {
    let mut suite = Suite { device, effort, checks: Vec::new() };
    with_curve!(curve, C => {
        suite.group::<<C as Curve>::G1>();
        suite.group::<<C as Curve>::G2>();
        suite.plans::<C>();
    });
    suite.checks
}

struct Suite<'a> {
    device: &'a dyn Points,
    effort: Effort,
    checks: Vec<Check<'a>>,
}

/// What one check works with.
struct Case<'a> {
    device: &'a dyn Points,
    random: Seeded,
    /// How many points or wires there are.
    size: usize,
    resident: bool,
}

type Body = fn(Case) -> Verdict;

impl Suite<'_> {
    fn by_effort(&self, quick: &[usize], thorough: &[usize]) -> Vec<usize> {
        [quick, if self.effort == Effort::Thorough { thorough } else { &[] }].concat()
    }

    fn add(&mut self, name: String, size: usize, resident: bool, body: Body) {
        let (device, label) = (self.device, name.clone());
        let run = move || body(Case { device, random: Seeded::new(&label), size, resident });
        self.checks.push(Check::new(name, run));
    }

    fn add_for_both_loads(&mut self, name: &str, size: usize, body: Body) {
        self.add(format!("{name}, one-shot"), size, false, body);
        self.add(format!("{name}, resident"), size, true, body);
    }

    fn group<G: Group>(&mut self) {
        let group = G::ID;
        self.add_for_both_loads(&format!("{group} lengths 0, 1 and odd"), 0, lengths::<G>);
        for step in self.by_effort(&[23], &[1]) {
            let name = format!("{group} scalars next to 0, r/2, r and powers of 2^{step}");
            self.add_for_both_loads(&name, step, edges::<G>);
        }
        for size in self.by_effort(&[37], &[4099]) {
            let name = format!("{group} {size} equal, opposite and infinite points");
            self.add_for_both_loads(&name, size, collisions::<G>);
            let name = format!("{group} {size} points in several unaligned pairs");
            self.add_for_both_loads(&name, size, several_pairs::<G>);
            self.add_for_both_loads(&format!("{group} {size} damaged points"), size, damaged::<G>);
            let name = format!("{group} {size} multiples of the generator");
            self.add(name, size, false, generator_multiples::<G>);
        }
        for size in self.by_effort(&[131], &[2500, (1 << 17 >> group.degree()) + 3]) {
            let name = format!("{group} {size} dense, mixed, bit and all-equal scalars");
            self.add_for_both_loads(&name, size, distributions::<G>);
        }
    }

    fn plans<C: Curve>(&mut self) {
        let curve = C::ID;
        for log_domain in self.by_effort(&[1, 2, 3, 7], &[4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 17]) {
            let name = format!("{curve} a prover's plan on 2^{log_domain} rows");
            self.add(name, log_domain, log_domain % 2 == 0, whole_plan::<C, 1>);
        }
        for log_domain in self.by_effort(&[3], &[1, 6, 11, 14]) {
            let name =
                format!("{curve} a prover's plan on 2^{log_domain} rows, half of them linear");
            self.add(name, log_domain, true, whole_plan::<C, 2>);
        }
        for log_domain in self.by_effort(&[3], &[13]) {
            let name = format!("{curve} constant work on 2^{log_domain} rows");
            self.add_for_both_loads(&name, log_domain, constant_work::<C>);
        }
        for log_domain in self.by_effort(&[4], &[12]) {
            let name = format!("{curve} repeated, abandoned and concurrent runs on 2^{log_domain}");
            self.add_for_both_loads(&name, log_domain, many_runs::<C>);
            let name = format!("{curve} shrinking memory budgets on 2^{log_domain}");
            self.add(name, log_domain, true, budgets::<C>);
        }
    }
}

fn sums_only<G: Group>(input_len: usize) -> Trial<G::ScalarField> {
    Trial::new(Plan::new(G::ID.curve(), input_len, 1))
}

/// One sum of `known`, run on each of `inputs`.
fn one_sum<G: Group>(case: &Case, known: &Known<G>, inputs: &[Vec<G::ScalarField>]) -> Verdict {
    let mut trial = sums_only::<G>(known.points.len());
    trial.sum("all points", &[(trial.plan.input(), known)], 0);
    trial.run(case.device, case.resident, inputs)
}

fn lengths<G: Group>(mut case: Case) -> Verdict {
    let mut trial = sums_only::<G>(9);
    trial.sum::<G>("no pairs", &[], 0);
    for (name, length) in [("0 points", 0), ("1 point", 1), ("2 points", 2), ("9 points", 9)] {
        let known = Known::<G>::random(&mut case.random, length);
        trial.sum(name, &[(trial.plan.input().skip(9 - length), &known)], 0);
    }
    let inputs = [case.random.dense(9), vec![-G::ScalarField::ONE; 9]];
    trial.run(case.device, case.resident, &inputs)?;
    let nothing = Known::<G>::random(&mut case.random, 0);
    one_sum(&case, &nothing, &[Vec::new()])
}

fn edges<G: Group>(mut case: Case) -> Verdict {
    let scalars = edge_scalars(case.size);
    let known = Known::<G>::random(&mut case.random, scalars.len());
    one_sum(&case, &known, &[scalars])
}

fn collisions<G: Group>(mut case: Case) -> Verdict {
    let (size, random) = (case.size, &mut case.random);
    let few = Known::<G>::random(random, 3);
    let mut trial = sums_only::<G>(size);
    for (name, known) in [
        ("equal points", few.pick(size, |_| (0, 1))),
        ("opposite points", few.pick(size - 1, |index| (0, [1, -1][index % 2]))),
        ("infinite points", few.pick(size, |_| (0, 0))),
        ("all three kinds", few.pick(size, |_| (random.below(3), random.below(3) as i8 - 1))),
    ] {
        trial.sum(name, &[(trial.plan.input(), &known)], 0);
    }
    let inputs = [vec![random.scalar(); size], vec![G::ScalarField::ONE; size], random.mixed(size)];
    trial.run(case.device, case.resident, &inputs)
}

fn several_pairs<G: Group>(mut case: Case) -> Verdict {
    let (size, random) = (case.size, &mut case.random);
    let [long, empty, short] = [size, 0, size / 3].map(|count| Known::<G>::sparse(random, count));
    let mut trial = sums_only::<G>(size + 5);
    let from = |start: usize| trial.plan.input().skip(start);
    let pairs = [(from(5), &long), (from(1), &empty), (from(size / 2), &short), (from(0), &short)];
    trial.sum("four pairs", &pairs, 1);
    trial.sum("one pair twice", &[pairs[2], pairs[2]], 7);
    trial.run(case.device, case.resident, &[random.mixed(size + 5)])
}

fn distributions<G: Group>(mut case: Case) -> Verdict {
    let (size, random) = (case.size, &mut case.random);
    let known = Known::<G>::random(random, size);
    let mut inputs = vec![random.dense(size), random.mixed(size), random.bits(size)];
    let constants = [random.scalar(), G::ScalarField::ZERO, -G::ScalarField::ONE];
    inputs.extend(constants.map(|scalar| vec![scalar; size]));
    one_sum(&case, &known, &inputs)
}

/// Bytes that are no points may give any sum, but must leave the device working.
fn damaged<G: Group>(mut case: Case) -> Verdict {
    let size = G::ID.point_bytes();
    let known = Known::<G>::random(&mut case.random, case.size);
    let input = case.random.mixed(case.size);
    let mut bytes = known.bases(0).to_vec();
    for (index, point) in bytes.chunks_mut(size).enumerate() {
        match index % 6 {
            0 => case.random.fill(point),
            1 => point.fill(0xff),
            2 => point[size / 2..].fill(0),
            3 => point[..size / 2].fill(0),
            _ => {}
        }
    }
    let mut plan = Plan::new(G::ID.curve(), case.size, 1);
    plan.sum::<G>("damaged points", [(plan.input(), bytes.into())]);
    let packed = pack_all(&input);
    let options = LoadOptions { resident: case.resident, memory: None };
    let outcome = case.device.load(plan, &options).and_then(|program| {
        let mut run = program.start(&packed, false)?;
        pollster::block_on(run.packed_sum(0))
    });
    match outcome {
        Ok(_) | Err(DeviceError::OffCurve) => one_sum(&case, &known, &[input]),
        Err(error) => Err(error.into()),
    }
}

fn generator_multiples<G: Group>(mut case: Case) -> Verdict {
    let mut known = Known::<G>::sparse(&mut case.random, case.size);
    for scalar in edge_scalars::<G::ScalarField>(100) {
        known.points.push((G::GENERATOR * scalar).into());
        known.logs.push(scalar);
    }
    let (scalars, expected): (Vec<PackedScalar>, _) = (pack_all(&known.logs), known.bases(0));
    let size = G::ID.point_bytes();
    for count in [0, 1, scalars.len()] {
        let mut buffer = vec![0xa5; 1 + count * size];
        let products = &mut buffer[1..];
        pollster::block_on(case.device.generator_multiples(G::ID, &scalars[..count], products))?;
        for (index, (found, expected)) in
            products.chunks(size).zip(expected.chunks(size)).enumerate()
        {
            same_point(found, expected, || format!("product {index} of {count}"))?;
        }
    }
    Ok(())
}

/// A prover's plan on `2^size` rows, and how many wires it has.
fn prover<C: Curve>(case: &mut Case, step: usize) -> (Trial<C::Fr>, usize) {
    let wires = ((3 << case.size >> 2) + 2).min(20_001);
    (Trial::groth16::<C>(&mut case.random, wires, case.size as u32, step), wires)
}

fn whole_plan<C: Curve, const STEP: usize>(mut case: Case) -> Verdict {
    let (trial, wires) = prover::<C>(&mut case, STEP);
    let inputs = [case.random.dense(wires), case.random.bits(wires)];
    trial.run(case.device, case.resident, &inputs)
}

/// With fewer wires than rows on a resident key, and more on the other.
fn constant_work<C: Curve>(mut case: Case) -> Verdict {
    let (random, wires) = (&mut case.random, (if case.resident { 3 } else { 5 }) << case.size >> 2);
    let trial = Trial::groth16::<C>(random, wires, case.size as u32, 2);
    let inputs = [random.mixed(wires), vec![C::Fr::ZERO; wires]];
    trial.run(&ConstantWork(case.device), case.resident, &inputs)
}

fn many_runs<C: Curve>(mut case: Case) -> Verdict {
    let (trial, wires) = prover::<C>(&mut case, 1);
    let inputs = [case.random.dense(wires), case.random.bits(wires), case.random.mixed(wires)];
    let expected = inputs.map(|input| trial.expect(&input));
    let options = LoadOptions { resident: case.resident, memory: None };
    let program = &*case.device.load(trial.plan, &options)?;

    drop(program.start(&expected[0].input, false)?);
    expected[1].compare(program, true)?;
    expected[2].compare_in_place(program)?;
    crate::threads::each(&expected, |each| each.compare(program, false)).into_iter().collect()
}

/// The first budget is ample. A smaller one may be refused, but never exceeded.
fn budgets<C: Curve>(mut case: Case) -> Verdict {
    const AMPLE: u64 = 256 << 20;
    let mut budget = AMPLE;
    for _ in 0..4 {
        let (trial, wires) = prover::<C>(&mut case, 1);
        let expected = trial.expect(&case.random.mixed(wires));
        let options = LoadOptions { resident: true, memory: Some(budget) };
        let program = match case.device.load(trial.plan, &options) {
            Err(DeviceError::OutOfMemory(_)) if budget < AMPLE => break,
            loaded => loaded?,
        };
        let held = program.device_bytes();
        expected.compare(&*program, false)?;
        if held > budget {
            return Err(Mismatch::new(format!("it holds {held} bytes of a budget of {budget}")));
        }
        if held == 0 {
            break;
        }
        budget = held - held / 3;
    }
    Ok(())
}
