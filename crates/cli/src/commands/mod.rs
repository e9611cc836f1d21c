//! The command table. Each command is declared beside the function that runs it.

mod bench;
mod dev_setup;
mod devices;
mod kernels;
mod lacking;
mod ntt;
mod prove;
mod selftest;
mod verify;
mod witness;

pub use lacking::LACKING;

use crate::command::Command;

/// Every command. Within a group, the help keeps this order.
#[rustfmt::skip]
pub const ALL: &[Command] = &[
    // Witnesses and proofs
    prove::FULLPROVE,
    witness::CALCULATE,
    prove::PROVE,
    verify::VERIFY,

    // Keys
    verify::EXPORT_KEY,
    dev_setup::DEV_SETUP,

    // Powers of tau

    // Inspecting files

    // Transforms
    ntt::FORWARD,
    ntt::INVERSE,
    ntt::BENCH,

    // This machine
    bench::BENCH,
    devices::DEVICES,
    selftest::SELFTEST,
    kernels::KERNELS,
];
