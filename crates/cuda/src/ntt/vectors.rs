//! The vectors half of the seam, on one stream.

use std::any::Any;
use std::future::ready;
use std::sync::{Arc, OnceLock};

use snarkjet_device::vectors::{
    self, Coset, Direction, Mode, Operation, Order, Prepared, Transform, Vectors, get_or_try_init,
};
use snarkjet_device::{Pending, Result};

use super::forms::Form;
use super::launcher::{Launcher, Rows};
use super::pointwise::Step;
use super::registers::RegisterPasses;
use super::sources::Arithmetic;
use super::tables::{Route, Scale, Twiddles};
use super::tiles::TilePasses;
use crate::Cuda;
use crate::driver::{Address, Buffer, Stream};

/// A card and the stream that all work on its buffers goes to. Clones share both.
///
/// A transform's tables are complete before they are used, so it serves any stream of its card.
#[derive(Clone)]
pub struct CudaVectors {
    cuda: Cuda,
    stream: Arc<Stream>,
}

impl CudaVectors {
    /// Works on `stream`, which is one of `cuda`'s card.
    pub fn new(cuda: &Cuda, stream: Stream) -> Self {
        Self { cuda: cuda.clone(), stream: Arc::new(stream) }
    }

    /// The card.
    pub fn cuda(&self) -> &Cuda {
        &self.cuda
    }

    /// Where the work goes.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// A caller's memory as a buffer, which is neither wiped nor freed.
    pub fn adopt(&self, address: Address, bytes: usize) -> Box<dyn vectors::Buffer> {
        Box::new(CudaRows { device: self.clone(), address, bytes, owned: None })
    }

    /// Where one of this backend's buffers starts.
    pub fn address(buffer: &dyn vectors::Buffer) -> Address {
        CudaRows::of(buffer).address
    }

    fn allocate(&self, bytes: usize) -> Result<Box<CudaRows>> {
        let memory = Buffer::new(self.cuda.gpu(), bytes)?;
        let address = memory.address();
        Ok(Box::new(CudaRows { device: self.clone(), address, bytes, owned: Some(memory) }))
    }
}

impl Vectors for CudaVectors {
    fn upload(&self, bytes: &[u8]) -> Result<Box<dyn vectors::Buffer>> {
        let buffer = self.allocate(bytes.len())?;
        self.cuda.staging().secret().upload(&self.stream, buffer.address, bytes)?;
        Ok(buffer)
    }

    fn prepare(&self, transform: &Transform) -> Result<Box<dyn Prepared>> {
        Ok(Box::new(CudaTransform::new(self, transform)?))
    }

    fn finish(&self) -> Pending<'_, ()> {
        Box::pin(ready(self.stream.synchronize()))
    }
}

struct CudaRows {
    device: CudaVectors,
    address: Address,
    bytes: usize,
    owned: Option<Buffer>,
}

impl CudaRows {
    fn of(buffer: &dyn vectors::Buffer) -> &Self {
        let buffer: &dyn Any = buffer;
        buffer.downcast_ref().expect("the buffer is on a CUDA device")
    }
}

impl vectors::Buffer for CudaRows {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn download<'a>(&'a self, out: &'a mut [u8]) -> Pending<'a, ()> {
        assert_eq!(out.len(), self.bytes);
        let mut channel = self.device.cuda.staging().secret();
        Box::pin(ready(channel.download(&self.device.stream, out, self.address)))
    }
}

impl Drop for CudaRows {
    fn drop(&mut self) {
        if self.owned.is_some() {
            // A device that has failed cannot be wiped, and cannot be read either.
            let stream = &self.device.stream;
            let _ = stream.zero(self.address, self.bytes).and_then(|()| stream.synchronize());
        }
    }
}

enum Passes {
    Registers(Box<RegisterPasses>),
    Tiles(Box<TilePasses>),
}

impl Passes {
    /// The fastest that serve `transform`.
    fn new(cuda: &Cuda, transform: &Transform) -> Result<Self> {
        let shared_bytes = cuda.gpu().card().shared_memory;
        Ok(match Form::of(transform, shared_bytes) {
            Some(form) => Self::Registers(RegisterPasses::new(cuda, transform, form)?.into()),
            None => {
                let shape = Arithmetic::of(transform).shape(transform, shared_bytes);
                Self::Tiles(TilePasses::new(cuda, transform, shape)?.into())
            }
        })
    }
}

/// A transform whose tables are made as modes first need them.
pub(crate) struct CudaTransform {
    device: CudaVectors,
    launcher: Launcher,
    passes: Passes,
    has_shift: bool,
    /// By direction, and then by whether the shift is folded in.
    twiddles: [[OnceLock<Twiddles>; 2]; 2],
    scales: [[OnceLock<Scale>; 2]; 2],
}

impl CudaTransform {
    pub(crate) fn new(device: &CudaVectors, transform: &Transform) -> Result<Self> {
        let (launcher, passes) = rayon::join(
            || Launcher::new(&device.cuda, &device.stream, transform),
            || Passes::new(&device.cuda, transform),
        );
        Ok(Self {
            device: device.clone(),
            launcher: launcher?,
            passes: passes?,
            has_shift: !transform.cosets().iter().all(Coset::is_cyclic),
            twiddles: Default::default(),
            scales: Default::default(),
        })
    }

    /// Makes the tables for `mode` now, and gives the memory of all that have been made.
    #[cfg(feature = "curves")]
    pub(crate) fn prepare(&self, mode: Mode) -> Result<u64> {
        self.route(mode)?;
        let twiddles = self.twiddles.as_flattened().iter().flat_map(OnceLock::get);
        let scales = self.scales.as_flattened().iter().flat_map(OnceLock::get);
        Ok(twiddles.map(Twiddles::bytes).chain(scales.map(Scale::bytes)).sum::<usize>() as u64)
    }

    fn rows(&self, buffer: &dyn vectors::Buffer) -> Rows {
        let transform = &self.launcher.transform;
        assert_eq!(buffer.bytes() % (transform.matrix_bytes() * transform.cosets().len()), 0);
        Rows {
            address: CudaVectors::address(buffer),
            count: buffer.bytes() / transform.matrix_bytes(),
        }
    }

    /// Makes a table on this plan's stream, and waits for it, since any stream may read it.
    fn tabulate<T>(&self, make: impl FnOnce(&Launcher, &Stream) -> Result<T>) -> Result<T> {
        let table = make(&self.launcher, &self.device.stream)?;
        self.device.stream.synchronize().map(|()| table)
    }

    /// What is left to do to the coefficients, beside twiddles that hold the shift or do not.
    fn scale(&self, direction: Direction, folded: bool) -> Result<Option<&Scale>> {
        let shifts = self.has_shift && !folded;
        if direction == Direction::Forward && !shifts {
            return Ok(None);
        }
        let series = |coset: &Coset| match direction {
            Direction::Inverse if folded => [coset.size_inverse(), 1u8.into()],
            _ => coset.scaling(direction),
        };
        let bits = self.launcher.transform.log_size();
        let make =
            || self.tabulate(|launcher, on| Scale::new(launcher, on, [bits, bits / 2], series));
        get_or_try_init(&self.scales[direction as usize][usize::from(folded)], make).map(Some)
    }

    fn route(&self, Mode { direction, input, output }: Mode) -> Result<Route<'_>> {
        let forward = direction == Direction::Forward;
        // The passes flip the order. Where a reversal must undo that, it is placed so that they
        // meet the coefficients in natural order, which lets the twiddles hold the shift. With no
        // shift they go down, which is faster.
        let goes_down =
            if input == output { forward || !self.has_shift } else { input == Order::Natural };
        let folded = self.has_shift && goes_down == forward;
        let make = || {
            let extent = match &self.passes {
                Passes::Registers(passes) => passes.extent(&self.launcher.transform),
                Passes::Tiles(passes) => passes.extent(&self.launcher.transform),
            };
            self.tabulate(|launcher, on| Twiddles::new(launcher, on, extent, direction, folded))
        };
        let twiddles =
            get_or_try_init(&self.twiddles[direction as usize][usize::from(folded)], make)?;
        Ok(Route {
            down: goes_down.then_some(twiddles),
            scale: self.scale(direction, folded)?,
            up: (!goes_down).then_some(twiddles),
        })
    }

    /// Enqueues the transform of `count` rows.
    pub(crate) fn enqueue(
        &self,
        stream: &Stream,
        mode: Mode,
        address: Address,
        count: usize,
    ) -> Result<()> {
        let (Mode { input, output, .. }, route) = (mode, self.route(mode)?);
        let (rows, goes_down) = (Rows { address, count }, route.down.is_some());
        let launcher = &self.launcher;
        if let Passes::Registers(passes) = &self.passes
            && [input, output] == [Order::Natural; 2]
            && launcher.transform.columns() == 1
        {
            return passes.run(launcher, stream, rows, route, true);
        }
        if goes_down != (input == Order::Natural) {
            launcher.reverse(stream, rows)?;
        }
        match &self.passes {
            Passes::Registers(passes) => passes.run(launcher, stream, rows, route, false)?,
            Passes::Tiles(passes) => passes.run(launcher, stream, rows, address, route)?,
        }
        if goes_down == (output == Order::Natural) {
            launcher.reverse(stream, rows)?;
        }
        Ok(())
    }
}

impl Prepared for CudaTransform {
    fn transform(&self, mode: Mode, rows: &mut dyn vectors::Buffer) -> Result<()> {
        let Rows { address, count } = self.rows(rows);
        self.enqueue(CudaRows::of(rows).device.stream(), mode, address, count)
    }

    fn pointwise(
        &self,
        operation: Operation,
        left: &mut dyn vectors::Buffer,
        right: &dyn vectors::Buffer,
    ) -> Result<()> {
        assert_eq!(left.bytes(), right.bytes());
        let (stream, operand) = (CudaRows::of(left).device.stream(), CudaVectors::address(right));
        let len = left.bytes() / self.launcher.transform.width().bytes();
        let step = Step { operation, operand, is_single: false };
        self.launcher.pointwise.enqueue(stream, [self.rows(left).address; 2], len, &[step])
    }

    fn multiply_pairs(
        &self,
        product: Operation,
        left: &mut dyn vectors::Buffer,
        right: &dyn vectors::Buffer,
        points: &dyn vectors::Buffer,
    ) -> Result<()> {
        assert_eq!(left.bytes(), right.bytes());
        let (stream, operands) = (CudaRows::of(left).device.stream(), [right, points]);
        self.launcher.multiply_pairs(
            stream,
            product,
            self.rows(left),
            operands.map(CudaVectors::address),
        )
    }

    fn spread(
        &self,
        rows: &dyn vectors::Buffer,
        log_factor: u32,
    ) -> Result<Box<dyn vectors::Buffer>> {
        let device = &CudaRows::of(rows).device;
        let spread = device.allocate(rows.bytes() << log_factor)?;
        self.launcher.spread(&device.stream, spread.address, self.rows(rows), log_factor)?;
        Ok(spread)
    }
}
