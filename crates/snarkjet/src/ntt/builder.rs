//! Describing a transform.

use snarkjet_algebra::Field;
use snarkjet_device::vectors::{self, Coset, Transform};

use super::element::to_integer;
use super::{Device, Element, Plan, primes, refusal};
use crate::Result;

/// The most primes in a plan: a launch has a row of blocks for each.
const MOST_PRIMES: usize = 65_535;

/// Where a row keeps its elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// Element `i` is at position `i`.
    #[default]
    Natural,
    /// Element `i` is at the position whose `log N` bits are those of `i`, back to front.
    BitReversed,
}

impl Order {
    pub(crate) fn at_seam(self) -> vectors::Order {
        match self {
            Self::Natural => vectors::Order::Natural,
            Self::BitReversed => vectors::Order::BitReversed,
        }
    }
}

/// The choices of a [`Plan`]. By default it is cyclic, in natural order on both sides, in standard
/// form and on the CPU. Roots and shifts are always in standard form.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder<T> {
    pub(super) primes: Vec<T>,
    pub(super) coefficient_order: Order,
    pub(super) value_order: Order,
    pub(super) montgomery: bool,
    pub(super) checks_values: bool,
    pub(super) device: Device,
    pub(super) incomplete: bool,
    size: usize,
    columns: usize,
    roots: Option<Vec<T>>,
    shifts: Option<Vec<T>>,
    negacyclic: bool,
    sub_size: Option<usize>,
}

impl<T: Element> Plan<T> {
    /// Starts a plan for rows of `size` elements modulo `prime`.
    ///
    /// The size is a power of two from 2 to 2^28 that divides `prime - 1`. A [`U256`](super::U256)
    /// prime is one of the two that are built in.
    pub fn builder(prime: T, size: usize) -> Builder<T> {
        Self::rns_builder(&[prime], size)
    }

    /// Starts a plan for a residue number system: row `r` is modulo `primes[r % primes.len()]`.
    ///
    /// A batch then has a multiple of `primes.len()` rows.
    pub fn rns_builder(primes: &[T], size: usize) -> Builder<T> {
        Builder {
            primes: primes.to_vec(),
            coefficient_order: Order::Natural,
            value_order: Order::Natural,
            montgomery: false,
            checks_values: true,
            device: Device::cpu(),
            incomplete: false,
            size,
            columns: 1,
            roots: None,
            shifts: None,
            negacyclic: false,
            sub_size: None,
        }
    }
}

impl Plan<u16> {
    /// Starts a plan for ML-KEM's polynomials of 256 coefficients, with the values of FIPS 203 in its
    /// order: `forward` is its NTT, `inverse` its NTT^-1, and `multiply` its MultiplyNTTs.
    pub fn ml_kem() -> Builder<u16> {
        let complete = Self::builder(primes::ML_KEM, 256).negacyclic().root(17);
        complete.incomplete().value_order(Order::BitReversed)
    }
}

impl Plan<u32> {
    /// Starts a plan for ML-DSA's polynomials of 256 coefficients, with the values of FIPS 204 in its
    /// order: `forward` is its NTT, `inverse` its NTT^-1, and `multiply` its MultiplyNTT.
    pub fn ml_dsa() -> Builder<u32> {
        Self::builder(primes::ML_DSA, 256).negacyclic().root(1753).value_order(Order::BitReversed)
    }
}

impl<T: Element> Builder<T> {
    /// The root of unity: of order `N`, or of order `2N` for a negacyclic plan.
    ///
    /// By default it is `g^((p - 1) / order)`, where `g` is the least quadratic non-residue.
    pub fn root(self, root: T) -> Self {
        self.roots(&[root])
    }

    /// A [`root`](Self::root) for each prime.
    pub fn roots(self, roots: &[T]) -> Self {
        Self { roots: Some(roots.to_vec()), ..self }
    }

    /// Multiplies every point by `shift`, which is not 0: the transform is on a coset.
    pub fn shift(self, shift: T) -> Self {
        self.shifts(&[shift])
    }

    /// A [`shift`](Self::shift) for each prime.
    pub fn shifts(self, shifts: &[T]) -> Self {
        Self { shifts: Some(shifts.to_vec()), ..self }
    }

    /// Takes point `k` to be `psi^(2k + 1)`, where `psi` is the root of order `2N`. Products of
    /// polynomials are then modulo `x^N + 1`.
    pub fn negacyclic(self) -> Self {
        Self { negacyclic: true, ..self }
    }

    /// Transforms the columns of row-major matrices that have `N` rows of `columns` elements.
    ///
    /// The plan has one prime, and a matrix at most 2^31 elements. An order is then that of the rows.
    pub fn columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }

    /// Leaves out the last layer, so that the root needs only half its order. The plan has one prime.
    ///
    /// There are then `N / 2` points, and value `k` is a pair: the residue modulo `x^2 - point(k)`,
    /// with its constant first. An order is that of the pairs, and [`Plan::multiply`] multiplies them.
    pub fn incomplete(self) -> Self {
        Self { incomplete: true, ..self }
    }

    /// The order of the forward transform's input and the inverse's output.
    pub fn coefficient_order(self, coefficient_order: Order) -> Self {
        Self { coefficient_order, ..self }
    }

    /// The order of the forward transform's output and the inverse's input.
    ///
    /// A transform is fastest when its two sides differ in order.
    pub fn value_order(self, value_order: Order) -> Self {
        Self { value_order, ..self }
    }

    /// Says that the data is in Montgomery form, and keeps it so.
    ///
    /// Transforms convert nothing in either form. Products are cheaper in this one.
    pub fn montgomery(self) -> Self {
        Self { montgomery: true, ..self }
    }

    /// Says that every value is below its prime, which spares each call on a slice one reading of
    /// it. A value that is not then gives a wrong result instead of an error.
    pub fn assume_reduced(self) -> Self {
        Self { checks_values: false, ..self }
    }

    /// Makes a GPU split the transform as `N = M x K`, with `M = sub_size` points in its contiguous
    /// pass. It is a power of two from 2 to `N / 2`, and changes only the speed of complete rows.
    pub fn sub_size(self, sub_size: usize) -> Self {
        Self { sub_size: Some(sub_size), ..self }
    }

    /// Where to run.
    pub fn device(self, device: &Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    /// Checks the choices, and loads the device's kernels. A GPU must then solve a known problem.
    pub fn build(self) -> Result<Plan<T>> {
        snarkjet_device::threads::start_pool()?;
        let count = self.primes.len();
        if !(1..=MOST_PRIMES).contains(&count) {
            return Err(refusal(format!("a plan has 1 to {MOST_PRIMES} primes, not {count}")));
        }
        if size_of::<T>() > 8 && self.primes.iter().any(|prime| *prime != self.primes[0]) {
            return Err(refusal("a plan cannot mix primes of 256 bits"));
        }
        for (name, given) in [("root", &self.roots), ("shift", &self.shifts)] {
            if let Some(given) = given.as_ref().map(Vec::len).filter(|given| *given != count) {
                let text =
                    format!("each of the {count} primes needs one {name}, but {given} were given");
                return Err(refusal(text));
            }
        }
        if self.incomplete && (self.columns != 1 || self.size < 4 || !self.size.is_power_of_two()) {
            return Err(refusal(
                "an incomplete transform is of rows, whose size is a power of two from 4",
            ));
        }
        // Its even and its odd coefficients are two columns, which it transforms apart.
        let (size, columns) =
            if self.incomplete { (self.size / 2, 2) } else { (self.size, self.columns) };
        let cosets = (0..count).map(|i| self.coset(i, size)).collect::<Result<_>>()?;
        let transform = Transform::new(cosets).with_columns(columns).map_err(refusal)?;
        let transform = match self.sub_size.filter(|_| columns == 1) {
            Some(sub_size) => transform.with_sub_size(sub_size).map_err(refusal)?,
            None => transform,
        };
        Plan::new(self, transform)
    }

    fn coset(&self, index: usize, size: usize) -> Result<Coset> {
        let field = Field::new(to_integer(self.primes[index]), T::WIDTH).map_err(refusal)?;
        let pick = |given: &Option<Vec<T>>| given.as_ref().map(|given| to_integer(given[index]));
        let points = if self.negacyclic { Coset::negacyclic } else { Coset::cyclic };
        let coset = points(field, size, pick(&self.roots)).map_err(refusal)?;
        match pick(&self.shifts) {
            Some(shift) => coset.shifted(shift).map_err(refusal),
            None => Ok(coset),
        }
    }
}
