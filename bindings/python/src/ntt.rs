//! A plan that follows its arrays: one of the library's for each integer type and device.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use pyo3::prelude::*;
use snarkjet::ntt::{self, Device, Order, U256};

use crate::dlpack::{Layout, Place};
use crate::error::{Result, refusal};
use crate::export::Export;
use crate::typed::{Operands, Operation, Typed, Word};

/// All plans on a card share its modules.
static DEVICES: LazyLock<Made<Place, Device>> = LazyLock::new(Made::default);

type Made<K, V> = Mutex<HashMap<K, V>>;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Choices {
    primes: Vec<U256>,
    size: usize,
    roots: Option<Vec<U256>>,
    shifts: Option<Vec<U256>>,
    negacyclic: bool,
    reversed_coefficients: bool,
    reversed_values: bool,
    montgomery: bool,
    sub_size: Option<usize>,
}

#[pyclass(frozen)]
pub struct Plan {
    choices: Choices,
    /// The narrowest element that holds every prime.
    least_bytes: usize,
    plans: Made<(usize, Place), Arc<dyn Typed>>,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python, choices: Choices) -> Result<Self> {
        let bytes = |&prime: &U256| match () {
            () if u16::narrow(prime).is_some() => 2,
            () if u32::narrow(prime).is_some() => 4,
            () if u64::narrow(prime).is_some() => 8,
            () => size_of::<U256>(),
        };
        let least_bytes = choices.primes.iter().map(bytes).max().unwrap_or(8);
        let plan = Self { choices, least_bytes, plans: Made::default() };
        // Bad choices are refused now.
        py.detach(|| plan.typed(least_bytes, Place::Host))?;
        Ok(plan)
    }

    fn forward(&self, rows: &Bound<PyAny>) -> Result<()> {
        self.run(Operation::Forward, rows, None)
    }

    fn inverse(&self, rows: &Bound<PyAny>) -> Result<()> {
        self.run(Operation::Inverse, rows, None)
    }

    fn add(&self, left: &Bound<PyAny>, right: &Bound<PyAny>) -> Result<()> {
        self.run(Operation::Add, left, Some(right))
    }

    fn subtract(&self, left: &Bound<PyAny>, right: &Bound<PyAny>) -> Result<()> {
        self.run(Operation::Subtract, left, Some(right))
    }

    fn multiply(&self, left: &Bound<PyAny>, right: &Bound<PyAny>) -> Result<()> {
        self.run(Operation::Multiply, left, Some(right))
    }

    fn multiply_polynomials(&self, left: &Bound<PyAny>, right: &Bound<PyAny>) -> Result<()> {
        self.run(Operation::MultiplyPolynomials, left, Some(right))
    }

    fn point(&self, py: Python, k: usize) -> Result<Vec<U256>> {
        py.detach(|| Ok(self.typed(self.least_bytes, Place::Host)?.point(k)))
    }
}

impl Plan {
    fn run(
        &self,
        operation: Operation,
        left: &Bound<PyAny>,
        right: Option<&Bound<PyAny>>,
    ) -> Result<()> {
        let (py, left, right) = (left.py(), Export::of(left)?, right.map(Export::of).transpose()?);
        if !left.is_writable {
            return Err(refusal(
                "the array is read-only, or its library does not say that it can be written",
            ));
        }
        let (layout, element_bytes) = (&left.layout, self.element_bytes(&left.layout)?);
        right.as_ref().map_or(Ok(()), |right| check_pair(&left, right))?;
        let operands = Operands {
            left: layout.address,
            right: right.as_ref().map(|right| right.layout.address),
            len: layout.bytes() / element_bytes,
            stream: left.stream,
        };
        py.detach(|| {
            let plan = self.typed(element_bytes, layout.place)?;
            // SAFETY: the exports keep the memory valid, and it has been checked. Their library
            // reuses it only after the work on their stream.
            Ok(unsafe { plan.run(operation, operands) }?)
        })
    }

    fn element_bytes(&self, layout: &Layout) -> Result<usize> {
        let (size, shape) = (self.choices.size, &layout.shape);
        if self.least_bytes == size_of::<U256>() {
            let fits = layout.word_bytes == 8 && shape.ends_with(&[size, 4]);
            return fits.then_some(self.least_bytes).ok_or_else(|| {
                refusal(format!(
                    "a 256-bit prime needs 64-bit integers in a shape that ends in [{size}, 4]"
                ))
            });
        }
        if layout.word_bytes < self.least_bytes {
            let bits = 8 * layout.word_bytes;
            return Err(refusal(format!("the prime does not fit the array's {bits}-bit integers")));
        }
        if !shape.ends_with(&[size]) {
            return Err(refusal(format!("the array's shape {shape:?} does not end in {size}")));
        }
        Ok(layout.word_bytes)
    }

    /// It may wait for another thread, so the GIL must be free.
    fn typed(&self, element_bytes: usize, place: Place) -> Result<Arc<dyn Typed>> {
        once(&self.plans, (element_bytes, place), || {
            let device = once(&DEVICES, place, || match place {
                Place::Host => Ok(Device::cpu()),
                // SAFETY: null is the legacy default stream, which always exists.
                Place::Card(n) => Ok(unsafe { Device::cuda_with_stream(n, std::ptr::null_mut()) }?),
            })?;
            match element_bytes {
                2 => self.choices.build::<u16>(&device),
                4 => self.choices.build::<u32>(&device),
                8 => self.choices.build::<u64>(&device),
                _ => self.choices.build::<U256>(&device),
            }
        })
    }
}

fn once<K: Eq + std::hash::Hash, V: Clone>(
    made: &Made<K, V>,
    key: K,
    make: impl FnOnce() -> Result<V>,
) -> Result<V> {
    let mut made = made.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(value) = made.get(&key) {
        return Ok(value.clone());
    }
    Ok(made.entry(key).or_insert(make()?).clone())
}

fn check_pair(left: &Export, right: &Export) -> Result<()> {
    let (ours, theirs) = (&left.layout, &right.layout);
    let fault = if ours.place != theirs.place {
        "are on different devices"
    } else if left.stream != right.stream {
        "come from libraries that work on different streams"
    } else if (&ours.shape, ours.word_bytes) != (&theirs.shape, theirs.word_bytes) {
        "differ in shape or in the width of their integers"
    } else if (1..ours.bytes()).contains(&ours.address.abs_diff(theirs.address)) {
        "overlap in part"
    } else {
        return Ok(());
    };
    Err(refusal(format!("the two arrays {fault}")))
}

impl Choices {
    fn build<T: Word>(&self, device: &Device) -> Result<Arc<dyn Typed>> {
        let narrow = |values: &[U256]| {
            let words: Option<Vec<T>> = values.iter().map(|&value| T::narrow(value)).collect();
            words.ok_or_else(|| refusal("a root or a shift is not below its prime"))
        };
        let order = |reversed| if reversed { Order::BitReversed } else { Order::Natural };
        let mut builder = ntt::Plan::rns_builder(&narrow(&self.primes)?, self.size)
            .coefficient_order(order(self.reversed_coefficients))
            .value_order(order(self.reversed_values))
            .device(device);
        if let Some(roots) = &self.roots {
            builder = builder.roots(&narrow(roots)?);
        }
        if let Some(shifts) = &self.shifts {
            builder = builder.shifts(&narrow(shifts)?);
        }
        if self.negacyclic {
            builder = builder.negacyclic();
        }
        if self.montgomery {
            builder = builder.montgomery();
        }
        Ok(Arc::new(self.sub_size.into_iter().fold(builder, ntt::Builder::sub_size).build()?))
    }
}
