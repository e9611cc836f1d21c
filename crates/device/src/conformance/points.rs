//! The checks of [`Points`].

use ark_ff::{AdditiveGroup, Field};
use snarkjet_algebra::{Curve, CurveId, Group, with_curve};
use snarkjet_layout::PackedScalar;

use super::graphs::{Maker, one_round, polynomials, several_rounds};
use super::inputs::{Known, edge_scalars, pack_all};
use super::trial::{Pace, Trial, compare_concurrently, same_point};
use super::{Check, Effort, Mismatch, Seeded, Verdict};
use crate::DeviceError;
use crate::points::{ConstantWork, Form, Graph, LoadOptions, Points, Slice};

/// The checks of `device` on one curve. Each name starts with the curve's.
pub fn points(device: &dyn Points, curve: CurveId, effort: Effort) -> Vec<Check<'_>> {
    let mut suite = Suite { device, effort, checks: Vec::new() };
    with_curve!(curve, C => {
        suite.group::<<C as Curve>::G1>();
        suite.group::<<C as Curve>::G2>();
        suite.graphs::<C>();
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

impl<'a> Suite<'a> {
    fn by_effort(&self, quick: &[usize], thorough: &[usize]) -> Vec<usize> {
        [quick, if self.effort == Effort::Thorough { thorough } else { &[] }].concat()
    }

    fn add(
        &mut self,
        name: String,
        size: usize,
        resident: bool,
        body: impl AsyncFnOnce(Case<'a>) -> Verdict + 'a,
    ) {
        let case = Case { device: self.device, random: Seeded::new(&name), size, resident };
        self.checks.push(Check::new(name, async move { body(case).await }));
    }

    fn add_for_both_loads(
        &mut self,
        name: &str,
        size: usize,
        body: impl AsyncFnOnce(Case<'a>) -> Verdict + Copy + 'a,
    ) {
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

    fn graphs<C: Curve>(&mut self) {
        let curve = C::ID;
        for log_size in self.by_effort(&[1, 2, 3, 7], &[4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 17]) {
            let name = format!("{curve} one round on 2^{log_size} rows");
            self.add(name, log_size, log_size % 2 == 0, |it| whole::<C>(it, one_round::<C>));
        }
        for log_size in self.by_effort(&[1, 4], &[7, 10, 14]) {
            let name = format!("{curve} several rounds with one table on 2^{log_size} rows");
            self.add(name, log_size, log_size % 2 == 0, |it| whole::<C>(it, several_rounds::<C>));
        }
        for log_size in self.by_effort(&[1, 9], &[3, 6, 12, 14]) {
            let name = format!("{curve} constants, inverses and scans on 2^{log_size} rows");
            self.add(name, log_size, log_size % 2 == 0, |it| whole::<C>(it, polynomials::<C>));
        }
        let makers: [(_, _, Maker<C>); 3] = [
            ("one round", false, one_round::<C>),
            ("several rounds", true, several_rounds::<C>),
            ("polynomials", true, polynomials::<C>),
        ];
        for (shape, resident, make) in makers {
            for log_size in self.by_effort(&[3], &[13]) {
                let name = format!("{curve} constant work, {shape} on 2^{log_size} rows");
                self.add(name, log_size, resident, move |it| constant_work::<C>(it, make));
            }
            for log_size in self.by_effort(&[4], &[12]) {
                let name =
                    format!("{curve} abandoned and concurrent sessions, {shape} on 2^{log_size}");
                self.add(name, log_size, !resident, move |it| many_sessions::<C>(it, make));
            }
        }
        for log_size in self.by_effort(&[4], &[12]) {
            let name = format!("{curve} shrinking memory budgets on 2^{log_size}");
            self.add(name, log_size, true, budgets::<C>);
        }
    }
}

/// A graph with an input of `len` scalars, and no MSM yet.
fn with_input<G: Group>(len: usize) -> (Trial<G::ScalarField>, Slice) {
    let mut trial = Trial::new(G::ID.curve());
    let input = trial.graph.input(len, Form::Standard);
    (trial, input)
}

/// One MSM of `known`, run on each of `inputs`.
async fn one_sum<G: Group>(
    case: &Case<'_>,
    known: &Known<G>,
    inputs: &[Vec<G::ScalarField>],
) -> Verdict {
    let (mut trial, input) = with_input::<G>(known.points.len());
    let table = trial.table(known, 0);
    trial.graph.msm("all points", [(input, table)]);
    trial.run(case.device, case.resident, inputs).await
}

async fn lengths<G: Group>(mut case: Case<'_>) -> Verdict {
    let (mut trial, input) = with_input::<G>(9);
    trial.graph.msm::<G>("no pairs", []);
    for (name, length) in [("0 points", 0), ("1 point", 1), ("2 points", 2), ("9 points", 9)] {
        let table = trial.table(&Known::<G>::random(&mut case.random, length), 0);
        trial.graph.msm(name, [(input.skip(9 - length), table)]);
    }
    let inputs = [case.random.dense(9), vec![-G::ScalarField::ONE; 9]];
    trial.run(case.device, case.resident, &inputs).await?;
    let nothing = Known::<G>::random(&mut case.random, 0);
    one_sum(&case, &nothing, &[Vec::new()]).await
}

async fn edges<G: Group>(mut case: Case<'_>) -> Verdict {
    let scalars = edge_scalars(case.size);
    let known = Known::<G>::random(&mut case.random, scalars.len());
    one_sum(&case, &known, &[scalars]).await
}

async fn collisions<G: Group>(mut case: Case<'_>) -> Verdict {
    let (size, random) = (case.size, &mut case.random);
    let few = Known::<G>::random(random, 3);
    let (mut trial, input) = with_input::<G>(size);
    for (name, known) in [
        ("equal points", few.pick(size, |_| (0, 1))),
        ("opposite points", few.pick(size - 1, |index| (0, [1, -1][index % 2]))),
        ("infinite points", few.pick(size, |_| (0, 0))),
        ("all three kinds", few.pick(size, |_| (random.below(3), random.below(3) as i8 - 1))),
    ] {
        let table = trial.table(&known, 0);
        trial.graph.msm(name, [(input.part(0..known.points.len()), table)]);
    }
    let inputs = [vec![random.scalar(); size], vec![G::ScalarField::ONE; size], random.mixed(size)];
    trial.run(case.device, case.resident, &inputs).await
}

async fn several_pairs<G: Group>(mut case: Case<'_>) -> Verdict {
    let (size, random) = (case.size, &mut case.random);
    let (mut trial, input) = with_input::<G>(size + 5);
    let [long, empty, short] = [(size, 1), (0, 1), (size / 3, 7)]
        .map(|(count, offset)| trial.table(&Known::<G>::sparse(random, count), offset));
    let [front, middle] = [0, size / 2].map(|start| input.skip(start).part(0..size / 3));
    let pairs = [(input.skip(5), long), (input.part(1..1), empty), (middle, short), (front, short)];
    trial.graph.msm("four pairs", pairs);
    trial.graph.msm("one pair twice", [pairs[2], pairs[2]]);
    trial.graph.msm("the start of a table", [(middle, long)]);
    trial.run(case.device, case.resident, &[random.mixed(size + 5)]).await
}

async fn distributions<G: Group>(mut case: Case<'_>) -> Verdict {
    let (size, random) = (case.size, &mut case.random);
    let known = Known::<G>::random(random, size);
    let mut inputs = vec![random.dense(size), random.mixed(size), random.bits(size)];
    let constants = [random.scalar(), G::ScalarField::ZERO, -G::ScalarField::ONE];
    inputs.extend(constants.map(|scalar| vec![scalar; size]));
    one_sum(&case, &known, &inputs).await
}

/// Bytes that are no points may give any sum, but must leave the device working.
async fn damaged<G: Group>(mut case: Case<'_>) -> Verdict {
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
    let (graph, _) = Graph::of_msm::<G>(bytes.into());
    let options = LoadOptions { resident: case.resident, memory: None };
    let outcome = async {
        let program = case.device.load(graph, &options)?;
        program.start(&[&pack_all(&input)]).await?.output(0).await
    }
    .await;
    match outcome {
        Ok(_) | Err(DeviceError::OffCurve) => one_sum(&case, &known, &[input]).await,
        Err(error) => Err(error.into()),
    }
}

async fn generator_multiples<G: Group>(mut case: Case<'_>) -> Verdict {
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
        case.device.generator_multiples(G::ID, &scalars[..count], products).await?;
        for (index, (found, expected)) in
            products.chunks(size).zip(expected.chunks(size)).enumerate()
        {
            same_point(found, expected, || format!("product {index} of {count}"))?;
        }
    }
    Ok(())
}

async fn whole<C: Curve>(mut case: Case<'_>, make: Maker<C>) -> Verdict {
    let trial = make(&mut case.random, case.size as u32);
    let inputs = [case.random.dense(trial.input_len()), case.random.bits(trial.input_len())];
    trial.run(case.device, case.resident, &inputs).await
}

async fn constant_work<C: Curve>(mut case: Case<'_>, make: Maker<C>) -> Verdict {
    let trial = make(&mut case.random, case.size as u32);
    let inputs = [case.random.mixed(trial.input_len()), vec![C::Fr::ZERO; trial.input_len()]];
    trial.run(&ConstantWork(case.device), case.resident, &inputs).await
}

async fn many_sessions<C: Curve>(mut case: Case<'_>, make: Maker<C>) -> Verdict {
    let trial = make(&mut case.random, case.size as u32);
    let (random, len) = (&mut case.random, trial.input_len());
    let expected =
        [random.dense(len), random.bits(len), random.mixed(len)].map(|it| trial.expect(&it));
    let options = LoadOptions { resident: case.resident, memory: None };
    let program = &*case.device.load(trial.graph, &options)?;

    expected[0].abandon(program).await?;
    expected[1].compare(program, Pace::Timed).await?;
    expected[2].compare_in_place(program).await?;
    compare_concurrently(&expected, program).await
}

/// The first budget is ample. A smaller one may be refused, but never exceeded.
async fn budgets<C: Curve>(mut case: Case<'_>) -> Verdict {
    const AMPLE: u64 = 256 << 20;
    let mut budget = AMPLE;
    for _ in 0..4 {
        let trial = one_round::<C>(&mut case.random, case.size as u32);
        let expected = trial.expect(&case.random.mixed(trial.input_len()));
        let options = LoadOptions { resident: true, memory: Some(budget) };
        let program = match case.device.load(trial.graph, &options) {
            Err(DeviceError::OutOfMemory(_)) if budget < AMPLE => break,
            loaded => loaded?,
        };
        let held = program.device_bytes();
        expected.compare(&*program, Pace::InTurn).await?;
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
