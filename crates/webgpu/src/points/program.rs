//! A plan on the device, and its runs.
//!
//! A device has one queue, which works in order. So a run submits everything at once, its wipe
//! included, and all runs share one workspace.

use std::sync::Mutex;
use std::time::Duration;

use snarkjet_device::points::{LoadOptions, Plan, Program, Run, Source, Stage};
use snarkjet_device::{Pending, Result, lock};
use snarkjet_layout::{PackedScalar, as_bytes};
use zeroize::Zeroizing;

use super::budget;
use super::msm::Msm;
use super::shape::Scratch;
use super::steps::Steps;
use super::workbench::precomputing_shaders;
use crate::WebGpu;
use crate::gpu::{Buffer, Pages, Readback, Recorder, Timestamps};

pub(super) struct Loaded {
    gpu: WebGpu,
    steps: Steps,
    sums: Vec<Msm>,
    workspace: Mutex<Workspace>,
    device_bytes: u64,
}

/// Between runs it is all zeros.
struct Workspace {
    input: Pages,
    vectors: Vec<Pages>,
    scratch: Scratch<Buffer>,
}

impl Loaded {
    pub(super) fn new(gpu: &WebGpu, plan: Plan, options: &LoadOptions) -> Result<Self> {
        let mut shaders = Vec::from_iter(plan.sums.iter().flat_map(|sum| Msm::shaders(sum.group)));
        shaders.extend(Steps::shaders(plan.curve).into_iter().filter(|_| !plan.steps.is_empty()));

        let steps = Steps::load(gpu, plan.curve, plan.log_domain, plan.steps)?;
        let input_bytes = plan.input_len * size_of::<PackedScalar>();
        let vector_bytes = Buffer::size_for(steps.vector_bytes()) as u64;
        let spent = steps.device_bytes() + input_bytes as u64 + plan.vectors as u64 * vector_bytes;
        let fitted = budget::fit(gpu, &plan.sums, options, spent)?;
        let device_bytes = spent + budget::bytes(&fitted);

        let shapes = || fitted.iter().map(|(shape, _)| shape);
        shaders.extend(shapes().flat_map(precomputing_shaders));
        gpu.compile(&shaders)?;
        let workspace = Workspace {
            input: gpu.pages(input_bytes)?,
            vectors: (0..plan.vectors)
                .map(|_| gpu.pages(steps.vector_bytes()))
                .collect::<Result<_>>()?,
            scratch: Scratch::for_all(shapes(), |bytes| gpu.buffer(bytes))?,
        };
        let sums = (plan.sums.iter().zip(fitted))
            .map(|(sum, (shape, batches))| Msm::load(gpu, sum.name, shape, batches))
            .collect::<Result<_>>()?;
        Ok(Self { gpu: gpu.clone(), steps, sums, workspace: Mutex::new(workspace), device_bytes })
    }

    fn record(
        &self,
        recorder: &mut Recorder,
        Workspace { input, vectors, scratch }: &Workspace,
        scalars: &[PackedScalar],
    ) -> Result<Vec<Readback>> {
        recorder.write_pages(input, as_bytes(scalars))?;
        let source = |source| match source {
            Source::Input => input,
            Source::Vector(index) => &vectors[index],
        };
        let mut steps_are_due = true;
        let sum = |msm: &Msm| {
            if msm.needs_steps() && std::mem::take(&mut steps_are_due) {
                self.steps.run(recorder, input, vectors)?;
            }
            msm.run(recorder, scratch, source)
        };
        self.sums.iter().map(sum).collect()
    }
}

impl Workspace {
    fn wipe(&self, recorder: &mut Recorder) -> Result<()> {
        self.vectors.iter().chain([&self.input]).for_each(|pages| recorder.wipe(pages));
        self.scratch.all().into_iter().for_each(|buffer| recorder.clear(buffer, buffer.size()));
        recorder.submit()
    }
}

impl Program for Loaded {
    fn start<'a>(&'a self, input: &'a [PackedScalar], timed: bool) -> Result<Box<dyn Run + 'a>> {
        let workspace = lock(&self.workspace);
        let mut recorder = Recorder::new(&self.gpu);
        if timed {
            recorder.start_timing();
        }
        let recorded = (self.record(&mut recorder, &workspace, input))
            .and_then(|partial_sums| Ok((partial_sums, recorder.stop_timing()?)));
        if recorded.is_err() {
            // The driver may refuse what was recorded, and the wipe with it.
            recorder = Recorder::new(&self.gpu);
        }
        let wiped = workspace.wipe(&mut recorder);
        let (partial_sums, timestamps) = recorded?;
        wiped?;
        let untimed =
            || Stage { name: "the adapter has no clock".to_owned(), time: Duration::ZERO };
        let stages = Vec::from_iter((timed && !self.gpu.has_clock()).then(untimed));
        Ok(Box::new(Running { sums: &self.sums, partial_sums, timestamps, stages }))
    }

    fn device_bytes(&self) -> u64 {
        self.device_bytes
    }
}

struct Running<'a> {
    sums: &'a [Msm],
    partial_sums: Vec<Readback>,
    timestamps: Option<Timestamps>,
    stages: Vec<Stage>,
}

impl Run for Running<'_> {
    fn packed_sum(&mut self, index: usize) -> Pending<'_, Vec<u8>> {
        Box::pin(async move {
            let shape = &self.sums[index].shape;
            let mut partial_sums = Zeroizing::new(vec![0; shape.partial_sum_bytes()]);
            self.partial_sums[index].copy_to(&mut partial_sums).await?;
            if let Some(timestamps) = self.timestamps.take_if(|_| index + 1 == self.sums.len()) {
                self.stages = Stage::totals(timestamps.times().await?);
            }
            shape.windows.total(shape.group, &partial_sums)
        })
    }

    fn stages(&mut self) -> Result<Vec<Stage>> {
        Ok(self.stages.clone())
    }
}
