//! One transform, from a JSON array of whole numbers to another.

use std::io::{BufWriter, Write};

use snarkjet_device::vectors::Direction;
use snarkjet_formats::json;
use snarkjet_layout::as_bytes;

use super::element::to_integer;
use super::field::with_element;
use super::{Device, Element, Field, Integer, Plan, refusal};
use crate::device::Job;
use crate::files::{Sink, Source, reading};
use crate::{Backend, Error, ErrorKind, Result};

/// A transform of the numbers in a JSON array, in natural order. The CPU repeats a GPU's work, and a
/// result that differs is an error.
#[derive(Clone, Debug)]
#[must_use]
pub struct FileTransform {
    field: Field,
    root: Option<Integer>,
    shift: Option<Integer>,
    device: crate::Device,
}

impl FileTransform {
    /// A cyclic transform over `field`, on the CPU unless a GPU is named.
    pub fn new(field: Field) -> Self {
        Self { field, root: None, shift: None, device: crate::Device::default() }
    }

    /// As [`Builder::root`](super::Builder::root).
    pub fn root(self, root: Integer) -> Self {
        Self { root: Some(root), ..self }
    }

    /// As [`Builder::shift`](super::Builder::shift).
    pub fn shift(self, shift: Integer) -> Self {
        Self { shift: Some(shift), ..self }
    }

    /// Where to compute.
    pub fn on(self, device: &crate::Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    /// From coefficients to values. The output may replace the input.
    pub fn forward<'o>(&self, input: &Source, out: impl Into<Sink<'o>>) -> Result<()> {
        with_element!(self.field, T => self.run::<T>(Direction::Forward, input, out.into()))
    }

    /// From values to coefficients.
    pub fn inverse<'o>(&self, input: &Source, out: impl Into<Sink<'o>>) -> Result<()> {
        with_element!(self.field, T => self.run::<T>(Direction::Inverse, input, out.into()))
    }

    fn run<T: Element>(&self, direction: Direction, input: &Source, out: Sink<'_>) -> Result<()> {
        let (field, modulus) = (&self.field, self.field.0.modulus());
        let constant = |name, given: &Option<Integer>| match given {
            Some(Integer(value)) if value >= modulus => {
                Err(refusal(format!("the {name} {value} is not below the modulus {modulus}")))
            }
            given => Ok(given.as_ref().map(|value| field.element::<T>(&value.0))),
        };
        let (root, shift) = (constant("root", &self.root)?, constant("shift", &self.shift)?);
        // Reading the file takes longer than the CPU's transform, so a GPU cannot pay back.
        let device = Device::of(self.device.hardware(Job::SMALL)?)?;
        let row: Vec<T> = reading(&[input], || {
            Ok(json::integers(&input.0, |value| match value < *modulus {
                true => Ok(field.element(&value)),
                false => Err(format!("is not below the modulus {modulus}")),
            })?)
        })?;
        let mut draft = out.start(&[], false)?;

        let on = |device: &Device, mut row: Vec<T>| {
            let mut builder = Plan::builder(field.element(modulus), row.len()).device(device);
            builder = root.into_iter().fold(builder, super::Builder::root);
            builder = shift.into_iter().fold(builder, super::Builder::shift);
            let in_file =
                |cause: Error| Error::new(cause.kind(), format!("{}: {cause}", input.name()));
            let plan = builder.build().map_err(in_file)?;
            match direction {
                Direction::Forward => plan.forward(&mut row).map(|()| row),
                Direction::Inverse => plan.inverse(&mut row).map(|()| row),
            }
        };
        let on_gpu = (device.backend() != Backend::Cpu).then(|| on(&device, row.clone()));
        let row = on(&Device::cpu(), row)?;
        if on_gpu.transpose()?.is_some_and(|other| as_bytes(&other) != as_bytes(&row)) {
            let message = "the GPU's transform differs from the CPU's: run `selftest`";
            return Err(Error::new(ErrorKind::Device, message));
        }
        write(&mut draft, &row)?;
        Sink::publish([(out, draft)])
    }
}

fn write<T: Element>(out: &mut dyn Write, row: &[T]) -> std::io::Result<()> {
    let mut text = BufWriter::new(out);
    for (index, &value) in row.iter().enumerate() {
        write!(text, "{}\n \"{}\"", if index == 0 { '[' } else { ',' }, to_integer(value))?;
    }
    writeln!(text, "\n]")?;
    text.flush()
}
