//! Any backend, made to do the same work for every input.
//!
//! An MSM is fast where scalars are 0, 1 or short, so its time tells how many are. Here each scalar
//! is offset by a mask `t * ratio^i` before the backend sees it, with a secret ratio for each plan
//! and a fresh t for each run. Every scalar is then uniform, whatever the input. A sum is linear in
//! its scalars, so the masks' share is t times what one run on the masks alone has given.
//!
//! The backend gets a longer input: the caller's, which only the matrices read, and then a masked
//! copy. From the difference of the two it works out the masks for the steps' results.

use std::convert::Infallible;
use std::hint::select_unpredictable;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};

use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{Field, PrimeField};
use rayon::prelude::*;
use snarkjet_algebra::{Curve, Group, GroupId, with_curve, with_group};
use snarkjet_layout::{Packed, PackedAffine, PackedFr, PackedScalar, as_bytes, view};
use zeroize::{Zeroize, Zeroizing};

use super::{
    HostScalars, LoadOptions, Plan, Points, Program, Run, Source, SparseMatrix, Stage, Step,
};
use crate::secret::{Secret, wipe_stack};
use crate::{DeviceError, Pending, Result, lock, random};

/// How many masks follow from one exponentiation.
const GRAIN: usize = 1 << 12;

/// A backend whose runs take no short cut that depends on their input. Each costs what one on
/// random scalars does, and a program's first costs twice that.
#[derive(Clone, Copy, Debug)]
pub struct ConstantWork<D>(pub D);

impl<D: Deref<Target: Points> + Send + Sync> Points for ConstantWork<D> {
    fn load(&self, plan: Plan, options: &LoadOptions) -> Result<Arc<dyn Program>> {
        with_curve!(plan.curve, C => Ok(Arc::new(Masked::<C>::load(&*self.0, plan, options)?)))
    }

    fn generator_multiples<'a>(
        &'a self,
        group: GroupId,
        scalars: &'a [PackedScalar],
        products: &'a mut [u8],
    ) -> Pending<'a, ()> {
        self.0.generator_multiples(group, scalars, products)
    }
}

/// Packed points, one for each sum of a plan.
type Sums = Vec<Zeroizing<Vec<u8>>>;

struct Masked<C: Curve> {
    program: Arc<dyn Program>,
    input_len: usize,
    /// How many masks there are: enough for the input and for a vector.
    masks: usize,
    groups: Vec<GroupId>,
    ratio: Secret<C::Fr>,
    /// The sums for an input of zeros and t = 1. A browser cannot wait for them while loading.
    of_masks: OnceLock<Sums>,
    /// Wiped inputs, kept because pinning new ones is slow.
    spare: Mutex<Vec<HostScalars>>,
}

impl<C: Curve> Masked<C> {
    fn load(
        device: &(impl Points + ?Sized),
        mut plan: Plan,
        options: &LoadOptions,
    ) -> Result<Self> {
        let (input_len, domain) = (plan.input_len, 1 << plan.log_domain);
        let masks = input_len.max(domain);
        if u32::try_from(input_len + masks).is_err() {
            return Err(DeviceError::OutOfMemory("constant work needs 2^32 scalars".to_owned()));
        }
        plan.input_len += masks;
        for pair in plan.sums.iter_mut().flat_map(|sum| &mut sum.pairs) {
            if pair.scalars.source == Source::Input {
                pair.scalars = pair.scalars.skip(input_len);
            }
        }
        for mut step in std::mem::take(&mut plan.steps) {
            // No other step yields scalars.
            if let Step::MultiplySubtract { minus, .. } = &mut step {
                let matrix = mask_matrix::<C>(input_len, masks, domain);
                let masked = plan.vectors;
                plan.vectors += 1;
                plan.steps.push(Step::Product { out: masked, matrix });
                plan.steps
                    .push(Step::Add { left: masked, right: std::mem::replace(minus, masked) });
            }
            plan.steps.push(step);
        }
        Ok(Self {
            groups: plan.sums.iter().map(|sum| sum.group).collect(),
            program: device.load(plan, options)?,
            input_len,
            masks,
            ratio: random::secret()?,
            of_masks: OnceLock::new(),
            spare: Mutex::default(),
        })
    }

    /// The caller's sums, and the backend's stages if `timed`.
    async fn run(&self, input: &[PackedScalar], timed: bool) -> Result<(Sums, Vec<Stage>)> {
        if self.of_masks.get().is_none() {
            let masks = self.mask(&[], &C::Fr::ONE)?;
            let sums = self.all_sums(&mut *self.program.start(masks.scalars(), false)?).await?;
            // A faulty sum that was kept would spoil every later run.
            for (&group, sum) in self.groups.iter().zip(&sums) {
                with_group!(group, G => unpack::<G>(sum).map(drop))?;
            }
            self.of_masks.get_or_init(|| sums);
        }
        let of_masks = self.of_masks.get().expect("they were just set");

        let t = random::secret::<C::Fr>()?;
        let masked = self.mask(input, &t)?;
        let mut run = self.program.start(masked.scalars(), timed)?;
        let cancelling = self.cancelling(of_masks, &t);
        wipe_stack();
        let cancelling = cancelling?;

        let mut sums = self.all_sums(&mut *run).await?;
        for ((&group, sum), other) in self.groups.iter().zip(&mut sums).zip(&cancelling) {
            *sum = with_group!(group, G => pack(unpack::<G>(sum)? + unpack::<G>(other)?));
        }
        Ok((sums, if timed { run.stages()? } else { Vec::new() }))
    }

    async fn all_sums(&self, run: &mut dyn Run) -> Result<Sums> {
        let mut sums = Vec::new();
        for index in 0..self.groups.len() {
            sums.push(Zeroizing::new(run.packed_sum(index).await?));
        }
        Ok(sums)
    }

    /// The backend's input for `input`, whose missing values count as 0.
    fn mask(&self, input: &[PackedScalar], t: &C::Fr) -> Result<LongInput<'_>> {
        let spare = lock(&self.spare).pop();
        let allocate = || self.program.allocate_input(self.input_len + self.masks);
        let mut words = spare.map_or_else(allocate, Ok)?;
        let (plain, masked) = words.split_at_mut(self.input_len);
        let copies = plain.par_iter_mut().zip(input).with_min_len(GRAIN);
        copies.for_each(|(copy, value)| *copy = value.words());
        masked.par_chunks_mut(GRAIN).enumerate().for_each(|(part, masked)| {
            self.mask_part(input, t, part * GRAIN, masked);
            wipe_stack();
        });
        Ok(LongInput { words: Some(words), home: &self.spare })
    }

    /// Fills `masked` from position `first` on. It leaves the ratio and t on the stack.
    #[inline(never)]
    fn mask_part(&self, input: &[PackedScalar], t: &C::Fr, first: usize, masked: &mut [[u64; 4]]) {
        let mut power = *t * self.ratio.pow([first as u64]);
        for (index, masked) in (first..).zip(masked) {
            // Taking the limbs as they are scales every mask by R, which does no harm.
            let mask = Packed::read(as_bytes(&[PackedFr::<C>::pack(&power)]));
            let value = input.get(index).map_or([0; 4], PackedScalar::words);
            *masked = subtract(value, mask, C::Fr::MODULUS.0);
            power *= *self.ratio;
        }
    }

    /// What cancels the masks in each sum. It leaves t on the stack.
    #[inline(never)]
    fn cancelling(&self, of_masks: &Sums, t: &C::Fr) -> Result<Sums> {
        let (minus_t, mut sums) = (PackedScalar::pack(&-*t).words(), Sums::new());
        for (&group, sum) in self.groups.iter().zip(of_masks) {
            sums.push(with_group!(group, G => pack(unpack::<G>(sum)?.mul_bigint(minus_t))));
        }
        Ok(sums)
    }
}

impl<C: Curve> Program for Masked<C> {
    fn start<'a>(&'a self, input: &'a [PackedScalar], timed: bool) -> Result<Box<dyn Run + 'a>> {
        assert_eq!(input.len(), self.input_len);
        Ok(Box::new(Deferred { work: Box::pin(self.run(input, timed)), outcome: None }))
    }

    fn device_bytes(&self) -> u64 {
        self.program.device_bytes()
    }
}

/// A run that computes all its sums when the first is awaited.
struct Deferred<'a> {
    work: Pending<'a, (Sums, Vec<Stage>)>,
    outcome: Option<Result<(Sums, Vec<Stage>)>>,
}

impl Run for Deferred<'_> {
    fn packed_sum(&mut self, index: usize) -> Pending<'_, Vec<u8>> {
        Box::pin(async move {
            let outcome = match &mut self.outcome {
                Some(outcome) => outcome,
                none => none.insert(self.work.as_mut().await),
            };
            outcome.as_ref().map(|(sums, _)| sums[index].to_vec()).map_err(Clone::clone)
        })
    }

    fn stages(&mut self) -> Result<Vec<Stage>> {
        Ok(self.outcome.iter().flatten().flat_map(|(_, stages)| stages.clone()).collect())
    }
}

/// The backend's input. Dropping it wipes it, and keeps its memory for another run.
struct LongInput<'a> {
    words: Option<HostScalars>,
    home: &'a Mutex<Vec<HostScalars>>,
}

impl LongInput<'_> {
    fn scalars(&self) -> &[PackedScalar] {
        let words = self.words.as_ref().expect("they go only when it is dropped");
        view(as_bytes(words)).expect("words are aligned for limbs")
    }
}

impl Drop for LongInput<'_> {
    fn drop(&mut self) {
        if let Some(mut words) = self.words.take() {
            words.par_chunks_mut(GRAIN).for_each(|part| part.as_flattened_mut().zeroize());
            lock(self.home).push(words);
        }
    }
}

/// Row `i` recovers mask `i` from the backend's input, and multiplies it by a constant, so that the
/// result can mask a second vector without repeating the first one's digits.
fn mask_matrix<C: Curve>(input_len: usize, masks: usize, rows: usize) -> SparseMatrix {
    // Any constant of full size serves.
    let factor = C::Fr::from(7u8).pow([100]);
    let entries_of = move |row: usize| {
        let plain = (row < input_len).then_some((row as u32, row as u32, 1));
        plain.into_iter().chain([(row as u32, (input_len + row) as u32, -1)])
    };
    let part = |first: usize| (first..rows.min(first + GRAIN)).flat_map(entries_of);
    let parts: Vec<_> = (0..rows).step_by(GRAIN).map(part).collect();
    let decode = |sign: i8| Ok::<_, Infallible>(factor * C::Fr::from(sign));
    let Ok(matrix) = SparseMatrix::from_parts::<C, _, _>(rows, input_len + masks, &parts, decode);
    matrix.expect("the entries are in range")
}

/// `a - b` modulo `r`, with no branch: one would be easier to predict where `a` is small.
fn subtract(mut a: [u64; 4], b: [u64; 4], r: [u64; 4]) -> [u64; 4] {
    let (mut borrow, mut carry) = (false, false);
    for i in 0..4 {
        (a[i], borrow) = a[i].borrowing_sub(b[i], borrow);
    }
    for i in 0..4 {
        (a[i], carry) = a[i].carrying_add(select_unpredictable(borrow, r[i], 0), carry);
    }
    a
}

fn unpack<G: Group>(point: &[u8]) -> Result<Affine<G>> {
    PackedAffine::<G>::read(point).unpack().filter(Affine::is_on_curve).ok_or(DeviceError::OffCurve)
}

fn pack<G: Group>(point: Projective<G>) -> Zeroizing<Vec<u8>> {
    Zeroizing::new(as_bytes(&[PackedAffine::pack(&point.into_affine())]).to_vec())
}

#[cfg(test)]
mod tests {
    use pollster::block_on;
    use snarkjet_algebra::Bn254;

    use super::*;
    use crate::conformance::Seeded;
    use crate::points::Reference;
    use crate::points::reference::run_steps;

    type Fr = <Bn254 as Curve>::Fr;

    /// Notes the scalars of every pair in every run.
    #[derive(Default)]
    struct Spy {
        plan: Option<Plan>,
        seen: Arc<Mutex<Vec<PackedScalar>>>,
    }

    impl Points for Spy {
        fn load(&self, plan: Plan, _: &LoadOptions) -> Result<Arc<dyn Program>> {
            Ok(Arc::new(Self { plan: Some(plan), seen: Arc::clone(&self.seen) }))
        }

        fn generator_multiples<'a>(
            &'a self,
            group: GroupId,
            scalars: &'a [PackedScalar],
            products: &'a mut [u8],
        ) -> Pending<'a, ()> {
            Reference.generator_multiples(group, scalars, products)
        }
    }

    impl Program for Spy {
        fn start<'a>(&'a self, input: &'a [PackedScalar], _: bool) -> Result<Box<dyn Run + 'a>> {
            let plan = self.plan.as_ref().unwrap();
            let vectors = run_steps(plan, input);
            for pair in &plan.sums[0].pairs {
                let source = match pair.scalars.source {
                    Source::Input => input,
                    Source::Vector(index) => &vectors[index],
                };
                lock(&self.seen).extend(&source[pair.scalars.start..][..pair.bases.len() / 64]);
            }
            let infinity = (vec![Zeroizing::new(vec![0; 64])], Vec::new());
            Ok(Box::new(Deferred { work: Box::pin(async { Ok(infinity) }), outcome: None }))
        }

        fn device_bytes(&self) -> u64 {
            0
        }
    }

    #[test]
    fn the_backend_sees_only_long_scalars_and_never_one_twice() {
        for wires in [5, 16, 40] {
            let mut random = Seeded::new("constant work");
            let mut plan = Plan::new(Bn254::ID, wires, 4);
            let [a, b] = [(); 2].map(|()| plan.product(random.matrix::<Bn254>(16, wires, 1)));
            let c = plan.multiply(&a, &b);
            let zeros = plan.multiply_subtract(a, &b, &c);
            let pairs = [(plan.input(), wires), (zeros, 16)];
            let pairs = pairs.map(|(scalars, count)| (scalars, vec![0; 64 * count].into()));
            plan.sum::<<Bn254 as Curve>::G1>("all", pairs);

            let spy = Spy::default();
            let program = ConstantWork(&spy).load(plan, &LoadOptions::default()).unwrap();
            for value in [0, 0, 1, -1] {
                let input = vec![PackedScalar::pack(&Fr::from(value)); wires];
                block_on(program.start(&input, false).unwrap().packed_sum(0)).unwrap();
            }
            let seen = lock(&spy.seen);
            let is_long = |value: Fr| PackedScalar::pack(&value).words()[3] != 0;
            let values: Vec<Fr> = seen.iter().map(|scalar| scalar.unpack().unwrap()).collect();
            assert!(values.iter().all(|&value| is_long(value) && is_long(-value)));
            let distinct: std::collections::HashSet<_> = seen.iter().collect();
            assert_eq!([seen.len(), distinct.len()], [5 * (wires + 16); 2]);
        }
    }
}
