//! Finding cards, and holding one's context.

use std::ffi::CStr;
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, fs, ptr};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use snarkjet_device::{DeviceError, Result};

use super::{Handle, cause, check};

/// The driver's version for CUDA 12.0, the oldest that has every function we call.
const OLDEST_DRIVER: u32 = 12_000;
const INSTALL: &str = "install NVIDIA's driver, version 525 or later";

/// A compute capability: 90 is `sm_90`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture(pub u32);

impl Architecture {
    /// The oldest that the kernels support.
    pub const OLDEST: Self = Self(75);

    /// Whether it is a Tegra's, as in a Jetson: Orin, its variant, and Thor under both its numbers.
    pub(crate) fn is_tegra(self) -> bool {
        matches!(self.0, 87 | 88 | 101 | 110)
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.0)
    }
}

impl FromStr for Architecture {
    type Err = String;

    fn from_str(name: &str) -> std::result::Result<Self, String> {
        let number = name.strip_prefix("sm_").and_then(|digits| digits.parse().ok());
        number.map(Self).filter(|found| *found >= Self::OLDEST).ok_or_else(|| {
            format!("`{name}` is not an architecture from {} up, such as sm_90", Self::OLDEST)
        })
    }
}

/// What the driver says about a card.
#[derive(Clone, Debug)]
pub struct Card {
    /// Its number in the driver's list.
    pub ordinal: usize,
    /// Its product name.
    pub name: String,
    /// Its compute capability.
    pub architecture: Architecture,
    /// Its memory, in bytes.
    pub memory: u64,
    /// Whether that memory is the host's, as on a Jetson or a DGX Spark.
    pub is_integrated: bool,
    /// How many multiprocessors it has.
    pub multiprocessors: u32,
    /// The size of its L2 cache.
    pub cache_bytes: u32,
    /// The most shared memory that one block may ask for, in bytes.
    pub shared_memory: u32,
    /// The newest CUDA that the driver supports, as `1000 * major + 10 * minor`.
    pub driver_version: u32,
    device: sys::CUdevice,
}

impl Card {
    /// Every card, without creating a context. No card at all is an error that says why.
    pub fn all() -> Result<Vec<Self>> {
        let driver_version = start_driver()?;
        let mut count = 0;
        // SAFETY: the driver writes one integer.
        check("counting the cards", unsafe { sys::cuDeviceGetCount(&mut count) })?;
        (0..count).map(|ordinal| Self::describe(ordinal, driver_version)).collect()
    }

    fn describe(ordinal: i32, driver_version: u32) -> Result<Self> {
        const DOING: &str = "reading a card's properties";
        let (mut device, mut memory, mut name) = (0, 0, [0u8; 256]);
        // SAFETY: each call writes to a local of the type and length that it is told.
        unsafe {
            check(DOING, sys::cuDeviceGet(&mut device, ordinal))?;
            check(DOING, sys::cuDeviceTotalMem_v2(&mut memory, device))?;
            check(DOING, sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, device))?;
        }
        let read = |attribute| {
            let mut value = 0;
            // SAFETY: the driver writes one integer.
            check(DOING, unsafe { sys::cuDeviceGetAttribute(&mut value, attribute, device) })?;
            Ok(value as u32)
        };
        let major = read(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = read(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        Ok(Self {
            ordinal: ordinal as usize,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            architecture: Architecture(10 * major + minor),
            memory: memory as u64,
            is_integrated: read(Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0,
            multiprocessors: read(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            cache_bytes: read(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
            shared_memory: read(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            driver_version,
            device,
        })
    }
}

/// Loads and initialises the driver, and returns its version.
fn start_driver() -> Result<u32> {
    let absent =
        |why: String| Err(DeviceError::Unavailable(format!("CUDA is not available: {why}")));
    // SAFETY: this loads the driver's library, whose initialisers we must trust. Every other
    // function of cudarc panics if the library is missing.
    if !unsafe { sys::is_culib_present() } {
        return absent(format!("no driver was found; {INSTALL}"));
    }
    let failure = |doing, status| match status {
        CUresult::CUDA_ERROR_STUB_LIBRARY => absent(format!(
            "libcuda.so is the toolkit's stub; take its folder off the library path, or {INSTALL}"
        )),
        _ => absent(format!("{doing}: {}", cause(status))),
    };
    let mut version = 0;
    // SAFETY: the driver writes one integer.
    let status = unsafe { sys::cuDriverGetVersion(&mut version) };
    if status != CUresult::CUDA_SUCCESS {
        return failure("reading the driver's version", status);
    }
    if (version as u32) < OLDEST_DRIVER {
        return absent(format!("the driver is older than CUDA 12.0; {INSTALL}"));
    }
    // SAFETY: it takes no pointers.
    match unsafe { sys::cuInit(0) } {
        CUresult::CUDA_SUCCESS => Ok(version as u32),
        status => failure("starting the driver", status),
    }
}

/// What Linux can give without swapping, less an eighth for the witnesses and the rest of the host.
fn spare_host_memory(meminfo: &str) -> Option<u64> {
    let line = meminfo.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    let available = line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10;
    Some(available - available / 8)
}

/// A card's primary context, which is shared with any other CUDA code in the process.
#[derive(Clone)]
pub struct Gpu(Arc<Context>);

struct Context {
    card: Card,
    handle: Handle<sys::CUctx_st>,
}

impl Gpu {
    /// Creates the context of the card at `ordinal`, which takes a few tenths of a second.
    pub fn open(ordinal: usize) -> Result<Self> {
        let cards = Card::all()?;
        let count = cards.len();
        let card = cards.into_iter().nth(ordinal).ok_or_else(|| {
            DeviceError::Unavailable(format!(
                "there is no CUDA device {ordinal}: the driver lists {count}, numbered from 0"
            ))
        })?;
        if card.architecture < Architecture::OLDEST {
            return Err(DeviceError::Unavailable(format!(
                "{} is {}, and the CUDA backend needs {} or later",
                card.name,
                card.architecture,
                Architecture::OLDEST
            )));
        }
        let mut handle = ptr::null_mut();
        // SAFETY: the driver writes one handle.
        let status = unsafe { sys::cuDevicePrimaryCtxRetain(&mut handle, card.device) };
        check("creating a context", status)?;
        Ok(Self(Arc::new(Context { card, handle: Handle(handle) })))
    }

    /// The card.
    pub fn card(&self) -> &Card {
        &self.0.card
    }

    /// How many bytes of the card's memory can be allocated.
    ///
    /// For an integrated card the driver counts the page cache as taken, though Linux gives it up
    /// on demand, and a mapped key fills it.
    pub fn free_memory(&self) -> Result<u64> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the driver writes two sizes.
        self.call("measuring free memory", || unsafe {
            sys::cuMemGetInfo_v2(&mut free, &mut total)
        })?;
        let meminfo = self.card().is_integrated.then(|| fs::read_to_string("/proc/meminfo"));
        let spare = meminfo.and_then(|text| spare_host_memory(&text.ok()?)).unwrap_or(0);
        Ok(spare.min(total as u64).max(free as u64))
    }

    pub(super) fn raw(&self) -> sys::CUcontext {
        self.0.handle.0
    }

    /// Calls the driver in this context, and leaves the thread's own context as it was.
    pub(super) fn call(&self, doing: &str, call: impl FnOnce() -> CUresult) -> Result<()> {
        // SAFETY: the context lives as long as `self`.
        check(doing, unsafe { sys::cuCtxPushCurrent_v2(self.0.handle.0) })?;
        let status = call();
        // SAFETY: the driver writes one handle.
        unsafe { sys::cuCtxPopCurrent_v2(&mut ptr::null_mut()) };
        check(doing, status)
    }

    /// As [`call`](Self::call), for a function that writes a new handle.
    pub(super) fn create<T>(
        &self,
        doing: &str,
        call: impl FnOnce(&mut *mut T) -> CUresult,
    ) -> Result<Handle<T>> {
        let mut handle = ptr::null_mut();
        self.call(doing, || call(&mut handle))?;
        Ok(Handle(handle))
    }

    /// As [`call`](Self::call), for a destructor, which has nobody to report to.
    pub(super) fn release(&self, call: impl FnOnce() -> CUresult) {
        if let Err(error) = self.call("releasing a resource", call) {
            tracing::debug!(%error);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it was retained once, and everything made in it holds a `Gpu`.
        unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.card.device) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_cache_is_spare_and_swap_is_not() {
        let meminfo = "MemFree:  16 kB\nMemAvailable:   8000 kB\nSwapFree: 9000 kB\n";
        assert_eq!(spare_host_memory(meminfo), Some(7000 << 10));
        assert_eq!(spare_host_memory("MemFree:  16 kB\n"), None);
    }
}
