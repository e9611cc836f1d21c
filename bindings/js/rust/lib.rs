//! The library as the npm package's worker sees it. Files are bytes, and all else is JSON text.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.
#![cfg(target_family = "wasm")]

#[cfg(feature = "threads")]
mod threads;

use std::cell::RefCell;

use js_sys::{Function, JsString, Reflect, Uint8Array};
use snarkjet::{
    Backend, Device, Input, Notice, Proof, ProverOptions, ProvingKey, PublicSignals, VerifyingKey,
};
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

thread_local! {
    /// The open GPU, whose shaders all keys share.
    static ON_GPU: RefCell<Option<Device>> = const { RefCell::new(None) };
}

/// Becomes an `Error` with the properties `kind` and `isGpuFault`.
pub struct Failure(snarkjet::Error);

impl<E: Into<snarkjet::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl From<Failure> for JsValue {
    fn from(Failure(error): Failure) -> Self {
        if error.is_gpu_fault() {
            ON_GPU.set(None);
        }
        let thrown = js_sys::Error::new(&error.to_string());
        let kind = format!("{:?}", error.kind()).into();
        for (name, value) in [("kind", kind), ("isGpuFault", error.is_gpu_fault().into())] {
            Reflect::set(&thrown, &name.into(), &value).expect("an error takes properties");
        }
        thrown.into()
    }
}

/// A circuit's witness generator.
#[wasm_bindgen]
pub struct Circuit(snarkjet::Circuit);

#[wasm_bindgen]
impl Circuit {
    /// Reads a circuit.wasm.
    #[wasm_bindgen(constructor)]
    pub fn new(wasm: Vec<u8>) -> Result<Self, Failure> {
        Ok(Self(snarkjet::Circuit::from_bytes(wasm)?))
    }

    /// The witness for `input`. It calls `notify(is_warning, text)` for each notice.
    pub fn witness(&self, input: String, notify: &Function) -> Result<Witness, Failure> {
        let witness = self.0.witness_with(&Input::from_json(input), |notice| {
            let (is_warning, text) = match notice {
                Notice::Log(line) => (false, line),
                Notice::Warning(text) => (true, text),
                _ => return,
            };
            // Nothing depends on a notice's delivery.
            let _ = notify.call2(&JsValue::NULL, &is_warning.into(), &text.into());
        });
        Ok(Witness(witness?))
    }
}

/// The value of every wire.
#[wasm_bindgen]
pub struct Witness(snarkjet::Witness);

#[wasm_bindgen]
impl Witness {
    /// Reads a wtns file.
    #[wasm_bindgen(constructor)]
    pub fn new(wtns: Vec<u8>) -> Result<Self, Failure> {
        Ok(Self(snarkjet::Witness::from_bytes(wtns)?))
    }

    /// The wtns file.
    pub fn bytes(&self) -> Uint8Array {
        Zeroizing::new(self.0.to_bytes())[..].into()
    }
}

/// A proving key on a device.
#[wasm_bindgen]
pub struct Key(snarkjet::Prover);

#[wasm_bindgen]
impl Key {
    /// Loads a zkey on WebGPU or on this module's own threads.
    pub async fn load(
        zkey: Vec<u8>,
        on_gpu: bool,
        one_shot: bool,
        constant_work: bool,
        verification_key: Option<String>,
        warn: Function,
    ) -> Result<Self, Failure> {
        let key = ProvingKey::from_bytes(zkey)?;
        if let Some(expected) = verification_key {
            key.check_against(&VerifyingKey::from_bytes(expected)?)?;
        }
        warn_if_forgeable(key.verifying_key(), &warn);
        let device = if on_gpu { gpu().await? } else { Device::new(Backend::Cpu) };
        let options =
            ProverOptions::new().on(&device).one_shot(one_shot).constant_work(constant_work);
        Ok(Self(snarkjet::Prover::new(&key, &options)?))
    }

    /// The device in words.
    pub fn device(&self) -> String {
        self.0.device_name().to_owned()
    }

    /// Why the key must protect nothing of value, if that is known.
    pub fn weakness(&self) -> Option<String> {
        self.0.verifying_key().weakness().map(|weakness| weakness.to_string())
    }

    /// The key that proofs are checked against.
    #[wasm_bindgen(js_name = verificationKey)]
    pub fn verification_key(&self) -> String {
        self.0.verifying_key().to_json()
    }

    /// A verified proof and its public signals. It calls `checking` when only the check is left.
    pub async fn prove(
        &self,
        witness: &Witness,
        checking: Function,
    ) -> Result<Vec<String>, Failure> {
        let checking = || drop(checking.call0(&JsValue::NULL));
        let (proof, signals) = self.0.prove_async_with(&witness.0, checking).await?;
        Ok(vec![proof.to_json(), signals.to_json()])
    }
}

async fn gpu() -> Result<Device, Failure> {
    if let Some(gpu) = ON_GPU.with_borrow(Clone::clone) {
        return Ok(gpu);
    }
    // This module has one thread, so the page falls back to the other.
    let gpu = Device::new(Backend::WebGpu).fallback(false).open().await?;
    ON_GPU.set(Some(gpu.clone()));
    Ok(gpu)
}

/// Calls `warn(text, key_json)` the first time that this worker meets a forgeable key. By the JSON,
/// the page knows a key that another worker has warned of.
fn warn_if_forgeable(key: &VerifyingKey, warn: &Function) {
    if let Some(weakness) = key.take_warning() {
        // Nothing depends on a notice's delivery.
        let _ = warn.call2(&JsValue::NULL, &weakness.to_string().into(), &key.to_json().into());
    }
}

/// Whether `proof` holds. A key that cannot be read is an error; such a proof does not hold.
#[wasm_bindgen]
pub fn verify(
    key: String,
    signals: String,
    proof: String,
    refuse_forgeable: bool,
    warn: &Function,
) -> Result<bool, Failure> {
    let key = VerifyingKey::from_bytes(key)?;
    if refuse_forgeable {
        key.refuse_if_forgeable()?;
    }
    warn_if_forgeable(&key, warn);
    Ok(matches!(key.verify_json(signals.as_bytes(), proof.as_bytes()), Ok(Ok(()))))
}

/// The verification key of a zkey.
#[wasm_bindgen(js_name = verificationKey)]
pub fn verification_key(zkey: Vec<u8>, warn: &Function) -> Result<String, Failure> {
    let key = ProvingKey::from_bytes(zkey)?;
    warn_if_forgeable(key.verifying_key(), warn);
    Ok(key.verifying_key().to_json())
}

/// The text of an input.json.
#[wasm_bindgen(js_name = inputText)]
pub fn input_text(file: Vec<u8>) -> Result<JsString, Failure> {
    Ok(Input::from_json(file).text()?.as_str().into())
}

/// The arguments of a Solidity verifier's `verifyProof`.
#[wasm_bindgen]
pub fn calldata(proof: String, signals: String) -> Result<String, Failure> {
    Ok(Proof::from_bytes(proof)?.to_solidity_calldata(&PublicSignals::from_bytes(signals)?)?)
}
