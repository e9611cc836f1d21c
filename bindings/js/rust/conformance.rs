//! The conformance suite on the browser's WebGPU. The package's modules do not have it.

use js_sys::Function;
use snarkjet_cpu::Cpu;
use snarkjet_device::conformance::Effort;
use snarkjet_webgpu::{Adapter, Options, WebGpu};
use wasm_bindgen::prelude::*;

/// Runs each check for which `wants(name)` is true, then calls `report(name, failure)`.
///
/// Both are called in the suite's order. A check that passes has no `failure`.
#[wasm_bindgen]
pub async fn conform(is_thorough: bool, wants: Function, report: Function) -> Result<(), JsValue> {
    let open = async { WebGpu::open(&Adapter::at(None, 0).await?, &Options::default()).await };
    let gpu = open.await.map_err(JsError::from)?;
    let cpu = Cpu::new(None).map_err(JsError::from)?;
    let effort = if is_thorough { Effort::Thorough } else { Effort::Quick };
    for check in snarkjet_synthetic::checks(&gpu, &gpu, Some(&cpu), effort) {
        let name = check.name().into();
        if wants.call1(&JsValue::NULL, &name)?.is_truthy() {
            let failure = check.run().await.err().map(|mismatch| mismatch.to_string());
            report.call2(&JsValue::NULL, &name, &failure.into())?;
        }
    }
    Ok(())
}
