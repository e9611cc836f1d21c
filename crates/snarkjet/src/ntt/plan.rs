//! Running transforms.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use snarkjet_device::vectors::{self, Direction, Mode, Operation, Order, Prepared, Transform};
use snarkjet_layout::{as_bytes, as_bytes_mut};

use super::data::{Received, Resident, View, ViewMut, ViewRef};
use super::element::to_element;
use super::{Buffer, Builder, Device, Element, Rows, refusal};
use crate::Result;

/// Values that one thread checks at a time.
const CHECKED_AT_ONCE: usize = 1 << 17;

/// A transform of one size, ready on one device. Any number of threads may use it at once.
///
/// Its tables are made once, on the device, by the first call that needs them. A call that is
/// refused changes no data.
pub struct Plan<T> {
    prepared: Box<dyn Prepared>,
    transform: Transform,
    device: Device,
    primes: Arc<[T]>,
    coefficient_order: Order,
    value_order: Order,
    checks_values: bool,
    product: Operation,
    /// If it is incomplete, the points of its pairs, in each order.
    pair_points: Option<[Box<dyn vectors::Buffer>; 2]>,
}

impl<T: Element> Plan<T> {
    pub(super) fn new(choices: Builder<T>, transform: Transform) -> Result<Self> {
        choices.device.check(&transform)?;
        let plan = Self {
            prepared: choices.device.vectors().prepare(&transform)?,
            transform,
            device: choices.device,
            primes: choices.primes.into(),
            coefficient_order: choices.coefficient_order.at_seam(),
            value_order: choices.value_order.at_seam(),
            checks_values: choices.checks_values,
            product: match choices.montgomery {
                true => Operation::MultiplyMontgomery,
                false => Operation::Multiply,
            },
            pair_points: None,
        };
        if !choices.incomplete {
            return Ok(plan);
        }
        let pair_points = Some([plan.points(Order::Natural)?, plan.points(Order::BitReversed)?]);
        // Any stream may read them.
        plan.device.synchronize()?;
        Ok(Self { pair_points, ..plan })
    }

    /// A matrix whose first column has the points in Montgomery form: the values of `x`.
    fn points(&self, order: Order) -> Result<Box<dyn vectors::Buffer>> {
        let mut x = vec![T::default(); self.matrix_len()];
        let one = self.transform.cosets()[0].field().to_montgomery(&1u8.into());
        x[self.transform.columns()] = to_element(&one);
        let mut points = self.copy(View::Host(&x))?;
        self.prepared.transform(forward(Order::Natural, order), &mut *points)?;
        Ok(points)
    }

    /// `N`, the elements in a row, or in a column.
    pub fn size(&self) -> usize {
        self.matrix_len() / self.columns()
    }

    /// The width of its matrices, which for rows is 1.
    pub fn columns(&self) -> usize {
        if self.pair_points.is_some() { 1 } else { self.transform.columns() }
    }

    fn matrix_len(&self) -> usize {
        self.transform.size() * self.transform.columns()
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// For each prime, the point `shift * root^k` of value `k`, in standard form.
    pub fn point(&self, k: usize) -> Vec<T> {
        self.transform.cosets().iter().map(|coset| to_element(&coset.point(k))).collect()
    }

    /// Checks `rows`, and copies them to the device.
    pub fn upload(&self, rows: &[T]) -> Result<Buffer<T>> {
        self.check(View::Host(rows))?;
        Ok(self.wrap(self.device.vectors().upload(as_bytes(rows))?))
    }

    /// Replaces each row's coefficients by its values: `out[k] = sum in[j] * (shift * root^k)^j`.
    pub fn forward(&self, rows: &mut (impl Rows<T> + ?Sized)) -> Result<()> {
        self.run(forward(self.coefficient_order, self.value_order), rows.view_mut())
    }

    /// Undoes [`forward`](Self::forward), the division by `N` included.
    pub fn inverse(&self, rows: &mut (impl Rows<T> + ?Sized)) -> Result<()> {
        self.run(inverse(self.value_order, self.coefficient_order), rows.view_mut())
    }

    /// `left[i] += right[i]`.
    pub fn add<R: Rows<T> + ?Sized>(&self, left: &mut R, right: &R) -> Result<()> {
        self.pointwise(Operation::Add, left.view_mut(), right.view())
    }

    /// `left[i] -= right[i]`.
    pub fn subtract<R: Rows<T> + ?Sized>(&self, left: &mut R, right: &R) -> Result<()> {
        self.pointwise(Operation::Subtract, left.view_mut(), right.view())
    }

    /// `left[i] *= right[i]`. An [incomplete](Builder::incomplete) plan multiplies pairs of values.
    pub fn multiply<R: Rows<T> + ?Sized>(&self, left: &mut R, right: &R) -> Result<()> {
        self.pointwise(self.product, left.view_mut(), right.view())
    }

    /// Multiplies each row of coefficients in `left` by that in `right`, modulo `x^N - shift^N`.
    ///
    /// That is `x^N - 1` for a cyclic plan, and `x^N + 1` for a negacyclic one. The points of an
    /// incomplete plan stand for `x^2`, so there the shift's exponent is `N / 2`.
    pub fn multiply_polynomials<R: Rows<T> + ?Sized>(&self, left: &mut R, right: &R) -> Result<()> {
        self.check_pair(left.view(), right.view())?;
        let (outer, inner) = (self.coefficient_order, opposite(self.coefficient_order));
        let mut factor = self.copy(right.view())?;
        self.prepared.transform(forward(outer, inner), &mut *factor)?;
        self.on_device(left.view_mut(), |left| {
            self.prepared.transform(forward(outer, inner), left)?;
            self.combine(self.product, inner, left, &*factor)?;
            self.prepared.transform(inverse(inner, outer), left)
        })
    }

    /// The low-degree extension: from polynomials' `values` on this plan's points to their values
    /// on those of `larger`, each side in its own plan's value order.
    ///
    /// `larger` has the same device, primes and columns, and at least this size.
    pub fn extend<R: Rows<T> + ?Sized>(&self, values: &R, larger: &Self) -> Result<R::Owned> {
        if !self.device.is_same(&larger.device) || self.primes != larger.primes {
            return Err(refusal("the two plans of an extension differ in device or primes"));
        }
        if (self.columns(), self.transform.columns())
            != (larger.columns(), larger.transform.columns())
        {
            return Err(refusal(
                "the two plans of an extension differ in columns, or one is incomplete",
            ));
        }
        let Some(log_factor) = (larger.size() / self.size()).checked_ilog2() else {
            let (from, to) = (self.size(), larger.size());
            return Err(refusal(format!("cannot extend from {from} points down to {to}")));
        };
        self.check(values.view())?;
        let mut rows = self.copy(values.view())?;
        self.prepared.transform(inverse(self.value_order, Order::BitReversed), &mut *rows)?;
        if log_factor > 0 {
            rows = self.prepared.spread(&*rows, log_factor)?;
        }
        larger.prepared.transform(forward(Order::BitReversed, larger.value_order), &mut *rows)?;
        R::Owned::receive(larger.wrap(rows))
    }

    fn run(&self, mode: Mode, rows: ViewMut<T>) -> Result<()> {
        self.check(rows.shared())?;
        match (self.prepared.on_host(), rows) {
            (Some(kernels), View::Host(rows)) => kernels.transform(mode, as_bytes_mut(rows)),
            (_, rows) => self.on_device(rows, |rows| self.prepared.transform(mode, rows))?,
        }
        Ok(())
    }

    fn pointwise(&self, operation: Operation, left: ViewMut<T>, right: ViewRef<T>) -> Result<()> {
        self.check_pair(left.shared(), right)?;
        let apply = |left, right: &dyn vectors::Buffer| {
            self.on_device(left, |left| self.combine(operation, self.value_order, left, right))
        };
        match (self.prepared.on_host(), left, right) {
            (Some(kernels), View::Host(left), View::Host(right)) => {
                let (left, right) = (as_bytes_mut(left), as_bytes(right));
                match self.pair_points(operation, self.value_order) {
                    Some(points) => {
                        let points = points.on_host().expect("they are on the plan's device");
                        kernels.multiply_pairs(operation, left, right, points);
                    }
                    None => kernels.pointwise(operation, left, right),
                }
                Ok(())
            }
            (_, left, View::Resident(right)) => apply(left, &*right.memory),
            (_, left, right) => apply(left, &*self.copy(right)?),
        }
    }

    /// `left = left operation right`, on values in `order`.
    fn combine(
        &self,
        operation: Operation,
        order: Order,
        left: &mut dyn vectors::Buffer,
        right: &dyn vectors::Buffer,
    ) -> snarkjet_device::Result<()> {
        match self.pair_points(operation, order) {
            Some(points) => self.prepared.multiply_pairs(operation, left, right, points),
            None => self.prepared.pointwise(operation, left, right),
        }
    }

    /// The points in `order`, if `operation` is a product of pairs.
    fn pair_points(&self, operation: Operation, order: Order) -> Option<&dyn vectors::Buffer> {
        let points = self.pair_points.as_ref().filter(|_| operation == self.product)?;
        Some(&*points[order as usize])
    }

    /// Does `work` on the device, taking a slice there and back.
    fn on_device(
        &self,
        rows: ViewMut<T>,
        work: impl FnOnce(&mut dyn vectors::Buffer) -> snarkjet_device::Result<()>,
    ) -> Result<()> {
        match rows {
            View::Resident(rows) => work(&mut *rows.memory)?,
            View::Host(rows) => {
                let mut memory = self.device.vectors().upload(as_bytes(rows))?;
                work(&mut *memory)?;
                pollster::block_on(memory.download(as_bytes_mut(rows)))?;
            }
        }
        Ok(())
    }

    fn copy(&self, rows: ViewRef<T>) -> Result<Box<dyn vectors::Buffer>> {
        Ok(match rows {
            View::Host(rows) => self.device.vectors().upload(as_bytes(rows))?,
            View::Resident(rows) => self.prepared.spread(&*rows.memory, 0)?,
        })
    }

    pub(super) fn wrap(&self, memory: Box<dyn vectors::Buffer>) -> Buffer<T> {
        let (device, primes) = (self.device.clone(), Arc::clone(&self.primes));
        Buffer(Resident { memory, device, primes, row_len: self.size() })
    }

    pub(super) fn check_len(&self, len: usize) -> Result<()> {
        let (each, primes) = (self.matrix_len(), self.primes.len());
        if len > 0 && len.is_multiple_of(each) && (len / each).is_multiple_of(primes) {
            return Ok(());
        }
        let units = match (self.size(), self.columns(), primes) {
            (size, 1, 1) => format!("rows of {size}"),
            (size, 1, _) => format!("rows of {size} for each of {primes} primes"),
            (size, columns, _) => format!("matrices of {size} rows and {columns} columns"),
        };
        Err(refusal(format!("the length {len} is not one or more whole {units}")))
    }

    /// Returns how many elements there are.
    fn check(&self, rows: ViewRef<T>) -> Result<usize> {
        let rows = match rows {
            View::Host(rows) => return self.check_values(rows).map(|()| rows.len()),
            View::Resident(rows) => rows,
        };
        if !rows.device.is_same(&self.device) {
            return Err(refusal("the buffer is on another device than the plan"));
        }
        if rows.primes != self.primes || (self.primes.len() > 1 && rows.row_len != self.size()) {
            return Err(refusal("the buffer's rows are modulo other primes than the plan's"));
        }
        let len = rows.memory.bytes() / size_of::<T>();
        self.check_len(len).map(|()| len)
    }

    fn check_values(&self, rows: &[T]) -> Result<()> {
        self.check_len(rows.len())?;
        if !self.checks_values {
            return Ok(());
        }
        let span = if self.primes.len() > 1 { self.size() } else { usize::MAX };
        let span = span.min(CHECKED_AT_ONCE);
        let first_bad = |(index, values): (usize, &[T])| {
            let prime = &self.primes[index * span / self.size() % self.primes.len()];
            // A loop with no early exit is vectorised, so the search waits until it must.
            let bad = values.iter().fold(false, |bad, value| bad | !value.is_below(prime));
            let offset = bad.then(|| values.iter().position(|value| !value.is_below(prime)))??;
            Some(index * span + offset)
        };
        let position = match rows.len() {
            ..=CHECKED_AT_ONCE => rows.chunks(span).enumerate().find_map(first_bad),
            _ => rows.par_chunks(span).enumerate().find_map_first(first_bad),
        };
        position.map_or(Ok(()), |position| {
            let cosets = self.transform.cosets();
            let prime = cosets[position / self.size() % cosets.len()].field().modulus();
            Err(refusal(format!("the value at index {position} is not below the modulus {prime}")))
        })
    }

    fn check_pair(&self, left: ViewRef<T>, right: ViewRef<T>) -> Result<()> {
        match (self.check(left)?, self.check(right)?) {
            (left, right) if left == right => Ok(()),
            (left, right) => Err(refusal(format!("the lengths {left} and {right} differ"))),
        }
    }
}

impl<T: Element> fmt::Debug for Plan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plan = f.debug_struct("Plan");
        plan.field("size", &self.size()).field("primes", &self.primes);
        plan.field("device", &self.device).finish_non_exhaustive()
    }
}

fn forward(input: Order, output: Order) -> Mode {
    Mode { direction: Direction::Forward, input, output }
}

fn inverse(input: Order, output: Order) -> Mode {
    Mode { direction: Direction::Inverse, input, output }
}

fn opposite(order: Order) -> Order {
    if order == Order::Natural { Order::BitReversed } else { Order::Natural }
}
