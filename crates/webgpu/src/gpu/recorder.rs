//! Records commands, and submits them in portions that a desktop's watchdog will not notice.

use snarkjet_device::{Result, lock};
use snarkjet_layout::as_bytes;
use wgpu::BufferUsages;

use super::memory::create;
use super::readback::Readback;
use super::timeline::Timeline;
use super::{Buffer, Pages, WebGpu};
use crate::shaders::{Kernel, Over, Shader};

/// WebGPU's default limits on a dispatch, and on the alignment of a uniform binding.
const MOST_GROUPS: usize = 65_535;
const JOB_BYTES: usize = 256;
/// The most dispatches in one submission, its tally included.
const MOST_DISPATCHES: usize = 64;
const TALLY: Shader = Shader { kernel: Kernel::Tally, over: Over::Integers };

/// The size of a launch.
#[derive(Clone, Copy)]
pub(crate) struct Work {
    /// How many threads there are at least. They come in whole workgroups.
    pub threads: usize,
    /// About how many products of the shader's field each one makes, or the like in other work.
    pub products: usize,
}

/// Commands run in the order of the calls. Those since the last submission are lost if it is dropped.
pub(crate) struct Recorder<'a> {
    gpu: &'a WebGpu,
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    jobs: Vec<u8>,
    job_buffer: Buffer,
    cost: f32,
    /// Host memory with secrets that the commands copy from.
    staged: Vec<wgpu::Buffer>,
    pub(super) timeline: Option<Timeline>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(gpu: &'a WebGpu) -> Self {
        let (device, usage) = (&gpu.0.device, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        Self {
            gpu,
            pass: None,
            encoder: device.create_command_encoder(&Default::default()),
            jobs: Vec::new(),
            job_buffer: Buffer(create(device, MOST_DISPATCHES * JOB_BYTES, usage, false)),
            cost: 0.0,
            staged: Vec::new(),
            timeline: None,
        }
    }

    pub(crate) fn gpu(&self) -> &'a WebGpu {
        self.gpu
    }

    /// Runs `shader` on `buffers`, with the members of its `Job` that follow `first_group`.
    pub(crate) fn launch(
        &mut self,
        shader: Shader,
        buffers: &[&Buffer],
        job: &[usize],
        work: Work,
    ) -> Result<()> {
        let (threads, longest) = (shader.kernel.threads(), self.gpu.0.longest_submission);
        let groups = work.threads.div_ceil(threads);
        let group_cost = (threads * work.products) as f32 * shader.over.product_cost();
        let most = ((longest / group_cost) as usize).clamp(1, MOST_GROUPS);
        let portion = groups.div_ceil(groups.div_ceil(most).max(1)).max(1);
        for first in (0..groups).step_by(portion) {
            let count = portion.min(groups - first);
            let cost = count as f32 * group_cost;
            let is_full = self.jobs.len() / JOB_BYTES + 1 == MOST_DISPATCHES;
            if is_full || (self.cost > 0.0 && self.cost + cost > longest) {
                self.submit()?;
            }
            self.cost += cost;
            let buffers = buffers.iter().map(|buffer| &buffer.0);
            self.dispatch(shader, buffers, &[&[first], job].concat(), count)?;
        }
        Ok(())
    }

    pub(crate) fn clear(&mut self, buffer: &Buffer, bytes: usize) {
        self.clear_at(buffer, 0, bytes);
    }

    pub(crate) fn clear_at(&mut self, buffer: &Buffer, start: usize, bytes: usize) {
        self.encoder().clear_buffer(&buffer.0, start as u64, Some(bytes as u64));
    }

    pub(crate) fn wipe(&mut self, pages: &Pages) {
        pages.iter().for_each(|page| self.clear(page.buffer, page.buffer.size()));
    }

    /// Writes the start of `buffer` with whole words that may be secret.
    pub(crate) fn write(&mut self, buffer: &Buffer, contents: &[u8]) -> Result<()> {
        if cfg!(target_family = "wasm") || contents.is_empty() {
            // A browser makes copies that we cannot reach, and would make one more for a mapping.
            self.submit()?;
            return self.gpu.fill(buffer, contents);
        }
        let (gpu, usage) = (self.gpu, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC);
        let staging = gpu.allocating(|| create(&gpu.0.device, contents.len(), usage, true))?;
        let mapped = staging.get_mapped_range_mut(..).map_err(|why| gpu.fault(why));
        mapped?.copy_from_slice(contents);
        staging.unmap();
        self.encoder().copy_buffer_to_buffer(&staging, 0, &buffer.0, 0, None);
        self.staged.push(staging);
        Ok(())
    }

    pub(crate) fn write_pages(&mut self, pages: &Pages, contents: &[u8]) -> Result<()> {
        assert_eq!(pages.bytes(), contents.len());
        pages
            .iter()
            .try_for_each(|page| self.write(page.buffer, &contents[page.start..][..page.bytes]))
    }

    /// Submits what has been recorded.
    pub(crate) fn submit(&mut self) -> Result<()> {
        self.submit_then(|_| ()).map(drop)
    }

    /// Submits what has been recorded, and a copy of the start of `buffer` to the host.
    pub(crate) fn read(&mut self, buffer: &Buffer, bytes: usize) -> Result<Readback> {
        let gpu = self.gpu;
        let (size, usage) = (bytes as u64, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        // It is new, and so all zeros: nothing stale can pass for a result.
        let landing = gpu.allocating(|| create(&gpu.0.device, bytes + 4, usage, false))?;
        let submissions = self.submit_then(|encoder| {
            encoder.copy_buffer_to_buffer(&buffer.0, 0, &landing, 0, size);
            encoder.copy_buffer_to_buffer(&gpu.0.tally, 0, &landing, size, None);
        })?;
        Ok(Readback::start(gpu, landing, submissions))
    }

    /// Submits, and waits until all that was ever submitted has provably finished.
    pub(crate) async fn finish(&mut self) -> Result<()> {
        let nothing = self.gpu.buffer(0)?;
        self.read(&nothing, 0)?.copy_to(&mut []).await
    }

    /// The encoder, between compute passes.
    pub(super) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        &mut self.encoder
    }

    /// Adds the tally and `last` to the commands, submits them, and returns their number.
    fn submit_then(&mut self, last: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<u32> {
        let shared = &self.gpu.0;
        let mut submitted = lock(&shared.submitted);
        let tallied =
            self.dispatch(TALLY, [&shared.tally].into_iter(), &[0, *submitted as usize], 1);
        // After any other fault the commands still go out, since they may be wipes.
        if shared.health.loss().is_some() {
            tallied?;
        }
        last(self.encoder());
        let fresh = shared.device.create_command_encoder(&Default::default());
        let commands = std::mem::replace(&mut self.encoder, fresh).finish();
        shared.queue.write_buffer(&self.job_buffer.0, 0, &self.jobs);
        shared.queue.submit([commands]);
        *submitted = submitted.wrapping_add(1);

        self.jobs.clear();
        self.cost = 0.0;
        self.staged.drain(..).for_each(wipe_once_copied);
        shared.health.check().map(|()| *submitted)
    }

    fn dispatch<'b>(
        &mut self,
        shader: Shader,
        buffers: impl Iterator<Item = &'b wgpu::Buffer>,
        job: &[usize],
        groups: usize,
    ) -> Result<()> {
        let (pipeline, offset) = (self.gpu.pipeline(shader)?, self.jobs.len());
        self.jobs.extend(as_bytes(&job.iter().map(|word| *word as u32).collect::<Vec<_>>()));
        self.jobs.resize(offset + JOB_BYTES, 0);

        let job = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.job_buffer.0,
            offset: offset as u64,
            size: wgpu::BufferSize::new(JOB_BYTES as u64),
        });
        let resources = [job].into_iter().chain(buffers.map(|buffer| buffer.as_entire_binding()));
        let entries = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let bindings = self.gpu.0.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.layout,
            entries: &entries.collect::<Vec<_>>(),
        });
        let pass = self.pass.get_or_insert_with(|| {
            let timestamp_writes = self.timeline.as_mut().and_then(Timeline::next_pass);
            let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
            self.encoder.begin_compute_pass(&descriptor).forget_lifetime()
        });
        pass.set_pipeline(&pipeline.inner);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(groups as u32, 1, 1);
        Ok(())
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        self.staged.drain(..).for_each(wipe_once_copied);
    }
}

/// The mapping is granted, and the wipe done, by whichever wait first finds the copy finished.
fn wipe_once_copied(staging: wgpu::Buffer) {
    staging.clone().map_async(wgpu::MapMode::Write, .., move |_| {
        if let Ok(mut mapped) = staging.get_mapped_range_mut(..) {
            mapped.slice(..).fill(0);
        }
    });
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;
    use crate::{Adapter, Options};

    #[test]
    fn a_device_that_has_faulted_still_wipes() {
        let adapter = block_on(Adapter::at(None, 0)).unwrap();
        let gpu = block_on(WebGpu::open(&adapter, &Options::default())).unwrap();
        let (secret, usage) =
            (gpu.buffer_of(&[7; 64]).unwrap(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let landing = create(&gpu.0.device, 64, usage, false);
        let mut recorder = Recorder::new(&gpu);
        gpu.fault("a test says so");
        recorder.clear(&secret, 32);
        recorder.encoder().copy_buffer_to_buffer(&secret.0, 0, &landing, 0, 64);
        recorder.submit().unwrap_err();

        landing.map_async(wgpu::MapMode::Read, .., |outcome| outcome.unwrap());
        gpu.0.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        assert_eq!(landing.get_mapped_range(..).unwrap()[..], [[0; 32], [7; 32]].concat());
    }
}
