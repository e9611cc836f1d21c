//! The binary, run as a user would, beside snarkjs 0.7.6.

mod executable;
mod frame;
mod gpu;
mod inputs;
mod interop;
mod ntt;
mod proving;
mod support;
mod verifying;
