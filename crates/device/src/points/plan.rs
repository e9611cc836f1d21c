//! What a protocol asks of a device, described once per key.

use std::marker::PhantomData;

use num_bigint::BigUint;
use snarkjet_algebra::{CurveId, Group, GroupId};
use snarkjet_storage::Bytes;

use super::SparseMatrix;
use crate::DeviceError;
use crate::vectors::{Coset, MAX_LOG_SIZE};

/// A vector of a plan's domain length, in Montgomery form.
///
/// It is not `Copy`: a step that overwrites a vector consumes its handle.
#[derive(Debug)]
pub struct Vector(usize);

/// Where an MSM finds its scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The run's input.
    Input,
    /// The vector with this index, after the last step.
    Vector(usize),
}

/// Scalars in standard form: a source, from some position on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalars {
    /// What holds them.
    pub source: Source,
    /// The position of the first.
    pub start: usize,
}

impl Scalars {
    /// These scalars without the first `count`.
    pub fn skip(self, count: usize) -> Self {
        Self { start: self.start + count, ..self }
    }
}

/// Packed affine points as a file holds them: unchecked, unaligned, and often at infinity.
///
/// Bytes that are no points give a wrong sum or [`OffCurve`](crate::DeviceError::OffCurve), and
/// never a panic or a hang.
pub type Bases = Bytes;

/// One operation on vectors, which are named by index.
#[derive(Debug)]
pub enum Step {
    /// `out = matrix * input`.
    Product {
        /// A new vector.
        out: usize,
        /// One row for each element of the domain. The input may be longer than a row.
        matrix: SparseMatrix,
    },
    /// `left[i] += right[i]`.
    Add {
        /// The first term, and the result.
        left: usize,
        /// Another vector.
        right: usize,
    },
    /// `out[i] = left[i] * right[i]`.
    Multiply {
        /// A new vector.
        out: usize,
        /// The first factor.
        left: usize,
        /// The second factor.
        right: usize,
    },
    /// Replaces polynomials' values at `root^i` by their values at `shift * root^i`.
    Extend {
        /// The polynomials, each in natural order before and after.
        vectors: Vec<usize>,
        /// A root of unity whose order is the domain's length.
        root: BigUint,
        /// Not zero.
        shift: BigUint,
    },
    /// `left[i] = left[i] * right[i] - minus[i]`, left in standard form.
    MultiplySubtract {
        /// The first factor, and the result.
        left: usize,
        /// The second factor.
        right: usize,
        /// What is subtracted.
        minus: usize,
    },
}

impl Step {
    /// Where an [`Extend`](Self::Extend) of a plan evaluates.
    pub fn coset(curve: CurveId, log_domain: u32, root: BigUint, shift: BigUint) -> Coset {
        Coset::cyclic(curve.scalar_field(), 1 << log_domain, Some(root))
            .and_then(|coset| coset.shifted(shift))
            .expect("a plan's root has the domain's order, and its shift is not 0")
    }
}

/// Bases, each with the scalar at its own position.
#[derive(Debug)]
pub struct Pair {
    /// At least as many as the bases.
    pub scalars: Scalars,
    /// Points of the sum's group.
    pub bases: Bases,
}

/// One result of a plan: the sum of the MSMs of its pairs.
#[derive(Debug)]
pub struct Sum {
    /// What stage timings call it.
    pub name: &'static str,
    /// The group of the bases.
    pub group: GroupId,
    /// The MSMs.
    pub pairs: Vec<Pair>,
}

/// Names a [`Sum`] in the group `G`.
#[derive(Debug)]
pub struct SumOf<G>(usize, PhantomData<fn() -> G>);

impl<G> SumOf<G> {
    /// The sum's position in its plan.
    pub fn index(self) -> usize {
        self.0
    }
}

impl<G> Clone for SumOf<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for SumOf<G> {}

/// Steps on vectors, then sums of points, all from one input of scalars.
///
/// Protocols build it by the methods, which panic on lengths that do not agree. Backends read
/// the fields.
#[derive(Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The curve of every scalar and point.
    pub curve: CurveId,
    /// How many scalars a run takes.
    pub input_len: usize,
    /// Every vector has `2^log_domain` elements.
    pub log_domain: u32,
    /// How many vectors the steps name.
    pub vectors: usize,
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// The results, in the order in which they are wanted.
    pub sums: Vec<Sum>,
}

impl Plan {
    /// A plan that does nothing yet.
    pub fn new(curve: CurveId, input_len: usize, log_domain: u32) -> Self {
        Self { curve, input_len, log_domain, vectors: 0, steps: Vec::new(), sums: Vec::new() }
    }

    /// Fails if the steps need longer transforms than a GPU's kernels take.
    pub fn check_fits_gpu(&self) -> Result<(), DeviceError> {
        let refusal =
            || DeviceError::OutOfMemory(format!("a GPU takes 2^{MAX_LOG_SIZE} rows at most"));
        if self.log_domain > MAX_LOG_SIZE { Err(refusal()) } else { Ok(()) }
    }

    /// The run's input.
    pub fn input(&self) -> Scalars {
        Scalars { source: Source::Input, start: 0 }
    }

    /// Adds a [`Step::Product`].
    pub fn product(&mut self, matrix: SparseMatrix) -> Vector {
        assert_eq!((matrix.rows(), matrix.columns()), (1 << self.log_domain, self.input_len));
        self.define(|out| Step::Product { out, matrix })
    }

    /// Adds a [`Step::Multiply`].
    pub fn multiply(&mut self, left: &Vector, right: &Vector) -> Vector {
        self.define(|out| Step::Multiply { out, left: left.0, right: right.0 })
    }

    /// Adds a [`Step::Extend`].
    pub fn extend<const N: usize>(
        &mut self,
        vectors: [Vector; N],
        root: BigUint,
        shift: BigUint,
    ) -> [Vector; N] {
        let indices = vectors.iter().map(|vector| vector.0).collect();
        self.steps.push(Step::Extend { vectors: indices, root, shift });
        vectors
    }

    /// Adds a [`Step::MultiplySubtract`].
    pub fn multiply_subtract(&mut self, left: Vector, right: &Vector, minus: &Vector) -> Scalars {
        self.steps.push(Step::MultiplySubtract { left: left.0, right: right.0, minus: minus.0 });
        Scalars { source: Source::Vector(left.0), start: 0 }
    }

    /// Adds a [`Sum`].
    pub fn sum<G: Group>(
        &mut self,
        name: &'static str,
        pairs: impl IntoIterator<Item = (Scalars, Bases)>,
    ) -> SumOf<G> {
        assert_eq!(G::ID.curve(), self.curve);
        let pairs: Vec<_> =
            pairs.into_iter().map(|(scalars, bases)| Pair { scalars, bases }).collect();
        for Pair { scalars, bases } in &pairs {
            let available = match scalars.source {
                Source::Input => self.input_len,
                Source::Vector(_) => 1 << self.log_domain,
            };
            assert_eq!(bases.len() % G::ID.point_bytes(), 0);
            assert!(scalars.start + bases.len() / G::ID.point_bytes() <= available);
        }
        self.sums.push(Sum { name, group: G::ID, pairs });
        SumOf(self.sums.len() - 1, PhantomData)
    }

    fn define(&mut self, step: impl FnOnce(usize) -> Step) -> Vector {
        self.steps.push(step(self.vectors));
        self.vectors += 1;
        Vector(self.vectors - 1)
    }
}
