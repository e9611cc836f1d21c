//! The library as the npm package's worker sees it. Files are bytes, and all else is JSON text.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.
#![cfg(target_family = "wasm")]

#[cfg(feature = "conformance")]
mod conformance;
#[cfg(feature = "threads")]
mod threads;

use std::cell::RefCell;

use js_sys::{Function, Uint8Array};
use snarkjet::{Backend, Cancellation, Device};
use snarkjet_steps::{Choices, Failure, File};
use wasm_bindgen::prelude::*;
use zeroize::Zeroizing;

thread_local! {
    /// The open GPU, whose shaders all keys share.
    static ON_GPU: RefCell<Option<Device>> = const { RefCell::new(None) };
    /// Only the worker that serves the calls has one. What other threads report is dropped.
    static LISTENER: RefCell<Option<Function>> = const { RefCell::new(None) };
}

/// Is thrown as the failure's JSON.
pub struct Thrown(Failure);

impl<E: Into<Failure>> From<E> for Thrown {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(failure): Thrown) -> Self {
        if failure.is_gpu_fault {
            ON_GPU.set(None);
        }
        failure.to_json().into()
    }
}

/// From now on, `listener` takes the JSON of each notice.
#[wasm_bindgen]
pub fn listen(listener: Function) {
    LISTENER.set(Some(listener));
}

fn notify(notice: String) {
    if let Some(listener) = LISTENER.with_borrow(Clone::clone) {
        // Nothing depends on a notice's delivery.
        let _ = listener.call1(&JsValue::NULL, &notice.into());
    }
}

/// A file that arrives in pieces.
#[wasm_bindgen]
pub struct Content(Zeroizing<Vec<u8>>);

#[wasm_bindgen]
impl Content {
    /// Makes room for all `len` bytes.
    #[wasm_bindgen(constructor)]
    pub fn new(len: f64) -> Result<Self, Thrown> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len as usize).map_err(|_| {
            Failure::new(
                "OutOfMemory",
                format!("WebAssembly has no room for a file of {len} bytes"),
            )
        })?;
        Ok(Self(bytes.into()))
    }

    /// Adds the next piece.
    pub fn append(&mut self, piece: &Uint8Array) {
        let start = self.0.len();
        self.0.resize(start + piece.length() as usize, 0);
        piece.copy_to(&mut self.0[start..]);
    }
}

fn file(Content(bytes): Content) -> File {
    File::Bytes(bytes)
}

/// The value of every wire.
#[wasm_bindgen]
pub struct Witness(snarkjet::Witness);

#[wasm_bindgen]
impl Witness {
    /// Reads a wtns file.
    #[wasm_bindgen(constructor)]
    pub fn new(wtns: Content) -> Result<Self, Thrown> {
        Ok(Self(file(wtns).witness()?))
    }

    /// The wtns file.
    pub fn bytes(&self) -> Uint8Array {
        Zeroizing::new(self.0.to_bytes())[..].into()
    }
}

/// As [`snarkjet_steps::Loaded`], whose methods these are.
#[wasm_bindgen]
pub struct Loaded(snarkjet_steps::Loaded);

#[wasm_bindgen]
#[allow(missing_docs)]
impl Loaded {
    pub async fn load(
        zkey: Option<Content>,
        wasm: Option<Content>,
        choices: String,
    ) -> Result<Self, Thrown> {
        let choices = Choices::parse(&choices)?;
        let device =
            if choices.backend == "webgpu" { gpu().await? } else { Device::new(Backend::Cpu) };
        Ok(Self(snarkjet_steps::Loaded::new(
            zkey.map(file),
            wasm.map(file),
            &choices,
            &device,
            &notify,
        )?))
    }

    pub fn prepare(&mut self) -> Result<(), Thrown> {
        self.0 = self.0.prepared()?;
        Ok(())
    }

    pub fn describe(&self) -> String {
        self.0.describe()
    }

    pub fn witness(&self, input: String) -> Result<Witness, Thrown> {
        Ok(Witness(self.0.witness(input, &Cancellation::new(), notify)?))
    }

    pub async fn prove(&self, witness: &Witness, checking: Function) -> Result<String, Thrown> {
        Ok(self.0.prove(&witness.0, || drop(checking.call0(&JsValue::NULL)), notify).await?)
    }

    #[wasm_bindgen(js_name = verificationKey)]
    pub fn verification_key(&self) -> String {
        self.0.verification_key()
    }
}

async fn gpu() -> Result<Device, Thrown> {
    if let Some(gpu) = ON_GPU.with_borrow(Clone::clone) {
        return Ok(gpu);
    }
    // This module has one thread, so the page falls back to the other.
    let gpu = Device::new(Backend::WebGpu).fallback(false).open().await?;
    ON_GPU.set(Some(gpu.clone()));
    Ok(gpu)
}

/// Runs [`snarkjet_steps::run`], and gives its result's JSON and then that many `outputs`.
#[wasm_bindgen]
pub fn step(request: String, inputs: Vec<Content>, outputs: usize) -> Result<Vec<JsValue>, Thrown> {
    let inputs = inputs.into_iter().map(file).collect();
    let run =
        if cfg!(feature = "full") { snarkjet_steps::run } else { snarkjet_steps::run_checking };
    let outcome = run(&request, inputs, &vec![None; outputs], &notify, &Cancellation::new())?;
    let files =
        outcome.files.into_iter().map(|it| Uint8Array::from(&Zeroizing::new(it)[..]).into());
    Ok([outcome.json.into()].into_iter().chain(files).collect())
}
