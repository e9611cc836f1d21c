use std::fmt::Debug;
use std::process::Command;

use snarkjet::ntt::{Device, Order, Plan, primes};
use snarkjet::{ErrorKind, Result};

use crate::emulated::on_emulator;

const PRIMES: [u64; 2] = [0xffff_ffff_ffe4_0001, 7681];
const ORDERS: [Order; 2] = [Order::Natural, Order::BitReversed];

fn mul(a: u64, b: u64, p: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(p)) as u64
}

fn add(a: u64, b: u64, p: u64) -> u64 {
    ((u128::from(a) + u128::from(b)) % u128::from(p)) as u64
}

/// Four rows, which take turns between the primes.
fn rows(size: usize, seed: u64) -> Vec<u64> {
    let value = |i: usize| (i as u64 + seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..4 * size).map(|i| value(i) % PRIMES[i / size % 2]).collect()
}

fn ordered(rows: &[u64], size: usize, order: Order) -> Vec<u64> {
    let reverse = |i: usize| i / size * size + (i.reverse_bits() >> (usize::BITS - size.ilog2()));
    (0..rows.len()).map(|i| rows[if order == Order::Natural { i } else { reverse(i) }]).collect()
}

/// The definition: rows of `size` coefficients, at each of the plan's points.
fn values(plan: &Plan<u64>, coefficients: &[u64], size: usize) -> Vec<u64> {
    let row = |(r, row): (usize, &[u64])| {
        let p = PRIMES[r % 2];
        let at = |x| row.iter().rfold(0, |sum, &term| add(mul(sum, x, p), term, p));
        (0..plan.size()).map(|k| at(plan.point(k)[r % 2])).collect::<Vec<_>>()
    };
    coefficients.chunks(size).enumerate().flat_map(row).collect()
}

fn transforms_follow_the_definition(device: &Device) -> Result<()> {
    for (coefficient_order, value_order) in ORDERS.into_iter().flat_map(|c| ORDERS.map(|v| (c, v)))
    {
        let builder = Plan::rns_builder(&PRIMES, 16).shifts(&[3, 5]).sub_size(4).device(device);
        let plan = builder.coefficient_order(coefficient_order).value_order(value_order).build()?;
        assert_eq!(plan.point(0), [3, 5]);
        let input = ordered(&rows(16, 1), 16, coefficient_order);
        let output = ordered(&values(&plan, &rows(16, 1), 16), 16, value_order);

        let (mut slice, mut buffer) = (input.clone(), plan.upload(&input)?);
        plan.forward(&mut slice[..])?;
        plan.forward(&mut buffer)?;
        assert_eq!([&slice, &buffer.to_vec()?], [&output; 2]);
        plan.inverse(&mut slice)?;
        plan.inverse(&mut buffer)?;
        assert_eq!([&slice, &buffer.to_vec()?], [&input; 2]);

        let larger = Plan::rns_builder(&PRIMES, 64).negacyclic().device(device).build()?;
        let extended = values(&larger, &rows(16, 1), 16);
        assert_eq!(plan.extend(&output, &larger)?, extended);
        assert_eq!(plan.extend(&plan.upload(&output)?, &larger)?.to_vec()?, extended);
    }
    Ok(())
}

fn arithmetic_follows_the_schoolbook(device: &Device) -> Result<()> {
    let (a, b, prime) = (rows(8, 2), rows(8, 3), |i: usize| PRIMES[i / 8 % 2]);
    let each = |f: &dyn Fn(usize, u64) -> u64| (0..32).map(|i| f(i, prime(i))).collect::<Vec<_>>();
    let coefficient = |i: usize, p| {
        let (row, k) = (i / 8 * 8, i % 8);
        let factor = |j| if j <= k { b[row + k - j] } else { p - b[row + 8 + k - j] };
        (0..8).fold(0, |sum, j| add(sum, mul(a[row + j], factor(j), p), p))
    };
    let wanted = [
        each(&|i, p| add(a[i], b[i], p)),
        each(&|i, p| add(a[i], p - b[i], p)),
        each(&|i, p| mul(a[i], b[i], p)),
        each(&coefficient),
    ];
    for (order, montgomery) in [(Order::Natural, false), (Order::BitReversed, true)] {
        let builder = Plan::rns_builder(&PRIMES, 8).negacyclic().coefficient_order(order);
        let plan =
            if montgomery { builder.montgomery() } else { builder }.device(device).build()?;
        let r = |p: u64| if montgomery { p.wrapping_neg() } else { 1 };
        let stored = |rows: &[u64]| ordered(&each(&|i, p| mul(rows[i], r(p), p)), 8, order);
        let on_slices = [Plan::add, Plan::subtract, Plan::multiply, Plan::multiply_polynomials];
        let on_buffers = [Plan::add, Plan::subtract, Plan::multiply, Plan::multiply_polynomials];
        for (i, wanted) in wanted.iter().enumerate() {
            let (mut slice, mut buffer) = (stored(&a), plan.upload(&stored(&a))?);
            let right = plan.upload(&stored(&b))?;
            on_slices[i](&plan, &mut slice, &stored(&b))?;
            on_buffers[i](&plan, &mut buffer, &right)?;
            assert_eq!([slice, buffer.to_vec()?], [stored(wanted), stored(wanted)], "{i}");
            assert_eq!(right.to_vec()?, stored(&b));
        }
    }
    Ok(())
}

/// Each column, and the even and the odd half of an incomplete row, is transformed as a row is.
fn columns_are_like_rows(device: &Device) -> Result<()> {
    let transposed = |matrices: &[u64], height: usize, width: usize| {
        let source = |i: usize| i - i % (height * width) + i % height * width + i / height % width;
        Vec::from_iter((0..matrices.len()).map(|i| matrices[source(i)]))
    };
    for (width, order) in [(2, Order::BitReversed), (11, Order::Natural)] {
        let builder = |size| Plan::builder(PRIMES[0], size).shift(size as u64).value_order(order);
        let on_device = |size| match width {
            2 => builder(2 * size).shift(size as u64).incomplete().device(device).build(),
            _ => builder(size).columns(width).device(device).build(),
        };
        let mut matrices = Vec::from_iter(rows(16 * width, 4).iter().map(|it| it % PRIMES[0]));
        let (plan, mut rows) = (on_device(16)?, transposed(&matrices, 16, width));
        assert_eq!([plan.size(), plan.columns()], if width == 2 { [32, 1] } else { [16, 11] });
        plan.forward(&mut matrices)?;
        builder(16).build()?.forward(&mut rows)?;
        assert_eq!(transposed(&matrices, 16, width), rows);

        let extended = builder(16).build()?.extend(&rows, &builder(64).build()?)?;
        assert_eq!(transposed(&plan.extend(&matrices, &on_device(64)?)?, 64, width), extended);
    }
    Ok(())
}

/// An incomplete plan's products are a complete one's, in every order and form.
fn pairs_multiply_as_polynomials(device: &Device) -> Result<()> {
    let [a, b] = [5, 6].map(|seed| Vec::from_iter(rows(16, seed).iter().map(|it| it % PRIMES[1])));
    let builder = Plan::builder(PRIMES[1], 16).negacyclic();
    for (builder, order) in [builder.clone(), builder.montgomery()].into_iter().zip(ORDERS) {
        let mut product = a.clone();
        builder.clone().build()?.multiply_polynomials(&mut product, &b)?;
        let plan = builder.incomplete().value_order(order).device(device).build()?;
        let (mut at_once, mut left, mut right) = (plan.upload(&a)?, a.clone(), b.clone());
        plan.multiply_polynomials(&mut at_once, &plan.upload(&b)?)?;
        plan.forward(&mut left)?;
        plan.forward(&mut right)?;
        plan.multiply(&mut left, &right)?;
        plan.inverse(&mut left)?;
        assert_eq!([&at_once.to_vec()?, &left], [&product; 2]);
    }
    Ok(())
}

#[track_caller]
fn refused<T: Debug>(result: Result<T>, cause: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn the_cpu_computes_what_the_docs_say() -> Result<()> {
    transforms_follow_the_definition(&Device::cpu())?;
    columns_are_like_rows(&Device::cpu())?;
    pairs_multiply_as_polynomials(&Device::cpu())?;
    arithmetic_follows_the_schoolbook(&Device::cpu())
}

#[test]
fn cuda_computes_what_the_docs_say() {
    on_emulator(|_| {
        let device = Device::cuda(0).unwrap();
        transforms_follow_the_definition(&device).unwrap();
        columns_are_like_rows(&device).unwrap();
        pairs_multiply_as_polynomials(&device).unwrap();
        arithmetic_follows_the_schoolbook(&device).unwrap();
    });
}

#[test]
#[allow(unsafe_code)]
fn a_callers_pointer_and_stream_serve() {
    on_emulator(|_| {
        // SAFETY: the null stream lives as long as the context.
        let device = unsafe { Device::cuda_with_stream(0, std::ptr::null_mut()) }.unwrap();
        let builder = Plan::builder(primes::BABY_BEAR, 4096);
        let plan = builder.clone().device(&device).build().unwrap();
        let on_cpu = builder.build().unwrap();
        let mut wanted: Vec<u32> = (0..3 * 4096).collect();
        let mut owner = plan.upload(&wanted).unwrap();
        let pointer = owner.device_pointer().unwrap();
        // SAFETY: `owner` outlives the work, and the accepted range lies within it.
        let adopt = |plan: &Plan<u32>, pointer, len| unsafe { plan.adopt(pointer, len) };

        // One element in, so that no access of 16 bytes is aligned.
        plan.forward(&mut adopt(&plan, pointer.wrapping_add(1), 8192).unwrap()).unwrap();
        on_cpu.forward(&mut wanted[1..8193]).unwrap();
        assert!(owner.to_vec().unwrap() == wanted);

        refused(adopt(&plan, pointer.wrapping_byte_add(2), 4096), "not aligned to 4 bytes");
        refused(adopt(&plan, pointer, 100), "whole rows");
        refused(adopt(&on_cpu, pointer, 4096), "only a plan on CUDA");
        refused(on_cpu.forward(&mut owner), "another device");
    });
}

#[test]
fn roots_are_the_documented_ones() -> Result<()> {
    let largest = Plan::builder(primes::KOALA_BEAR, 1 << 24).build()?;
    assert_eq!(largest.point(1), [0x6ac4_9f88]);
    let ml_dsa = Plan::builder(primes::ML_DSA, 256).negacyclic().root(1753).build()?;
    assert_eq!([ml_dsa.point(0), ml_dsa.point(1)], [[1753], [6_757_063]]);
    Ok(())
}

#[test]
fn an_incomplete_plans_shift_is_that_of_x_squared() -> Result<()> {
    let plan = Plan::builder(17u16, 4).shift(2).sub_size(2).incomplete().build()?;
    let mut product = [0, 0, 1, 0];
    plan.multiply_polynomials(&mut product, &[0, 0, 1, 0])?;
    assert_eq!(product, [4, 0, 0, 0]);
    Ok(())
}

#[test]
fn a_bad_plan_says_what_is_wrong() {
    let plan = |prime: u32, size| Plan::builder(prime, size);
    refused(plan(4097, 4).build(), "the modulus 4097 is not an odd prime");
    refused(plan(2, 2).build(), "not an odd prime");
    refused(Plan::builder([17, 0, 0, 0], 4).build(), "BN254 or BLS12-381");
    for size in [0, 1, 12, 1 << 29] {
        refused(plan(17, size).build(), "not a power of two from 2 to 2^28");
    }
    refused(plan(17, 32).build(), "order 32, which does not divide 17 - 1");
    refused(plan(17, 16).negacyclic().build(), "order 32, which does not divide");
    refused(plan(17, 8).root(4).build(), "the root 4 does not have order 8 modulo 17");
    refused(plan(17, 4).root(4).negacyclic().build(), "does not have order 8");
    refused(plan(17, 4).root(21).build(), "the root 21 is not from 1 to 17 - 1");
    refused(plan(17, 4).shift(0).build(), "the shift 0");
    for sub_size in [0, 1, 3, 8] {
        refused(plan(17, 8).sub_size(sub_size).build(), &format!("the sub-size {sub_size}"));
    }
    refused(Plan::<u16>::rns_builder(&[], 4).build(), "not 0");
    refused(Plan::rns_builder(&PRIMES, 4).root(4).build(), "needs one root");
    refused(Plan::rns_builder(&[primes::BN254, primes::BLS12_381], 4).build(), "cannot mix");
    for columns in [0, (1 << 28) + 1] {
        refused(plan(17, 8).columns(columns).build(), "are not from 1 to 2^31 elements");
    }
    refused(Plan::rns_builder(&PRIMES, 4).columns(2).build(), "only one prime");
    refused(Plan::rns_builder(&PRIMES, 4).incomplete().build(), "only one prime");
    for builder in [plan(17, 2), plan(17, 9), plan(17, 8).columns(2)] {
        refused(builder.incomplete().build(), "an incomplete transform is of rows");
    }
}

#[test]
fn a_plan_that_assumes_reduced_values_checks_only_lengths() -> Result<()> {
    let (plan, mut data) = (Plan::builder(17u32, 2).assume_reduced().build()?, [16, 3]);
    plan.forward(&mut data)?;
    assert_eq!(data, [2, 13]);
    plan.forward(&mut [17, 0])?;
    refused(plan.forward(&mut [0; 3]), "whole rows of 2");
    Ok(())
}

#[test]
fn bad_data_is_refused_and_left_alone() -> Result<()> {
    let plan = Plan::rns_builder(&[97u16, 17], 2).build()?;
    let mut data = [20, 1, 2, 17];
    refused(plan.forward(&mut data), "the value at index 3 is not below the modulus 17");
    refused(plan.multiply_polynomials(&mut [0; 4], &data), "index 3");
    assert_eq!(data, [20, 1, 2, 17]);
    for len in [0, 2, 5] {
        refused(plan.inverse(&mut vec![0; len]), "whole rows of 2 for each of 2 primes");
    }
    refused(plan.add(&mut vec![0; 4], &vec![0; 8]), "the lengths 4 and 8 differ");

    let mut buffer = plan.upload(&[20, 1, 2, 3])?;
    let other = Plan::builder(17u16, 2).build()?;
    refused(buffer.download(&mut [0; 3]), "has 4 elements");
    refused(other.forward(&mut buffer), "other primes");
    refused(plan.extend(&buffer, &other), "differ in device or primes");
    refused(Plan::builder(17u16, 4).build()?.extend(&[0; 4], &other), "from 4 points down to 2");
    let matrices = Plan::builder(17u16, 2).columns(3).build()?;
    refused(matrices.forward(&mut [0; 8]), "whole matrices of 2 rows and 3 columns");
    refused(other.extend(&[0; 6], &matrices), "differ in columns");

    let mut wide = vec![[u64::MAX, 0, 0, 1]; 1 << 18];
    wide[200_000] = primes::BN254;
    refused(Plan::builder(primes::BN254, 4).build()?.upload(&wide), "index 200000");
    Ok(())
}

#[test]
fn the_ntt_alone_depends_on_no_curve_wasm_engine_or_wgpu() {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--offline", "--package=snarkjet", "--edges=normal,build", "--prefix=none"])
        .args(["--no-default-features", "--features=ntt"])
        // scripts/environment would add the features that the rest of the workspace asks for.
        .env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION")
        .env_remove("CARGO_UNSTABLE_FEATURE_UNIFICATION")
        .env_remove("RUSTC_BOOTSTRAP")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    assert!(tree.contains("snarkjet-cpu") && tree.contains("snarkjet-cuda"), "{tree}");
    for unwanted in ["ark-", "wasmtime", "wgpu", "snarkjet-groth16", "snarkjet-formats"] {
        assert!(!tree.lines().any(|line| line.starts_with(unwanted)), "{unwanted} is in\n{tree}");
    }
}
