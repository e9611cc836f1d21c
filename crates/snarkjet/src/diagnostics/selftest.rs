//! The conformance suite, on this machine's hardware.

use std::time::{Duration, Instant};

use snarkjet_cpu::{Cpu, Instructions};
use snarkjet_device::DeviceError;
use snarkjet_device::conformance::Effort;
use snarkjet_webgpu::shaders::Shader;

use crate::device::Hardware;
use crate::{Backend, Device, Result, ntt};

/// Compares each operation of a device with a naive reference.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SelfTest {
    device: Device,
    is_quick: bool,
    only: String,
}

/// What happens in a [`SelfTest`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The checks that follow are of the device with this description.
    Device(String),
    /// A backend that was not named is absent, for this reason.
    Absent(String),
    /// Every shader has been compiled.
    Compiled {
        /// How many there are.
        shaders: usize,
        /// How long that took.
        time: Duration,
    },
    /// A check has ended.
    Checked {
        /// What it compares.
        name: String,
        /// How long it took.
        time: Duration,
        /// Why it failed, if it did.
        failure: Option<String>,
    },
}

impl SelfTest {
    /// All checks of `device`. [`Backend::Auto`] stands for every backend that is present.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), ..Self::default() }
    }

    /// Whether to use small inputs only.
    pub fn quick(self, is_quick: bool) -> Self {
        Self { is_quick, ..self }
    }

    /// Runs only the checks whose name contains `text`.
    pub fn only(self, text: &str) -> Self {
        Self { only: text.to_owned(), ..self }
    }

    /// Runs the checks, and tells `report` of each. A check that fails is no error.
    pub fn run(&self, mut report: impl FnMut(Event)) -> Result<()> {
        snarkjet_device::threads::start_pool()?;
        let Device { backend, ordinal, .. } = self.device;
        let mut gpu = |opened, may_be_absent| match opened {
            Err(DeviceError::Unavailable(why)) if may_be_absent => {
                report(Event::Absent(why));
                Ok(())
            }
            gpu => self.test(gpu?, &mut report),
        };
        if matches!(backend, Backend::Auto | Backend::Cuda) {
            let may_be_absent = !self.device.insists();
            let card = Hardware::card(ordinal.unwrap_or(0)).and_then(|card| match may_be_absent {
                true => card.check_kernels().map(|()| card),
                false => Ok(card),
            });
            gpu(card, may_be_absent)?;
        }
        if matches!(backend, Backend::Auto | Backend::WebGpu | Backend::Metal) {
            // With `Auto`, an ordinal is a card's.
            let mut device = self.device.clone();
            device.ordinal = ordinal.filter(|_| backend != Backend::Auto);
            gpu(pollster::block_on(Hardware::adapter(&device)), backend == Backend::Auto)?;
        }
        if matches!(backend, Backend::Auto | Backend::Cpu) {
            for instructions in Instructions::available() {
                self.test(
                    Hardware::Cpu(Cpu::new(None)?.with_instructions(instructions)),
                    &mut report,
                )?;
            }
        }
        Ok(())
    }

    fn test(&self, hardware: Hardware, report: &mut dyn FnMut(Event)) -> Result<()> {
        self.begin(&hardware, report)?;
        let effort = if self.is_quick { Effort::Quick } else { Effort::Thorough };
        let (points, vectors, cpu) =
            (hardware.points(), ntt::Device::of(hardware.clone())?, Hardware::cpu());
        let oracle = hardware.is_gpu().then(|| cpu.points());
        let checks = snarkjet_synthetic::checks(points, vectors.vectors(), oracle, effort);
        for check in checks.into_iter().filter(|check| check.name().contains(&self.only)) {
            let (name, start) = (check.name().to_owned(), Instant::now());
            let failure = pollster::block_on(check.run()).err().map(|it| it.to_string());
            report(Event::Checked { name, time: start.elapsed(), failure });
        }
        Ok(())
    }

    /// Names the device and, unless only some checks are wanted, loads all its kernels.
    fn begin(&self, hardware: &Hardware, report: &mut dyn FnMut(Event)) -> Result<()> {
        match hardware {
            Hardware::Cpu(cpu) => report(Event::Device(format!("CPU, {}", cpu.instructions()))),
            Hardware::Cuda(cuda) => {
                report(Event::Device(format!("CUDA, {hardware}")));
                if self.only.is_empty() {
                    cuda.load_all_modules()?;
                }
            }
            Hardware::WebGpu(gpu) => {
                let bits = gpu.multiplier().product_bits();
                report(Event::Device(format!("WebGPU, {hardware}, {bits}-bit products")));
                if self.only.is_empty() {
                    let (shaders, start) = (Shader::all(), Instant::now());
                    gpu.compile(&shaders)?;
                    report(Event::Compiled { shaders: shaders.len(), time: start.elapsed() });
                }
            }
        }
        Ok(())
    }
}
