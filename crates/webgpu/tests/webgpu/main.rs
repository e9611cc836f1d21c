//! The backend on this machine's best adapter, which without a GPU is Mesa's lavapipe.

mod conformance;
mod failures;
mod splitting;
mod translation;

use snarkjet_webgpu::{Adapter, Options, WebGpu};

fn open(options: Options) -> WebGpu {
    let adapter = pollster::block_on(Adapter::at(None, 0));
    let adapter = adapter.expect("these tests need an adapter, such as scripts/test installs");
    pollster::block_on(WebGpu::open(&adapter, &options)).unwrap()
}
