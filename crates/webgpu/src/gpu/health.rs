//! What the driver has reported. WebGPU's calls return no errors: they arrive here, later.

use std::sync::{Arc, OnceLock};

use snarkjet_device::{DeviceError, Result};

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

    fn loss(&self) -> Option<DeviceError> {
        self.lost.get().cloned().map(DeviceError::Lost)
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
