//! Loaded modules, and launching their kernels.

use std::ffi::{CString, c_void};
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUfunction_attribute as Attribute};
use snarkjet_device::Result;
use snarkjet_layout::{Packed, as_bytes};

use super::{Gpu, Handle, Stream};

/// Compiled kernels, loaded on a card.
#[derive(Clone)]
pub struct Module(Arc<ModuleHandle>);

struct ModuleHandle {
    gpu: Gpu,
    handle: Handle<sys::CUmod_st>,
}

impl Module {
    /// Loads a cubin or PTX, as the compiler wrote it.
    pub(crate) fn load(gpu: &Gpu, image: &[u8]) -> Result<Self> {
        // The copy is aligned, as an ELF file must be, and ends in the NUL that PTX needs.
        let mut copy = vec![0u64; image.len() / 8 + 1];
        snarkjet_layout::as_bytes_mut(&mut copy)[..image.len()].copy_from_slice(image);
        // SAFETY: the image is whole, for it comes from the compiler or has passed a checksum.
        let load = |handle: &mut _| unsafe { sys::cuModuleLoadData(handle, copy.as_ptr().cast()) };
        let handle = gpu.create("loading kernels", load)?;
        Ok(Self(Arc::new(ModuleHandle { gpu: gpu.clone(), handle })))
    }

    /// The `extern "C"` kernel called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let symbol = CString::new(name).expect("a kernel's name has no NUL");
        // SAFETY: the module is loaded, and the name is a C string.
        let handle = self.0.gpu.create(&format!("finding the kernel {name}"), |handle| unsafe {
            sys::cuModuleGetFunction(handle, self.0.handle.0, symbol.as_ptr())
        })?;
        Ok(Kernel {
            module: self.clone(),
            handle,
            launching: format!("launching {name}"),
            early: false,
        })
    }
}

impl Drop for ModuleHandle {
    fn drop(&mut self) {
        // SAFETY: we own the module, and its kernels hold it.
        self.gpu.release(|| unsafe { sys::cuModuleUnload(self.handle.0) });
    }
}

/// A function of a [`Module`].
pub struct Kernel {
    module: Module,
    handle: Handle<sys::CUfunc_st>,
    launching: String,
    early: bool,
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Blocks along x, y and z.
    pub blocks: [u32; 3],
    /// Threads in a block, along x.
    pub threads: u32,
    /// Dynamic shared memory for a block, in bytes.
    pub shared_bytes: u32,
}

impl Grid {
    /// A row of blocks.
    pub fn new(blocks: usize, threads: u32) -> Self {
        let blocks = u32::try_from(blocks).expect("planners keep a grid below 2^31 blocks");
        Self { blocks: [blocks, 1, 1], threads, shared_bytes: 0 }
    }

    /// The fewest blocks of `threads` that give each of `items` a thread.
    pub fn covering(items: usize, threads: u32) -> Self {
        Self::new(items.div_ceil(threads as usize), threads)
    }

    /// This grid with dynamic shared memory.
    pub fn with_shared(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }
}

/// A kernel's parameter. Its C++ type must have the same size and alignment.
pub trait Argument {
    /// Appends the value at its alignment.
    fn append_to(&self, parameters: &mut Vec<u8>);
}

impl<T: Packed> Argument for T {
    fn append_to(&self, parameters: &mut Vec<u8>) {
        parameters.resize(parameters.len().next_multiple_of(align_of::<T>()), 0);
        parameters.extend_from_slice(as_bytes(std::slice::from_ref(self)));
    }
}

impl Kernel {
    /// Lets launches ask for up to `bytes` of dynamic shared memory, where 48 KiB is the default.
    pub fn allow_shared(&self, bytes: u32) -> Result<()> {
        let attribute = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the function lives as long as its module.
        let set = || unsafe { sys::cuFuncSetAttribute(self.handle.0, attribute, bytes as i32) };
        self.module.0.gpu.call("raising a kernel's shared memory", set)
    }

    /// Lets its blocks start while the stream's previous kernel ends, if it was compiled for sm_90
    /// or later. The kernel must then call `follow_previous_kernel` of `overlap.cuh` before it
    /// touches what another may write.
    pub fn starting_early(self) -> Result<Self> {
        let (attribute, mut compiled_for) = (Attribute::CU_FUNC_ATTRIBUTE_PTX_VERSION, 0);
        // SAFETY: the function lives as long as its module, and the driver writes one integer.
        let get =
            || unsafe { sys::cuFuncGetAttribute(&mut compiled_for, attribute, self.handle.0) };
        self.module.0.gpu.call("reading a kernel's architecture", get)?;
        Ok(Self { early: compiled_for >= 90, ..self })
    }

    /// Enqueues the kernel. An empty grid does nothing.
    pub fn launch(&self, stream: &Stream, grid: Grid, arguments: &[&dyn Argument]) -> Result<()> {
        // The driver's keys for passing parameters as one buffer, whose size it can then check.
        const BUFFER: usize = 1;
        const BUFFER_SIZE: usize = 2;

        let Grid { blocks: [x, y, z], threads, shared_bytes } = grid;
        if grid.blocks.contains(&0) {
            return Ok(());
        }
        let mut parameters = Vec::with_capacity(128);
        arguments.iter().for_each(|argument| argument.append_to(&mut parameters));
        let mut size = parameters.len();
        let mut extra: [*mut c_void; 5] = [
            ptr::without_provenance_mut(BUFFER),
            parameters.as_mut_ptr().cast(),
            ptr::without_provenance_mut(BUFFER_SIZE),
            (&raw mut size).cast(),
            ptr::null_mut(),
        ];
        let (function, queue) = (self.handle.0, stream.raw());
        let (unused, extra) = (ptr::null_mut(), extra.as_mut_ptr());
        if let Some(recorder) = stream.recorder() {
            let node = sys::CUDA_KERNEL_NODE_PARAMS {
                func: function,
                gridDimX: x,
                gridDimY: y,
                gridDimZ: z,
                blockDimX: threads,
                blockDimY: 1,
                blockDimZ: 1,
                sharedMemBytes: shared_bytes,
                kernelParams: unused,
                extra,
                kern: ptr::null_mut(),
                ctx: ptr::null_mut(),
            };
            return recorder.kernel(stream, &node);
        }
        if self.early {
            let mut attribute = sys::CUlaunchAttribute {
                id: sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                pad: [0; 4],
                value: sys::CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
            };
            let config = sys::CUlaunchConfig {
                gridDimX: x,
                gridDimY: y,
                gridDimZ: z,
                blockDimX: threads,
                blockDimY: 1,
                blockDimZ: 1,
                sharedMemBytes: shared_bytes,
                hStream: queue,
                attrs: &raw mut attribute,
                numAttrs: 1,
            };
            // SAFETY: the driver copies the configuration and the parameters before it returns.
            let launch = || unsafe { sys::cuLaunchKernelEx(&config, function, unused, extra) };
            return self.module.0.gpu.call(&self.launching, launch);
        }
        // SAFETY: the driver copies `size` bytes of parameters before it returns.
        self.module.0.gpu.call(&self.launching, || unsafe {
            sys::cuLaunchKernel(
                function,
                x,
                y,
                z,
                threads,
                1,
                1,
                shared_bytes,
                queue,
                unused,
                extra,
            )
        })
    }
}
