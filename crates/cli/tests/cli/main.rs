//! The binary, run as a user would, beside snarkjs 0.7.6.

mod ceremony;
#[cfg(unix)]
mod changing;
mod completions;
mod executable;
mod faults;
mod forgeable;
mod frame;
mod gpu;
mod inputs;
mod inspection;
mod interop;
mod json;
mod limits;
mod machine;
mod ntt;
mod progress;
mod proving;
mod rapidsnark;
mod readme;
mod saved;
mod secrets;
mod serve;
mod solidity;
mod support;
mod surface;
mod vectors;
mod verifying;
mod webgpu;
#[cfg(target_os = "linux")]
mod writing;
