//! The command table. Each command is declared beside the function that runs it.

mod bench;
mod ceremony;
pub mod completions;
mod dev_setup;
mod devices;
mod inspect;
mod kernels;
mod ntt;
mod prove;
mod selftest;
mod serve;
mod verify;
mod witness;

pub use prove::prove_compactly;

use crate::command::Command;

/// Every command. Within a group, the help keeps this order.
#[rustfmt::skip]
pub const ALL: &[Command] = &[
    // Witnesses and proofs
    prove::FULLPROVE,
    witness::CALCULATE,
    prove::PROVE,
    verify::VERIFY,
    serve::SERVE,

    // Keys
    ceremony::key::SETUP,
    ceremony::key::CONTRIBUTE,
    ceremony::key::BEACON,
    ceremony::verify::AGAINST_CIRCUIT,
    ceremony::verify::AGAINST_FIRST_KEY,
    verify::EXPORT_KEY,
    inspect::export::CONTRACT,
    inspect::export::CALLDATA,
    ceremony::exchange::EXPORT_BELLMAN,
    ceremony::exchange::CONTRIBUTE_BELLMAN,
    ceremony::exchange::IMPORT_BELLMAN,
    dev_setup::DEV_SETUP,

    // Powers of tau
    ceremony::powers::NEW,
    ceremony::powers::CONTRIBUTE,
    ceremony::powers::BEACON,
    ceremony::powers::PREPARE,
    ceremony::verify::POWERS,
    ceremony::exchange::EXPORT_CHALLENGE,
    ceremony::exchange::RESPOND,
    ceremony::exchange::IMPORT_RESPONSE,
    ceremony::powers::TRUNCATE,
    ceremony::powers::CONVERT,

    // Inspecting files
    inspect::circuit::INFO,
    inspect::circuit::PRINT,
    inspect::circuit::CHECK,
    inspect::export::R1CS,
    inspect::export::WTNS,
    inspect::export::ZKEY,
    inspect::export::PTAU,
    inspect::file::INFO,
    witness::DEBUG,

    // Transforms
    ntt::FORWARD,
    ntt::INVERSE,
    ntt::BENCH,

    // This machine
    bench::BENCH,
    devices::DEVICES,
    selftest::SELFTEST,
    kernels::KERNELS,
    completions::COMPLETIONS,
];
