//! The structures of DLPack 1.x, and what a plan needs to know of an array that they describe.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use pyo3::ffi::PyObject;

use crate::error::{Result, refusal};

pub const MAJOR_VERSION: u32 = 1;
pub const READ_ONLY: u64 = 1;
pub const IS_COPY: u64 = 2;

/// `DLDevice`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Device {
    pub kind: i32,
    pub id: i32,
}

/// Where a plan can run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Host,
    Card(usize),
}

impl Device {
    pub fn place(self) -> Result<Place> {
        const CPU: i32 = 1;
        const CUDA: i32 = 2;
        const PINNED: i32 = 3;
        const MANAGED: i32 = 13;
        match (self.kind, usize::try_from(self.id)) {
            (CPU | PINNED, _) => Ok(Place::Host),
            (CUDA | MANAGED, Ok(ordinal)) => Ok(Place::Card(ordinal)),
            (kind, _) => Err(refusal(format!(
                "the array must be on the CPU or a CUDA card, not on DLPack's device type {kind}"
            ))),
        }
    }
}

/// `DLTensor`. A `DLManagedTensor` starts with one.
#[repr(C)]
pub struct Tensor {
    data: *mut u8,
    pub device: Device,
    dimensions: i32,
    type_code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

/// `DLManagedTensorVersioned`. Every major version has the fields up to the deleter.
#[repr(C)]
pub struct Versioned {
    pub version: [u32; 2],
    context: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(*mut Self)>,
    pub flags: u64,
    pub tensor: Tensor,
}

/// `DLPackExchangeAPI`, by which an array's type exports it without running any Python.
/// A function that returns another value than 0 has set an exception.
#[repr(C)]
pub struct Exchange {
    pub version: [u32; 2],
    older: *const c_void,
    allocate: *const c_void,
    pub export: unsafe extern "C" fn(*mut PyObject, *mut *mut Versioned) -> c_int,
    import: *const c_void,
    view: *const c_void,
    pub current_stream: unsafe extern "C" fn(i32, i32, *mut *mut c_void) -> c_int,
}

/// Integers that lie end to end, in C's order.
pub struct Layout {
    pub place: Place,
    /// Its provenance is exposed.
    pub address: usize,
    pub word_bytes: usize,
    pub shape: Vec<usize>,
}

impl Layout {
    /// # Safety
    ///
    /// `tensor` is as DLPack specifies it.
    pub unsafe fn of(tensor: &Tensor) -> Result<Self> {
        const SIGNED: u8 = 0;
        const UNSIGNED: u8 = 1;
        if !matches!(
            (tensor.type_code, tensor.bits, tensor.lanes),
            (SIGNED | UNSIGNED, 16 | 32 | 64, 1)
        ) {
            return Err(refusal("the array must hold integers of 16, 32 or 64 bits"));
        }
        let axes = |list: *const i64| match list.is_null() {
            true => &[],
            // SAFETY: each list that is there has a number for each dimension.
            false => unsafe { std::slice::from_raw_parts(list, tensor.dimensions as usize) },
        };
        let (shape, mut span) = (axes(tensor.shape), 1);
        if shape.contains(&0) {
            return Err(refusal("the array is empty"));
        }
        for (&length, &stride) in shape.iter().zip(axes(tensor.strides)).rev() {
            if length != 1 && stride != span {
                return Err(refusal("the array must be contiguous, in C's order"));
            }
            span *= length;
        }
        let address = tensor.data.expose_provenance() + tensor.byte_offset as usize;
        let word_bytes = usize::from(tensor.bits / 8);
        if address == 0 || !address.is_multiple_of(word_bytes) {
            return Err(refusal(format!(
                "the array's memory is not aligned to {word_bytes} bytes"
            )));
        }
        let shape = shape.iter().map(|&length| length as usize).collect();
        Ok(Self { place: tensor.device.place()?, address, word_bytes, shape })
    }

    pub fn bytes(&self) -> usize {
        self.shape.iter().product::<usize>() * self.word_bytes
    }
}
