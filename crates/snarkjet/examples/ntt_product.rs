//! A product of polynomials modulo x^1024 + 1 and three primes at once, as FHE schemes take it.
//!
//! `cargo run --release -p snarkjet --example ntt_product`

use std::process::ExitCode;

use snarkjet::ntt::{Device, Plan};

const N: usize = 1024;
const PRIMES: [u64; 3] = [0xffff_ffff_ffe4_0001, 0x7fff_ffff_ffef_0001, 0x3fff_ffff_ffe8_0001];

/// One row for each prime.
fn residues(coefficient: impl Fn(i128) -> i128) -> Vec<u64> {
    let coefficient = &coefficient;
    let row = |p: u64| (0..N as i128).map(move |i| coefficient(i).rem_euclid(p.into()) as u64);
    PRIMES.into_iter().flat_map(row).collect()
}

fn main() -> snarkjet::Result<ExitCode> {
    let device = Device::cuda(0).unwrap_or_else(|_| Device::cpu());
    let plan = Plan::rns_builder(&PRIMES, N).negacyclic().device(&device).build()?;

    // In the square of 1 + x + ... + x^(N-1), x^i has i + 1 terms, and the other N - 1 - i wrap.
    let ones = residues(|_| 1);
    let mut square = ones.clone();
    plan.multiply_polynomials(&mut square, &ones)?;
    let wanted = residues(|i| (i + 1) - (N as i128 - 1 - i));

    let mismatches = square.iter().zip(&wanted).filter(|(got, wanted)| got != wanted).count();
    println!("{device}: {mismatches} mismatches in {}", wanted.len());
    Ok(if mismatches == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
