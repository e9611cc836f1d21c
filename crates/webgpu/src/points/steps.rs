//! A plan's steps on vectors.

use snarkjet_algebra::CurveId;
use snarkjet_device::Result;
use snarkjet_device::points::Step;
use snarkjet_device::vectors::{Coset, Direction, Operation, Order, Transform};

use super::matrix::Matrix;
use crate::WebGpu;
use crate::gpu::{Buffer, Pages, Recorder};
use crate::shaders::{Kernel, Over, Shader};
use crate::vectors::{Factors, Launcher};

enum Loaded {
    Product { out: usize, matrix: Matrix },
    Add { left: usize, right: usize },
    Multiply { out: usize, left: usize, right: usize },
    Extend { vectors: Vec<usize>, inverse: Buffer, factors: Factors, forward: Buffer },
    MultiplySubtract { left: usize, right: usize, minus: usize, to_standard: Factors },
}

/// The steps, with their matrices and tables on the device.
pub(super) struct Steps {
    /// On rows of the domain's length, or of 2 if that is 1.
    launcher: Launcher,
    steps: Vec<Loaded>,
}

impl Steps {
    pub(super) fn shaders(curve: CurveId) -> [Shader; 5] {
        [Kernel::Layers, Kernel::Scale, Kernel::Pointwise, Kernel::ShortRows, Kernel::LongRows]
            .map(|kernel| kernel.over(Over::scalars(curve)))
    }

    pub(super) fn load(
        gpu: &WebGpu,
        curve: CurveId,
        log_domain: u32,
        steps: Vec<Step>,
    ) -> Result<Self> {
        let on = |coset| Launcher::new(gpu, Transform::new(vec![coset]));
        let domain = Coset::cyclic(curve.scalar_field(), 1 << log_domain.max(1), None);
        let launcher = on(domain.expect("the field has a plan's domain"))?;
        let recorder = &mut Recorder::new(gpu);
        let load = |step| {
            Ok(match step {
                Step::Product { out, matrix } => {
                    Loaded::Product { out, matrix: Matrix::upload(gpu, &matrix)? }
                }
                Step::Add { left, right } => Loaded::Add { left, right },
                Step::Multiply { out, left, right } => Loaded::Multiply { out, left, right },
                Step::Extend { vectors, root, shift } => {
                    let shifted = on(Step::coset(curve, log_domain, root, shift))?;
                    let series = |coset: &Coset| [coset.size_inverse(), coset.shift().clone()];
                    Loaded::Extend {
                        vectors,
                        inverse: shifted.twiddles(recorder, Direction::Inverse)?,
                        factors: shifted.factors(recorder, Order::BitReversed, series)?,
                        forward: shifted.twiddles(recorder, Direction::Forward)?,
                    }
                }
                Step::MultiplySubtract { left, right, minus } => {
                    let over_r = |coset: &Coset| {
                        let r = coset.field().to_montgomery(&1u8.into());
                        [coset.field().inverse(&r), 1u8.into()]
                    };
                    let to_standard = launcher.factors(recorder, Order::Natural, over_r)?;
                    Loaded::MultiplySubtract { left, right, minus, to_standard }
                }
            })
        };
        let steps = steps.into_iter().map(load).collect::<Result<_>>()?;
        Ok(Self { launcher, steps })
    }

    /// The size of one vector, which fits one page.
    pub(super) fn vector_bytes(&self) -> usize {
        self.launcher.transform.row_bytes()
    }

    pub(super) fn device_bytes(&self) -> u64 {
        let buffers = self.steps.iter().flat_map(|step| match step {
            Loaded::Product { matrix, .. } => matrix.buffers().collect(),
            Loaded::Add { .. } | Loaded::Multiply { .. } => Vec::new(),
            Loaded::Extend { inverse, factors, forward, .. } => {
                vec![inverse, &factors.table, forward]
            }
            Loaded::MultiplySubtract { to_standard, .. } => vec![&to_standard.table],
        });
        buffers.map(|buffer| buffer.size() as u64).sum()
    }

    /// The `vectors` start as zeros.
    pub(super) fn run(
        &self,
        recorder: &mut Recorder,
        input: &Pages,
        vectors: &[Pages],
    ) -> Result<()> {
        let (launcher, whole) = (&self.launcher, |index: usize| vectors[index].holding(0).buffer);
        let pointwise = |recorder: &mut Recorder, operation, left: usize, right: usize| {
            launcher.pointwise(recorder, operation, &vectors[left], &vectors[right])
        };
        self.steps.iter().try_for_each(|step| match *step {
            Loaded::Product { out, ref matrix } => {
                recorder.stage("sparse products");
                matrix.add_product(recorder, launcher.over, whole(out), input)
            }
            Loaded::Add { left, right } => {
                recorder.stage("pointwise");
                pointwise(recorder, Operation::Add, left, right)
            }
            Loaded::Multiply { out, left, right } => {
                recorder.stage("pointwise");
                recorder.copy(whole(out), whole(left));
                pointwise(recorder, Operation::MultiplyMontgomery, out, right)
            }
            Loaded::Extend { vectors: ref extended, ref inverse, ref factors, ref forward } => {
                recorder.stage("transforms");
                extended.iter().map(|index| &vectors[*index]).try_for_each(|vector| {
                    launcher.layers(recorder, vector, Order::Natural, inverse)?;
                    launcher.scale(recorder, vector, factors)?;
                    launcher.layers(recorder, vector, Order::BitReversed, forward)
                })
            }
            Loaded::MultiplySubtract { left, right, minus, ref to_standard } => {
                recorder.stage("pointwise");
                pointwise(recorder, Operation::MultiplyMontgomery, left, right)?;
                pointwise(recorder, Operation::Subtract, left, minus)?;
                launcher.scale(recorder, &vectors[left], to_standard)
            }
        })
    }
}
