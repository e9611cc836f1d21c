use num_bigint::BigUint;
use snarkjet_algebra::Prime;
use snarkjet_cuda::Cuda;
use snarkjet_cuda::driver::{Buffer, Priority, Stream};
use snarkjet_cuda::ntt::{CudaVectors, Resampler, Tables};
use snarkjet_device::conformance::{self, Effort, Periodic, Seeded};
use snarkjet_device::points::{Resampling, Weights};
use snarkjet_device::vectors::{
    Coset, Direction, HostVectors, Mode, Order, Reference, Transform, Vectors,
};

use crate::emulated::{on_emulator, on_emulator_with};

fn stream(cuda: &Cuda) -> Stream {
    Stream::new(cuda.gpu(), Priority::default()).unwrap()
}

fn conforms(shared_kibibytes: u32, wanted: impl Fn(&str) -> bool) {
    on_emulator_with(("SNARKJET_EMULATOR_SHARED_KIB", &shared_kibibytes.to_string()), |cuda| {
        let device = CudaVectors::new(cuda, stream(cuda));
        let checks = conformance::vectors(&device, Effort::Quick);
        conformance::assert_all(checks.into_iter().filter(|check| wanted(check.name())));
    });
}

#[test]
fn the_named_primes_conform_in_the_largest_tiles() {
    conforms(99, |name| !name.contains(" bits"));
}

#[test]
fn other_primes_and_residue_systems_conform_on_the_oldest_card() {
    conforms(64, |name| name.contains(" bits"));
}

/// The quick checks stop short of these, which take the largest tiles, three passes and deep strips.
#[test]
fn long_rows_have_the_values_of_the_definition_in_both_orders() {
    on_emulator_with(("SNARKJET_EMULATOR_SHARED_KIB", "99"), |cuda| {
        let (device, mut random) = (CudaVectors::new(cuda, stream(cuda)), Seeded::new("long rows"));
        for prime in [Prime::BabyBear, Prime::Goldilocks] {
            let coset = Coset::negacyclic(prime.field(), 1 << 21, None).unwrap();
            let polynomial = Periodic::new(&coset, &mut random);
            let prepared = device.prepare(&Transform::new(vec![coset])).unwrap();
            let (natural, coefficients) = (Order::Natural, polynomial.coefficients(Order::Natural));
            let mut rows = device.upload(&coefficients).unwrap();
            let mut run = |direction, input, output| {
                let mut got = vec![0; coefficients.len()];
                prepared.transform(Mode { direction, input, output }, &mut *rows).unwrap();
                pollster::block_on(rows.download(&mut got)).map(|()| got).unwrap()
            };
            for order in [natural, Order::BitReversed] {
                let values = run(Direction::Forward, natural, order);
                polynomial.check(&values, order, &mut random).unwrap();
                assert!(run(Direction::Inverse, order, natural) == coefficients, "{order:?}");
            }
        }
    });
}

#[test]
fn an_extension_is_an_inverse_and_a_shifted_forward_transform() {
    on_emulator(|cuda| {
        let (stream, mut random) = (stream(cuda), Seeded::new("extension"));
        for log_size in 1..=13 {
            let field = [Prime::Bn254, Prime::Bls12_381][log_size / 2 % 2].field();
            let subgroup = Coset::cyclic(field.clone(), 1 << log_size, None).unwrap();
            let coset = subgroup.clone().shifted(random.residue(field.modulus())).unwrap();
            let mut values: Vec<BigUint> = vec![field.modulus() - 1u8; 1 << log_size];
            values.extend((0..2 << log_size).map(|_| random.residue(field.modulus())));
            let values: Vec<u8> = values.iter().flat_map(|value| field.bytes_of(value)).collect();

            let mut wanted = values.clone();
            for (coset, direction) in
                [(&subgroup, Direction::Inverse), (&coset, Direction::Forward)]
            {
                let mode = Mode { direction, input: Order::Natural, output: Order::Natural };
                let reference = Reference.kernels(&Transform::new(vec![coset.clone()])).unwrap();
                reference.transform(mode, &mut wanted);
            }
            for (tables, vectors_held) in [(Tables::Full, 2), (Tables::Compact, 1)] {
                let (root, weights) =
                    (coset.root().clone(), Weights::Powers(coset.shift().clone()));
                let resampling = Resampling { log_size: log_size as u32, root, weights };
                let extension = Resampler::new(cuda, field.clone(), &resampling, tables).unwrap();
                let held = (extension.device_bytes() as f64 / (32 << log_size) as f64).round();
                assert!(log_size < 10 || held == vectors_held.into());
                let buffer = Buffer::new(cuda.gpu(), values.len()).unwrap();
                stream.write(buffer.address(), &values).unwrap();
                extension.enqueue(&stream, [buffer.address(); 2], 3 << log_size).unwrap();
                let mut got = vec![0; values.len()];
                stream.read(&mut got, buffer.address()).unwrap();
                assert!(got == wanted, "2^{log_size}, {tables:?}");
            }
        }
    });
}
