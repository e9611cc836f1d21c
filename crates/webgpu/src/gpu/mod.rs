//! One open adapter: its memory, its pipelines and its queue.

mod adapter;
mod health;
mod memory;
mod pipelines;
mod readback;
mod recorder;
mod timeline;

use std::fmt;
use std::sync::{Arc, Mutex};

pub use adapter::{Adapter, AdapterKind, Api};
pub(crate) use memory::{Buffer, Pages, Span};
#[cfg(feature = "curves")]
pub(crate) use readback::Readback;
pub(crate) use recorder::{Recorder, Work};
use snarkjet_device::{DeviceError, Result};
use snarkjet_layout::emit::Multiplier;
#[cfg(feature = "curves")]
pub(crate) use timeline::Timestamps;

use self::health::Health;
use self::pipelines::Pipelines;

/// Kernels index with 32 bits, which a buffer of this size keeps far from overflow.
const LARGEST_BUFFER: u64 = 1 << 30;

/// The most arithmetic in one submission, in products of 256 bits.
///
/// Desktops reset a GPU that is busy for about two seconds. These take a quarter of a second on a
/// card that does 10^9 products a second, and on another GPU that is eight times slower.
const SUBMISSION_ON_CARD: f32 = (1 << 28) as f32;
const SUBMISSION_ELSEWHERE: f32 = (1 << 25) as f32;

/// How an adapter is opened. The defaults take the best that it has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Use only what every browser has: 32-bit arithmetic and WebGPU's default limits.
    pub portable: bool,
    /// Split buffers at this size, in bytes, if it is below the adapter's own limit.
    pub largest_buffer: Option<u64>,
    /// Split submissions at this many products of 256 bits.
    pub longest_submission: Option<f32>,
}

/// The backend on one adapter. Clones share it.
#[derive(Clone)]
pub struct WebGpu(Arc<Shared>);

struct Shared {
    adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    multiplier: Multiplier,
    page_bytes: usize,
    longest_submission: f32,
    pipelines: Pipelines,
    health: Arc<Health>,
    /// How many submissions the device has finished, by its own count.
    tally: wgpu::Buffer,
    /// How many there have been. Holding the lock keeps the two in step.
    submitted: Mutex<u32>,
}

impl WebGpu {
    /// Opens `adapter`, and checks that it computes a known answer.
    pub async fn open(adapter: &Adapter, options: &Options) -> Result<Self> {
        let multiplier = if options.portable { Multiplier::Portable } else { adapter.multiplier };
        let mut features = adapter.inner.features() & wgpu::Features::TIMESTAMP_QUERY;
        features.set(wgpu::Features::SHADER_INT64, multiplier == Multiplier::Wide);

        let (mut limits, offered) = (wgpu::Limits::defaults(), adapter.inner.limits());
        if !options.portable {
            limits.max_storage_buffer_binding_size = LARGEST_BUFFER;
            limits.max_buffer_size = 2 * LARGEST_BUFFER;
        }
        let limits = limits.or_worse_values_from(&offered);
        let largest = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let page_bytes = 1 << options.largest_buffer.map_or(largest, |b| b.min(largest)).ilog2();

        let descriptor = wgpu::DeviceDescriptor {
            label: Some("snarkjet"),
            required_features: features,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) = (adapter.inner.request_device(&descriptor).await)
            .map_err(|why| DeviceError::Unavailable(format!("{adapter} does not open: {why}")))?;
        let on_card = adapter.kind == AdapterKind::Discrete;
        let longest = if on_card { SUBMISSION_ON_CARD } else { SUBMISSION_ELSEWHERE };
        let gpu = Self(Arc::new(Shared {
            adapter: adapter.clone(),
            health: Health::watch(&device),
            tally: memory::create(&device, size_of::<u32>(), memory::STORAGE, false),
            device,
            queue,
            multiplier,
            page_bytes,
            longest_submission: options.longest_submission.unwrap_or(longest),
            pipelines: Pipelines::default(),
            submitted: Mutex::new(0),
        }));
        crate::known_answer::check(&gpu).await?;
        Ok(gpu)
    }

    /// Whether it can time its work.
    pub fn has_clock(&self) -> bool {
        self.0.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    /// What was opened.
    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }

    /// The multiplier that the kernels use.
    pub fn multiplier(&self) -> Multiplier {
        self.0.multiplier
    }

    /// Gives the device up, as a driver's reset does. All that uses it fails from now on.
    pub fn lose(&self) {
        self.0.device.destroy();
    }

    /// The size of the largest buffer that a kernel can be given: a power of two.
    pub(crate) fn page_bytes(&self) -> usize {
        self.0.page_bytes
    }
}

impl fmt::Debug for WebGpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WebGpu({})", self.adapter())
    }
}
