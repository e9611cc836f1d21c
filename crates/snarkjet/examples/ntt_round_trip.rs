//! A staged round trip of 4 KoalaBear polynomials, with N = 16384 = M x K = 256 x 64.
//!
//! `cargo run --release -p snarkjet --example ntt_round_trip`

use std::process::ExitCode;

use snarkjet::ntt::{Device, Order, Plan, primes};

const N: usize = 16384;

fn main() -> snarkjet::Result<ExitCode> {
    let device = Device::cuda(0).unwrap_or_else(|_| Device::cpu());
    let plan = Plan::builder(primes::KOALA_BEAR, N)
        .sub_size(256)
        .value_order(Order::BitReversed)
        .device(&device)
        .build()?;

    let input: Vec<u32> = (0..4 * N as u32).collect();
    let mut rows = plan.upload(&input)?;
    plan.forward(&mut rows)?;
    plan.inverse(&mut rows)?;

    let mismatches = rows.to_vec()?.iter().zip(&input).filter(|(got, sent)| got != sent).count();
    println!("{device}: {mismatches} mismatches in {}", input.len());
    Ok(if mismatches == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
