//! Checks of a backend's transforms and pointwise arithmetic.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use snarkjet_algebra::{Field, Prime, Width};

use super::{Check, Effort, Mismatch, Periodic, Running, Seeded, Verdict};
use crate::vectors::{
    Buffer, Coset, Direction, HostVectors, Mode, Operation, Order, Reference, Transform, Vectors,
    bit_reverse, evaluate,
};

type Body = fn(Subject<'_>) -> Running<'_>;

/// Primes that meet each kind of arithmetic at its limits, some of them narrower than their word.
const PRIMES: [(Width, &[u64]); 3] = [
    (Width::U16, &[40_961, 64_513, 3_329]),
    (Width::U32, &[4_293_918_721, 3_221_225_473, 1_073_479_681, 12_289]),
    (Width::U64, &[0xffff_ffff_ffe4_0001, 0x7fff_ffff_ffef_0001, 0x3fff_ffff_ffe8_0001, 786_433]),
];

/// The checks of `backend`'s vector operations, over every kind of field.
pub fn vectors(backend: &dyn Vectors, effort: Effort) -> Vec<Check<'_>> {
    let words = PRIMES.map(|(width, primes)| {
        primes
            .iter()
            .map(|&p| Field::new(p.into(), width).expect("it is prime"))
            .collect::<Vec<_>>()
    });
    let single = Prime::ALL.map(Prime::field).into_iter().chain(words.iter().flatten().cloned());
    let two_cosets = vec![Prime::Bn254.field(); 2];
    let systems = single.map(|field| vec![field]).chain(words.iter().cloned()).chain([two_cosets]);

    let mut checks = Vec::new();
    for fields in systems {
        let bits = 8 * fields[0].width().bytes();
        let name = match &fields[..] {
            [field] => Prime::of(field).map_or_else(
                || format!("{} in {bits} bits", field.modulus()),
                |prime| prime.name().to_owned(),
            ),
            _ => format!("{} cosets of {bits} bits", fields.len()),
        };
        let mut add = |what: &str, body: Body| {
            let name = format!("{name}: {what}");
            let random = Seeded::new(&name);
            let run = body(Subject { backend, fields: fields.clone(), effort, random });
            checks.push(Check { name, run });
        };
        add("transforms of each size and order", |subject| Box::pin(subject.sizes()));
        add("transforms with each split", |subject| Box::pin(subject.splits()));
        add("pointwise arithmetic and padding", |subject| Box::pin(subject.pointwise()));
        if fields.len() == 1 {
            add("columns", |subject| Box::pin(subject.columns()));
        }
        if effort == Effort::Thorough && fields.len() == 1 && fields[0].two_adicity() > 16 {
            add("large transforms", |subject| Box::pin(subject.large()));
        }
    }
    checks
}

#[derive(Clone, Copy, Debug)]
enum Points {
    Cyclic,
    Negacyclic,
    Shifted,
}

/// A backend, over the fields of one batch.
struct Subject<'a> {
    backend: &'a dyn Vectors,
    fields: Vec<Field>,
    effort: Effort,
    random: Seeded,
}

impl Subject<'_> {
    /// The sizes at which every element is compared.
    fn log_sizes(&self) -> RangeInclusive<u32> {
        let named = self.fields.len() == 1 && Prime::of(&self.fields[0]).is_some();
        let limit = match (self.effort, self.fields[0].width(), named) {
            (Effort::Quick, Width::U256, _) => 11,
            (Effort::Quick, _, false) => 13,
            (Effort::Quick, _, true) => 15,
            (Effort::Thorough, Width::U256, _) => 13,
            (Effort::Thorough, ..) => 16,
        };
        1..=self.fields.iter().map(Field::two_adicity).fold(limit, u32::min)
    }

    fn transform(&mut self, log_size: u32, points: Points) -> Transform {
        let size = 1 << log_size;
        let coset = |field: &Field| {
            let odd = self.random.next_u64() | 1;
            let root = |log_order| Some(field.pow(&field.root_of_unity(log_order)?, odd));
            let cyclic = Coset::cyclic(field.clone(), size, root(log_size));
            match (points, root(log_size + 1)) {
                (Points::Cyclic, _) => cyclic,
                (Points::Negacyclic, psi @ Some(_)) => Coset::negacyclic(field.clone(), size, psi),
                _ => cyclic?.shifted(self.random.residue(&(field.modulus() - 1u8)) + 1u8),
            }
        };
        let cosets: Result<_, _> = self.fields.iter().map(coset).collect();
        Transform::new(cosets.expect("the fields have this size"))
    }

    /// For each field: a row of random values, then one of p - 1, then rows of edge values.
    fn rows(&mut self, size: usize, groups: usize) -> Vec<u8> {
        let mut rows = Vec::new();
        for (group, field) in (0..groups).flat_map(|g| self.fields.iter().map(move |f| (g, f))) {
            let p = field.modulus();
            let edges = [p - 1u8, p - 2u8, p >> 1, 0u8.into(), 1u8.into(), u32::MAX % p];
            let edges = edges.map(|edge| field.bytes_of(&edge));
            for _ in 0..size {
                match group {
                    0 => rows.extend(field.bytes_of(&self.random.residue(p))),
                    1 => rows.extend(&edges[0]),
                    _ => rows.extend(&edges[self.random.below(edges.len())]),
                }
            }
        }
        rows
    }

    /// The values of `coefficients` by the reference, spot-checked against the definition.
    fn values(&mut self, transform: &Transform, coefficients: &[u8]) -> Result<Vec<u8>, Mismatch> {
        let (input, output) = (Order::Natural, Order::Natural);
        let mut values = coefficients.to_vec();
        let forward = Mode { direction: Direction::Forward, input, output };
        Reference.kernels(transform)?.transform(forward, &mut values);
        let (matrix_bytes, width) = (transform.matrix_bytes(), transform.width().bytes());
        let matrices = coefficients.chunks(matrix_bytes).zip(values.chunks(matrix_bytes));
        for (sides, coset) in matrices.zip(transform.cosets().iter().cycle()) {
            let column = self.random.below(transform.columns());
            let [coefficients, values] = <[_; 2]>::from(sides).map(|matrix| {
                let elements = matrix.chunks(width).skip(column).step_by(transform.columns());
                Vec::from_iter(elements.flatten().copied())
            });
            let k = self.random.below(transform.size());
            let value = BigUint::from_bytes_le(&values[k * width..][..width]);
            if value != evaluate(coset.field(), &coefficients, &coset.point(k)) {
                return Err(Mismatch::new("the reference departs from the definition"));
            }
        }
        Ok(values)
    }

    async fn sizes(mut self) -> Verdict {
        for log_size in self.log_sizes() {
            for points in [Points::Cyclic, Points::Negacyclic, Points::Shifted] {
                let transform = self.transform(log_size, points);
                // An odd batch of short rows ends inside a tile or a vector.
                let groups = if log_size < 8 { 3 + 2 * self.random.below(4) } else { 2 };
                let coefficients = self.rows(transform.size(), groups);
                let values = self.values(&transform, &coefficients)?;
                self.compare(&transform, Mode::all(), [&coefficients, &values]).await?;
            }
        }
        Ok(())
    }

    async fn splits(mut self) -> Verdict {
        let largest = *self.log_sizes().end();
        for log_size in (2..=largest).filter(|&log_size| log_size % 5 == 2 || log_size == largest) {
            let points = if log_size % 2 == 0 { Points::Cyclic } else { Points::Shifted };
            let whole = self.transform(log_size, points);
            let coefficients = self.rows(whole.size(), if log_size < 8 { 3 } else { 1 });
            let values = self.values(&whole, &coefficients)?;
            for log_sub_size in 1..log_size {
                let split = whole.clone().with_sub_size(1 << log_sub_size).expect("it is smaller");
                let modes = Mode::all().filter(|mode| mode.input != mode.output);
                self.compare(&split, modes, [&coefficients, &values]).await?;
            }
        }
        Ok(())
    }

    /// Matrices that are narrower than a vector or a run, as wide as some, and in between.
    async fn columns(mut self) -> Verdict {
        let (largest, is_thorough) = (*self.log_sizes().end(), self.effort == Effort::Thorough);
        let is_named = Prime::of(&self.fields[0]).is_some();
        // The bits of a matrix's size, with which it takes several passes of a GPU.
        let log_large = largest + u32::from(is_thorough) * 2;
        let small = [(1, 2), (1, 300), (2, 3), (4, 16), (7, 2), (7, 5), (8, 35)];
        let large = [2, 7, 32, 45].map(|columns: usize| (log_large - columns.ilog2(), columns));
        let large = large.into_iter().filter(|it| is_thorough || is_named || it.1 == 45);
        for (index, (log_size, columns)) in small.into_iter().chain(large).enumerate() {
            let points = [Points::Shifted, Points::Cyclic, Points::Negacyclic][index % 3];
            let transform = self.transform(log_size.min(largest), points);
            let transform = transform.with_columns(columns).expect("they are few");
            let len = transform.size() * columns;
            let coefficients = self.rows(len, if len < 1 << 10 { 3 } else { 1 });
            let values = self.values(&transform, &coefficients)?;
            self.compare(&transform, Mode::all(), [&coefficients, &values]).await?;
            if log_size < 8 {
                self.arithmetic(&transform).await?;
            }
        }
        Ok(())
    }

    /// Runs `modes` between coefficients and their values, both given in natural order.
    async fn compare(
        &self,
        transform: &Transform,
        modes: impl Iterator<Item = Mode>,
        sides: [&[u8]; 2],
    ) -> Verdict {
        let prepared = self.backend.prepare(transform)?;
        let reversed = sides.map(|side| bit_reversed(transform, side));
        let side = |index: usize, order| match order {
            Order::Natural => sides[index],
            Order::BitReversed => &reversed[index],
        };
        for mode in modes {
            let from = usize::from(mode.direction == Direction::Inverse);
            let mut rows = self.backend.upload(side(from, mode.input))?;
            prepared.transform(mode, &mut *rows)?;
            let split = transform.log_sub_size().map_or(String::new(), |m| format!(", M = 2^{m}"));
            let shift = transform.cosets()[0].shift();
            let what = format!("{mode:?}, shift {shift}{split}");
            expect(transform, &*rows, side(1 - from, mode.output), &what).await?;
        }
        Ok(())
    }

    /// The remaining sizes up to 64 MiB, the odd ones split evenly: spot values, then the way back
    /// in full. `ntt bench` checks any larger size in the same way.
    async fn large(mut self) -> Verdict {
        let field = &self.fields[0];
        let largest = field.two_adicity().min(26 - field.width().bytes().ilog2());
        for log_size in self.log_sizes().end() + 1..=largest {
            let points = [Points::Cyclic, Points::Negacyclic, Points::Shifted];
            let mut transform = self.transform(log_size, points[log_size as usize % 3]);
            if log_size % 2 == 1 {
                transform =
                    transform.with_sub_size(1 << log_size.div_ceil(2)).expect("it is smaller");
            }
            let prepared = self.backend.prepare(&transform)?;
            let polynomial = Periodic::new(&transform.cosets()[0], &mut self.random);
            for mode in Mode::all().filter(|mode| mode.direction == Direction::Forward) {
                let coefficients = polynomial.coefficients(mode.input);
                let mut rows = self.backend.upload(&coefficients)?;
                prepared.transform(mode, &mut *rows)?;
                polynomial.check(&download(&*rows).await?, mode.output, &mut self.random)?;
                let (input, output) = (mode.output, mode.input);
                let back = Mode { direction: Direction::Inverse, input, output };
                prepared.transform(back, &mut *rows)?;
                expect(&transform, &*rows, &coefficients, &format!("{back:?}")).await?;
            }
        }
        Ok(())
    }

    async fn pointwise(mut self) -> Verdict {
        for log_size in [1, 3, 8] {
            let transform = self.transform(log_size, Points::Cyclic);
            self.arithmetic(&transform).await?;
        }
        Ok(())
    }

    async fn arithmetic(&mut self, transform: &Transform) -> Verdict {
        let len = transform.size() * transform.columns();
        let [left, right, points] = [5, 5, 1].map(|groups| self.rows(len, groups));
        let mut outcomes = Vec::new();
        for backend in [self.backend, &Reference] {
            let (prepared, right) = (backend.prepare(transform)?, backend.upload(&right)?);
            let spread = prepared.spread(&*right, transform.log_size().min(3))?;
            let mut buffers = vec![("Spread".to_owned(), spread)];
            for operation in Operation::ALL {
                let mut rows = backend.upload(&left)?;
                prepared.pointwise(operation, &mut *rows, &*right)?;
                buffers.push((format!("{operation:?}"), rows));
            }
            let products = [Operation::Multiply, Operation::MultiplyMontgomery];
            for product in products.into_iter().filter(|_| transform.columns() == 2) {
                let mut rows = backend.upload(&left)?;
                prepared.multiply_pairs(
                    product,
                    &mut *rows,
                    &*right,
                    &*backend.upload(&points)?,
                )?;
                buffers.push((format!("{product:?} of pairs"), rows));
            }
            outcomes.push(buffers);
        }
        for ((name, got), (_, wanted)) in outcomes[0].iter().zip(&outcomes[1]) {
            expect(transform, &**got, &download(&**wanted).await?, name).await?;
        }
        Ok(())
    }
}

fn bit_reversed(transform: &Transform, rows: &[u8]) -> Vec<u8> {
    let width = transform.line_bytes();
    let mut reversed = Vec::with_capacity(rows.len());
    for row in rows.chunks(transform.matrix_bytes()) {
        for i in 0..transform.size() {
            reversed.extend(&row[bit_reverse(i, transform.log_size()) * width..][..width]);
        }
    }
    reversed
}

async fn download(buffer: &dyn Buffer) -> Result<Vec<u8>, Mismatch> {
    let mut bytes = vec![0; buffer.bytes()];
    buffer.download(&mut bytes).await?;
    Ok(bytes)
}

async fn expect(transform: &Transform, got: &dyn Buffer, wanted: &[u8], what: &str) -> Verdict {
    let got = download(got).await?;
    if got == wanted {
        return Ok(());
    }
    let byte = got.iter().zip(wanted).take_while(|(got, wanted)| got == wanted).count();
    let (size, columns) = (transform.size(), transform.columns());
    let (matrix, element) = (byte / transform.matrix_bytes(), byte / transform.width().bytes());
    let position = element % (size * columns);
    Err(Mismatch::new(format!(
        "{size} x {columns}, {what}: matrix {matrix} is wrong at {position}"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_conforms_in_every_order() {
        let checks = vectors(&Reference, Effort::Quick).into_iter();
        let small = |name: &str| name.starts_with("3 cosets of 16");
        crate::conformance::assert_all(checks.filter(|check| small(check.name())));
    }
}
