//! NVIDIA's run-time compiler, found and loaded only when a module is nowhere to be had.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::{env, fs, ptr};

use libloading::Library;
use snarkjet_device::{DeviceError, Result};

use super::{Source, Target};

/// The major versions that we can use, newest first.
const VERSIONS: [u32; 2] = [13, 12];
const INVALID_OPTION: c_int = 5;

type Program = *mut c_void;
type Strings = *const *const c_char;
type Create = unsafe extern "C" fn(
    *mut Program,
    *const c_char,
    *const c_char,
    c_int,
    Strings,
    Strings,
) -> c_int;
type Compile = unsafe extern "C" fn(Program, c_int, Strings) -> c_int;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type Get = unsafe extern "C" fn(Program, *mut u8) -> c_int;
type Destroy = unsafe extern "C" fn(*mut Program) -> c_int;

pub(super) struct Nvrtc {
    library: Library,
    _builtins: Vec<Library>,
}

impl Nvrtc {
    /// Loads `chosen`, or else the newest compiler whose code a driver of `driver_version` runs.
    pub(super) fn find(chosen: Option<&Path>, driver_version: u32) -> Result<Self> {
        if let Some(path) = chosen {
            return Self::open(path).map_err(|error| {
                let path = path.display();
                DeviceError::Unavailable(format!("cannot load NVRTC from {path}: {error}"))
            });
        }
        let versions = VERSIONS.into_iter().filter(|major| *major <= driver_version / 1000);
        versions.flat_map(candidates).find_map(|path| Self::open(&path).ok()).ok_or_else(|| {
            DeviceError::Unavailable(
                "the CUDA kernels must be compiled once, and NVRTC was not found; install the CUDA \
                 toolkit (12 or 13, no newer than the driver) or conda-forge's cuda-nvrtc, or set \
                 SNARKJET_NVRTC to the path of libnvrtc"
                    .to_owned(),
            )
        })
    }

    fn open(path: &Path) -> std::result::Result<Self, libloading::Error> {
        // SAFETY: the user installed or named this library, so we trust its initialisers.
        let load = |path: &Path| unsafe { Library::new(path) };
        let library = load(path)?;
        // NVRTC asks for its builtins by name, and misses them off the search path unless loaded.
        let siblings = path.parent().and_then(|folder| fs::read_dir(folder).ok());
        let builtins = siblings.into_iter().flatten().flatten().filter(|entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            name.contains("nvrtc-builtins") && !name.contains(".alt")
        });
        Ok(Self {
            library,
            _builtins: builtins.filter_map(|entry| load(&entry.path()).ok()).collect(),
        })
    }

    /// The machine code of `source`. A target that this NVRTC does not know is `Unavailable`.
    pub(super) fn compile(&self, source: &Source, target: Target) -> Result<Vec<u8>> {
        let c_string = |text: &str| CString::new(text).expect("kernel sources have no NUL");
        let (text, name) = (c_string(source.text()), c_string(source.name()));
        let options = target.compiler_options().map(|option| c_string(&option));
        let options = options.each_ref().map(|option| option.as_ptr());
        let fault = |cause: &str| {
            DeviceError::Fault(format!("compiling {} for {target}: {cause}", source.name()))
        };
        let (mut program, none) = (ptr::null_mut(), ptr::null());
        // SAFETY: the signatures are nvrtc.h's, the strings outlive the calls, and the program is
        // used only between its creation and its destruction.
        unsafe {
            let create: Create = self.function("nvrtcCreateProgram")?;
            let compile: Compile = self.function("nvrtcCompileProgram")?;
            let destroy: Destroy = self.function("nvrtcDestroyProgram")?;
            if create(&mut program, text.as_ptr(), name.as_ptr(), 0, none, none) != 0 {
                return Err(fault("NVRTC did not start"));
            }
            let result = match (compile(program, options.len() as c_int, options.as_ptr()), target)
            {
                (0, Target::Cubin(_)) => self.output(program, "nvrtcGetCUBIN"),
                (0, Target::Ptx) => self.output(program, "nvrtcGetPTX"),
                (INVALID_OPTION, _) => Err(DeviceError::Unavailable(format!(
                    "this NVRTC cannot compile for {target}; install a newer one"
                ))),
                _ => self.output(program, "nvrtcGetProgramLog").and_then(|log| {
                    Err(fault(String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n'])))
                }),
            };
            destroy(&mut program);
            result
        }
    }

    /// # Safety
    ///
    /// `program` is alive, and `getter` fills a buffer of the size that `<getter>Size` gives.
    unsafe fn output(&self, program: Program, getter: &str) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: by this function's contract.
        unsafe {
            let sized = self.function::<GetSize>(&format!("{getter}Size"))?(program, &mut size);
            let mut bytes = vec![0; size];
            if sized != 0 || self.function::<Get>(getter)?(program, bytes.as_mut_ptr()) != 0 {
                return Err(DeviceError::Fault(format!("{getter} failed")));
            }
            Ok(bytes)
        }
    }

    /// # Safety
    ///
    /// `F` is the function's type, and it is not called once `self` is dropped.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: by this function's contract.
        let symbol = unsafe { self.library.get::<F>(name.as_bytes()) };
        symbol.map(|symbol| *symbol).map_err(|_| {
            DeviceError::Unavailable(format!("the library loaded as NVRTC has no {name}"))
        })
    }
}

/// Where NVRTC of one major version may be: the loader's search path, then the usual toolkits.
fn candidates(major: u32) -> Vec<PathBuf> {
    let name = if cfg!(windows) {
        format!("nvrtc64_{major}0_0.dll")
    } else {
        format!("libnvrtc.so.{major}")
    };
    let named = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(env::var_os);
    let roots = named.map(PathBuf::from).filter(|root| root.is_absolute());
    let usual = cfg!(unix).then_some(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
    let folders = roots
        .chain(usual.into_iter().flatten())
        .flat_map(|root| ["lib64", "lib", "bin", "bin/x64"].map(|folder| root.join(folder)));
    [PathBuf::from(&name)].into_iter().chain(folders.map(|folder| folder.join(&name))).collect()
}
