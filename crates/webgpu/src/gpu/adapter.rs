//! The GPUs that a machine or a browser offers.

use std::fmt;

use snarkjet_device::{DeviceError, Result};
use snarkjet_layout::emit::Multiplier;

/// The way to an adapter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Api {
    /// Apple's.
    Metal,
    /// On Linux, Android and Windows.
    Vulkan,
    /// On Windows.
    DirectX12,
    /// A browser's WebGPU.
    Browser,
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Metal => "Metal",
            Self::Vulkan => "Vulkan",
            Self::DirectX12 => "DirectX 12",
            Self::Browser => "WebGPU",
        })
    }
}

/// What an adapter is, from the most to the least promising.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterKind {
    /// A card with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// Hardware that does not say what it is, as in every browser.
    Unknown,
    /// An emulation on the CPU, which is far slower than the CPU backend.
    Software,
}

impl fmt::Display for AdapterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Discrete => "discrete",
            Self::Integrated => "integrated",
            Self::Unknown => "hardware",
            Self::Software => "software",
        })
    }
}

/// A GPU that has not been opened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter {
    /// What its driver calls it.
    pub name: String,
    /// How it is reached.
    pub api: Api,
    /// What it is.
    pub kind: AdapterKind,
    /// The best multiplier that it has.
    pub multiplier: Multiplier,
    pub(super) inner: wgpu::Adapter,
}

impl Adapter {
    /// The adapters of one API or of all, best first. It is an error if there is none.
    pub async fn all(api: Option<Api>) -> Result<Vec<Self>> {
        let backends = wgpu::Backends::PRIMARY;
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let found = if cfg!(target_family = "wasm") {
            let power_preference = wgpu::PowerPreference::HighPerformance;
            let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
            Vec::from_iter(instance.request_adapter(&options).await.ok())
        } else {
            instance.enumerate_adapters(backends).await
        };
        let mut all: Vec<_> = found.into_iter().filter_map(Self::describe).collect();
        all.retain(|adapter| api.is_none_or(|api| adapter.api == api));
        all.sort_by_key(|adapter| (adapter.kind, adapter.api));
        if all.is_empty() { Err(DeviceError::Unavailable(absence(api))) } else { Ok(all) }
    }

    /// The adapter at `ordinal` among [`all`](Self::all).
    pub async fn at(api: Option<Api>, ordinal: usize) -> Result<Self> {
        let all = Self::all(api).await?;
        all.get(ordinal).cloned().ok_or_else(|| {
            let last = all.len() - 1;
            DeviceError::Unavailable(format!("there is no adapter {ordinal}: the last is {last}"))
        })
    }

    fn describe(inner: wgpu::Adapter) -> Option<Self> {
        let info = inner.get_info();
        let api = match info.backend {
            wgpu::Backend::Metal => Api::Metal,
            wgpu::Backend::Vulkan => Api::Vulkan,
            wgpu::Backend::Dx12 => Api::DirectX12,
            wgpu::Backend::BrowserWebGpu => Api::Browser,
            _ => return None,
        };
        let kind = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => AdapterKind::Discrete,
            wgpu::DeviceType::IntegratedGpu => AdapterKind::Integrated,
            wgpu::DeviceType::Cpu => AdapterKind::Software,
            _ => AdapterKind::Unknown,
        };
        let is_wide = inner.features().contains(wgpu::Features::SHADER_INT64);
        let multiplier = if is_wide { Multiplier::Wide } else { Multiplier::Portable };
        let name = if info.name.is_empty() { format!("a {kind} adapter") } else { info.name };
        Some(Self { name, api, kind, multiplier, inner })
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} through {}", self.name, self.api)
    }
}

fn absence(api: Option<Api>) -> String {
    match api {
        Some(Api::Metal) if !cfg!(target_vendor = "apple") => {
            "Metal exists only on Apple's systems; `webgpu` reaches the GPUs of others".to_owned()
        }
        Some(api) => format!("there is no {api} adapter"),
        None if cfg!(target_family = "wasm") => "this browser offers no WebGPU adapter".to_owned(),
        None => {
            "there is no Vulkan, Metal or DirectX 12 adapter: install the GPU's driver, and on \
                 Linux the Vulkan loader (libvulkan1)"
                .to_owned()
        }
    }
}
