//! Results on their way to the host, with the proof that all work before them was done.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use snarkjet_device::{Result, lock};

use super::WebGpu;

#[derive(Default)]
struct Mapping {
    outcome: Option<std::result::Result<(), wgpu::BufferAsyncError>>,
    waker: Option<Waker>,
}

/// Bytes from the device, followed by its tally of finished submissions.
pub(crate) struct Readback {
    gpu: WebGpu,
    landing: wgpu::Buffer,
    submissions: u32,
    mapping: Arc<Mutex<Mapping>>,
}

impl Readback {
    pub(super) fn start(gpu: &WebGpu, landing: wgpu::Buffer, submissions: u32) -> Self {
        let mapping = Arc::<Mutex<Mapping>>::default();
        let shared = Arc::clone(&mapping);
        landing.map_async(wgpu::MapMode::Read, .., move |outcome| {
            let mut mapping = lock(&shared);
            mapping.outcome = Some(outcome);
            mapping.waker.take().into_iter().for_each(Waker::wake);
        });
        Self { gpu: gpu.clone(), landing, submissions, mapping }
    }

    /// Waits for the bytes, of which there are as many as `out` holds.
    pub(crate) async fn copy_to(&self, out: &mut [u8]) -> Result<()> {
        let gpu = &self.gpu;
        #[cfg(not(target_family = "wasm"))]
        while lock(&self.mapping).outcome.is_none() {
            gpu.wait_briefly()?;
        }
        let mapped = poll_fn(|context| {
            let mut mapping = lock(&self.mapping);
            mapping.waker = Some(context.waker().clone());
            mapping.outcome.clone().map_or(Poll::Pending, Poll::Ready)
        });
        mapped.await.map_err(|why| gpu.fault(why))?;

        let view = self.landing.get_mapped_range(..).map_err(|why| gpu.fault(why))?;
        let (bytes, tally) = view.split_last_chunk().expect("the tally follows the bytes");
        let (finished, submissions) = (u32::from_le_bytes(*tally), self.submissions);
        if finished != submissions {
            return Err(gpu.fault(format!("it finished {finished} of {submissions} submissions")));
        }
        out.copy_from_slice(bytes);
        gpu.0.health.check()
    }
}

impl Drop for Readback {
    fn drop(&mut self) {
        // The host cannot write this memory, so the device wipes it. No result depends on that.
        let shared = &self.gpu.0;
        if shared.health.loss().is_none() && self.landing.size() > 4 {
            self.landing.unmap();
            let mut encoder = shared.device.create_command_encoder(&Default::default());
            encoder.clear_buffer(&self.landing, 0, None);
            shared.queue.submit([encoder.finish()]);
        }
        self.landing.destroy();
    }
}

#[cfg(test)]
mod tests {
    use pollster::block_on;
    use snarkjet_device::DeviceError;
    use snarkjet_device::vectors::Vectors;

    use super::*;
    use crate::{Adapter, Options};

    #[test]
    fn nothing_is_read_after_a_submission_that_did_not_run() {
        let adapter = block_on(Adapter::at(None, 0)).unwrap();
        let gpu = block_on(WebGpu::open(&adapter, &Options::default())).unwrap();
        let rows = gpu.upload(&[7; 64]).unwrap();
        // The host counts one that the device never saw, as if the driver had dropped it.
        *lock(&gpu.0.submitted) += 1;
        block_on(gpu.upload(&[8; 64]).unwrap().download(&mut [0; 64])).unwrap_err();

        let mut out = [0; 64];
        let Err(DeviceError::Fault(text)) = block_on(rows.download(&mut out)) else { panic!() };
        assert!(text.starts_with("it finished") && out == [0; 64], "{text}");
    }
}
