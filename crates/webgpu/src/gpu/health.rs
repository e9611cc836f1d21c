//! What the driver has reported. WebGPU's calls return no errors: they arrive here, later.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use snarkjet_device::{DeviceError, Result};

use super::WebGpu;

/// The first failure of a device, after which nothing from it is trusted.
#[derive(Default)]
pub(super) struct Health {
    lost: OnceLock<String>,
    failure: OnceLock<DeviceError>,
}

impl Health {
    /// Takes over `device`'s errors, at which wgpu would panic.
    pub(super) fn watch(device: &wgpu::Device) -> Arc<Self> {
        let health = Arc::<Self>::default();
        let (on_error, on_loss) = (Arc::clone(&health), Arc::clone(&health));
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.fail(describe(&error));
        }));
        device.set_device_lost_callback(move |reason, message| {
            let was_destroyed = reason == wgpu::DeviceLostReason::Destroyed;
            on_loss
                .lost
                .get_or_init(|| if was_destroyed { "it was closed".into() } else { message });
        });
        health
    }

    /// Notes `error`, and returns the likeliest cause: a loss, or else the first failure.
    pub(super) fn fail(&self, error: DeviceError) -> DeviceError {
        let first = self.failure.get_or_init(|| error);
        self.loss().unwrap_or_else(|| first.clone())
    }

    pub(super) fn check(&self) -> Result<()> {
        self.loss().or_else(|| self.failure.get().cloned()).map_or(Ok(()), Err)
    }

    pub(super) fn loss(&self) -> Option<DeviceError> {
        self.lost.get().cloned().map(DeviceError::Lost)
    }
}

impl WebGpu {
    /// Gives up on the device for `cause`, and returns the error to report.
    pub(crate) fn fault(&self, cause: impl Display) -> DeviceError {
        // A loss is announced only to those who ask.
        #[cfg(not(target_family = "wasm"))]
        if let Err(loss) = self.wait_briefly() {
            return loss;
        }
        self.0.health.fail(DeviceError::Fault(cause.to_string()))
    }

    /// Runs the callbacks of finished work. This goes beneath wgpu, whose own wait panics at a loss.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn wait_briefly(&self) -> Result<()> {
        use wgpu::wgc::device::WaitIdleError;

        // The wait is for all submissions, and the one that is wanted may be an early one.
        let timeout = Some(std::time::Duration::from_micros(200));
        let device = self.0.device.as_core().expect("a native device is wgpu's own");
        match device.poll(wgpu::wgt::PollType::Wait { submission_index: None, timeout }) {
            Ok(_) | Err(WaitIdleError::Timeout) => self.0.health.check(),
            Err(why) => Err(self.0.health.fail(DeviceError::Lost(why.to_string()))),
        }
    }
}

pub(super) fn describe(error: &wgpu::Error) -> DeviceError {
    match error {
        wgpu::Error::OutOfMemory { .. } => {
            DeviceError::OutOfMemory("the driver refused an allocation".to_owned())
        }
        _ => DeviceError::Fault(error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
    }
}
