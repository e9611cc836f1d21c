//! Borrowing an array's memory from its library, and choosing the stream to work on.
//!
//! DLPack's `stream` argument orders the library's earlier work before ours, but not ours before
//! its later work. So we work on the library's current stream if we can learn it, and else on the
//! legacy default stream, for which we wait.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::ptr;

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};

use crate::dlpack::{self, Device, Exchange, Layout, Place, Tensor, Versioned};
use crate::error::{Result, refusal};

/// The legacy default stream, to DLPack and to CUDA alike.
pub const LEGACY_STREAM: usize = 1;

/// An array whose memory stays valid while this lives.
pub struct Export<'py> {
    pub layout: Layout,
    pub is_writable: bool,
    /// The stream that the array's library works on now, if that is known.
    pub stream: Option<usize>,
    _owner: Owner<'py>,
}

enum Owner<'py> {
    /// We leave it unconsumed, so its destructor calls the tensor's deleter.
    Capsule {
        _capsule: Bound<'py, PyCapsule>,
    },
    Managed(*mut Versioned),
}

impl Drop for Owner<'_> {
    fn drop(&mut self) {
        if let Self::Managed(managed) = *self {
            // SAFETY: the tensor is ours, and is deleted once.
            unsafe { (*managed).deleter.inspect(|delete| delete(managed)) };
        }
    }
}

impl<'py> Export<'py> {
    pub fn of(array: &Bound<'py, PyAny>) -> Result<Self> {
        match exchange_of(array)? {
            Some(exchange) => Self::by_exchange(array, exchange),
            None => Self::by_capsule(array),
        }
    }

    fn by_exchange(array: &Bound<'py, PyAny>, exchange: &Exchange) -> Result<Self> {
        let check =
            |status: c_int| (status == 0).then_some(()).ok_or_else(|| PyErr::fetch(array.py()));
        let (mut managed, mut stream) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the functions are those of the array's type, and each writes one pointer. The
        // tensor lives until its owner is dropped.
        unsafe {
            check((exchange.export)(array.as_ptr(), &mut managed))?;
            let export = Self::versioned(managed, None, Owner::Managed(managed))?;
            if export.layout.place == Place::Host {
                return Ok(export);
            }
            let Device { kind, id } = (*managed).tensor.device;
            check((exchange.current_stream)(kind, id, &mut stream))?;
            Ok(Self { stream: Some(stream.expose_provenance()), ..export })
        }
    }

    fn by_capsule(array: &Bound<'py, PyAny>) -> Result<Self> {
        let py = array.py();
        let Some(device) = array.getattr_opt(intern!(py, "__dlpack_device__"))? else {
            let message = format!("{} is no array that offers DLPack", array.get_type().name()?);
            return Err(PyTypeError::new_err(message).into());
        };
        let (kind, id) = device.call0()?.extract()?;
        let (place, arguments, mut stream) = (Device { kind, id }.place()?, PyDict::new(py), None);
        if let Place::Card(ordinal) = place {
            const NO_ORDERING: isize = -1;
            stream = current_stream(array, ordinal)?;
            let wanted = if stream.is_some() { NO_ORDERING } else { LEGACY_STREAM as isize };
            arguments.set_item(intern!(py, "stream"), wanted)?;
        }
        let (version, copy) = (intern!(py, "max_version"), intern!(py, "copy"));
        arguments.set_item(version, (dlpack::MAJOR_VERSION, 0))?;
        arguments.set_item(copy, false)?;
        let export = || array.call_method(intern!(py, "__dlpack__"), (), Some(&arguments));
        let capsule = match export() {
            // Before DLPack 1.0 there was only `stream`.
            Err(error) if error.is_instance_of::<PyTypeError>(py) => {
                arguments.del_item(version).and_then(|()| arguments.del_item(copy))?;
                export()
            }
            other => other,
        };
        let capsule = capsule?.cast_into::<PyCapsule>().map_err(PyErr::from)?;
        let is_versioned = capsule.is_valid_checked(Some(c"dltensor_versioned"));
        let name = if is_versioned { c"dltensor_versioned" } else { c"dltensor" };
        let managed = capsule.pointer_checked(Some(name))?;
        let owner = Owner::Capsule { _capsule: capsule };
        // SAFETY: the capsule's name says what it points to, and `owner` keeps that alive.
        unsafe {
            if is_versioned {
                return Self::versioned(managed.cast().as_ptr(), stream, owner);
            }
            let layout = Layout::of(managed.cast::<Tensor>().as_ref())?;
            Ok(Self { layout, is_writable: is_known_mutable(array)?, stream, _owner: owner })
        }
    }

    /// # Safety
    ///
    /// `owner` keeps `managed` valid.
    unsafe fn versioned(
        managed: *const Versioned,
        stream: Option<usize>,
        owner: Owner<'py>,
    ) -> Result<Self> {
        // SAFETY: nothing past the version is read unless it is the one that we know.
        unsafe {
            let [major, _] = (*managed).version;
            if major != dlpack::MAJOR_VERSION {
                return Err(refusal(format!("the array is in version {major} of DLPack, not 1")));
            }
            let is_writable = (*managed).flags & (dlpack::READ_ONLY | dlpack::IS_COPY) == 0;
            Ok(Self { layout: Layout::of(&(*managed).tensor)?, is_writable, stream, _owner: owner })
        }
    }
}

fn exchange_of(array: &Bound<PyAny>) -> PyResult<Option<&'static Exchange>> {
    let offered = array.get_type().getattr_opt(intern!(array.py(), "__dlpack_c_exchange_api__"))?;
    let capsule = offered.and_then(|offered| offered.cast_into::<PyCapsule>().ok());
    let table = capsule.and_then(|table| table.pointer_checked(Some(c"dlpack_exchange_api")).ok());
    // SAFETY: every version of the table starts with its number, and lives as long as the process.
    Ok(table.and_then(|table| unsafe {
        (table.cast::<u32>().read() == dlpack::MAJOR_VERSION).then(|| table.cast().as_ref())
    }))
}

/// A capsule from before DLPack 1.0 cannot say that it is read-only, as JAX's and TensorFlow's are.
/// Those of these libraries never are: NumPy refuses to export a read-only array in one.
fn is_known_mutable(array: &Bound<PyAny>) -> PyResult<bool> {
    for (library, array_type) in [("numpy", "ndarray"), ("cupy", "ndarray"), ("torch", "Tensor")] {
        if library_of(array, library, array_type)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The module called `library`, if it is loaded and `array` is of its `array_type`.
fn library_of<'py>(
    array: &Bound<'py, PyAny>,
    library: &str,
    array_type: &str,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    static MODULES: pyo3::sync::PyOnceLock<Py<PyDict>> = pyo3::sync::PyOnceLock::new();
    if let Some(library) = MODULES.import(array.py(), "sys", "modules")?.get_item(library)?
        && let Some(array_type) = library.getattr_opt(array_type)?
        && array.is_instance(&array_type)?
    {
        return Ok(Some(library));
    }
    Ok(None)
}

/// Asks the libraries that we know, and that are loaded.
fn current_stream(array: &Bound<PyAny>, ordinal: usize) -> PyResult<Option<usize>> {
    const LIBRARIES: [[&str; 4]; 2] = [
        ["cupy", "ndarray", "get_current_stream", "ptr"],
        ["torch", "Tensor", "current_stream", "cuda_stream"],
    ];
    for [library, array_type, getter, handle] in LIBRARIES {
        if let Some(library) = library_of(array, library, array_type)? {
            let stream = library.getattr("cuda")?.call_method1(getter, (ordinal,))?;
            return stream.getattr(handle)?.extract().map(Some);
        }
    }
    Ok(None)
}
