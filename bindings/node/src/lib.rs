//! The library as the npm package sees it in Node. Each call returns at once, and then replies.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.
#![allow(missing_docs)] // napi's macros generate public items.

mod call;
pub mod file;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use napi_derive::napi;
use snarkjet::{
    Backend, Circuit, CircuitOptions, Device, Input, Notice, Proof, Prover, ProverOptions,
    ProvingKey, PublicSignals, VerifyingKey, Witness,
};

use crate::call::{Call, Failure, Listener, Reply, Value};
use crate::file::{File, Source};

type Loaded = Option<(Prover, Option<Circuit>)>;

/// Reads a [`Source`] as the given type.
macro_rules! read {
    ($type:ident, $file:expr) => {
        match $file {
            Source::Path(path) => $type::open(path),
            Source::Bytes(content) => $type::from_bytes(content),
        }
    };
}

/// The package's options that reach the library.
#[napi(object)]
pub struct Choices {
    pub backend: String,
    pub constant_work: Option<bool>,
    pub verification_key: Option<String>,
    pub witness_time_limit: Option<f64>,
    pub witness_memory_limit: Option<f64>,
}

impl Choices {
    fn circuit(&self, wasm: Source) -> Result<Circuit, Failure> {
        let (milliseconds, bytes) = (self.witness_time_limit, self.witness_memory_limit);
        if !milliseconds.iter().chain(&bytes).all(|limit| (0.0..1e18).contains(limit)) {
            return Err(Failure::new("Input", "a witness's limit is a finite number, from 0"));
        }
        let mut options = CircuitOptions::new();
        if let Some(milliseconds) = milliseconds {
            options = options.time_limit(Duration::from_secs_f64(milliseconds / 1e3));
        }
        if let Some(bytes) = bytes {
            options = options.memory_limit(bytes as u64);
        }
        Ok(match wasm {
            Source::Path(path) => Circuit::open_with(path, &options),
            Source::Bytes(content) => Circuit::from_bytes_with(content, &options),
        }?)
    }
}

/// Stops the witnesses that were given it.
#[napi]
#[derive(Clone, Default)]
pub struct Cancellation(snarkjet::Cancellation);

#[napi]
impl Cancellation {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

/// A place for a proving key on a device, and for its circuit.
#[napi]
#[derive(Clone, Default)]
pub struct Key {
    loaded: Arc<Mutex<Loaded>>,
}

#[napi]
impl Key {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the backend, the device in words, and the key's weakness if it has one.
    #[napi]
    pub fn load(
        &self,
        zkey: &File,
        wasm: Option<&File>,
        choices: Choices,
        one_shot: bool,
        listener: Listener,
    ) -> napi::Result<()> {
        let (this, zkey, wasm) = (self.clone(), zkey.take()?, wasm.map(File::take).transpose()?);
        Call::start(listener, move |call| {
            let end = call.begin("load");
            // As in a browser, a backend that is named reports its failure.
            let backend = choices.backend.parse()?;
            let options = ProverOptions::new()
                .on(&Device::new(backend).fallback(backend == Backend::Auto))
                .one_shot(one_shot)
                .constant_work(choices.constant_work.unwrap_or(false));
            let circuit = wasm.map(|wasm| choices.circuit(wasm)).transpose()?;
            let key = read!(ProvingKey, zkey)?;
            if let Some(expected) = choices.verification_key {
                key.check_against(&VerifyingKey::from_bytes(expected)?)?;
            }
            call.warn_if_forgeable(key.verifying_key());
            let prover = Prover::new(&key, &options)?;
            end();
            let mut names = vec![prover.backend().to_string(), prover.device_name().to_owned()];
            names.extend(key.weakness().map(|weakness| weakness.to_string()));
            *this.content() = Some((prover, circuit));
            Ok(Value::A(names))
        })
    }

    /// Gives a proof.json and a public.json.
    #[napi]
    pub fn prove(&self, wtns: &File, listener: Listener) -> napi::Result<()> {
        let wtns = wtns.take()?;
        self.prove_with(listener, move |_, _| Ok(read!(Witness, wtns)?))
    }

    /// The same for an input.json, if a circuit was loaded.
    #[napi]
    pub fn full_prove(
        &self,
        input: String,
        cancellation: &Cancellation,
        listener: Listener,
    ) -> napi::Result<()> {
        let cancellation = cancellation.clone();
        self.prove_with(listener, move |call, circuit| {
            calculate(call, &circuit.expect("the package has checked"), input, &cancellation)
        })
    }

    /// Gives the key that proofs are checked against.
    #[napi]
    pub fn verification_key(&self, listener: Listener) -> napi::Result<()> {
        self.call_with(listener, |_, prover, _| {
            Ok(Value::A(vec![prover.verifying_key().to_json()]))
        })
    }

    /// Proofs that have begun keep the key until they end.
    #[napi]
    pub fn unload(&self, listener: Listener) -> napi::Result<()> {
        let loaded = self.content().take();
        Call::start(listener, move |_| {
            drop(loaded);
            Ok(Value::C(true))
        })
    }
}

impl Key {
    fn content(&self) -> MutexGuard<'_, Loaded> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn call_with(
        &self,
        listener: Listener,
        work: impl FnOnce(&Call, Prover, Option<Circuit>) -> Result<Value, Failure> + Send + 'static,
    ) -> napi::Result<()> {
        let loaded = self.content().clone();
        Call::start(listener, move |call| {
            let gone = || Failure::new("Unavailable", "the prover was disposed of or terminated");
            let (prover, circuit) = loaded.ok_or_else(gone)?;
            work(call, prover, circuit)
        })
    }

    fn prove_with(
        &self,
        listener: Listener,
        witness: impl FnOnce(&Call, Option<Circuit>) -> Result<Witness, Failure> + Send + 'static,
    ) -> napi::Result<()> {
        self.call_with(listener, move |call, prover, circuit| {
            let witness = witness(call, circuit)?;
            let mut end = call.begin("prove");
            let (proof, signals) = pollster::block_on(prover.prove_async_with(&witness, || {
                end();
                end = call.begin("check");
            }))?;
            end();
            if let warning @ Some(_) = prover.take_warning() {
                call.reply(Reply { warning, ..Reply::default() });
            }
            Ok(Value::A(vec![proof.to_json(), signals.to_json()]))
        })
    }
}

fn calculate(
    call: &Call,
    circuit: &Circuit,
    input: String,
    cancellation: &Cancellation,
) -> Result<Witness, Failure> {
    let end = call.begin("witness");
    let input = Input::from_json(input);
    let witness = circuit.witness_cancellable(&input, &cancellation.0, |notice| match notice {
        Notice::Log(line) => call.reply(Reply { log: Some(line), ..Reply::default() }),
        Notice::Warning(text) => call.reply(Reply { warning: Some(text), ..Reply::default() }),
        _ => {}
    })?;
    end();
    Ok(witness)
}

/// Gives the wtns file for `input`, and saves it at `path` if there is one.
#[napi]
pub fn witness(
    wasm: &File,
    input: String,
    path: Option<String>,
    choices: Choices,
    cancellation: &Cancellation,
    listener: Listener,
) -> napi::Result<()> {
    let (wasm, cancellation) = (wasm.take()?, cancellation.clone());
    Call::start(listener, move |call| {
        let witness = calculate(call, &choices.circuit(wasm)?, input, &cancellation)?;
        path.map(|path| witness.save(path)).transpose()?;
        Ok(Value::B(witness.to_bytes().into()))
    })
}

/// Gives the text of an input.json.
#[napi]
pub fn input_text(file: &File, listener: Listener) -> napi::Result<()> {
    let file = file.take()?;
    Call::start(listener, move |_| {
        let input = match file {
            Source::Path(path) => Input::open(path)?,
            Source::Bytes(content) => Input::from_json(content),
        };
        Ok(Value::A(vec![input.text()?.as_str().to_owned()]))
    })
}

/// Gives whether `proof` holds. A key that cannot be read is an error; such a proof does not hold.
#[napi]
pub fn verify(
    key: String,
    signals: String,
    proof: String,
    refuse_forgeable: bool,
    listener: Listener,
) -> napi::Result<()> {
    Call::start(listener, move |call| {
        let key = VerifyingKey::from_bytes(key)?;
        if refuse_forgeable {
            key.refuse_if_forgeable()?;
        }
        call.warn_if_forgeable(&key);
        let verdict = key.verify_json(signals.as_bytes(), proof.as_bytes());
        Ok(Value::C(matches!(verdict, Ok(Ok(())))))
    })
}

/// Gives the verification key of a zkey.
#[napi]
pub fn verification_key(zkey: &File, listener: Listener) -> napi::Result<()> {
    let zkey = zkey.take()?;
    Call::start(listener, move |call| {
        let key = read!(ProvingKey, zkey)?;
        call.warn_if_forgeable(key.verifying_key());
        Ok(Value::A(vec![key.verifying_key().to_json()]))
    })
}

/// Gives the arguments of a Solidity verifier's `verifyProof`.
#[napi]
pub fn calldata(proof: String, signals: String, listener: Listener) -> napi::Result<()> {
    Call::start(listener, move |_| {
        let signals = PublicSignals::from_bytes(signals)?;
        Ok(Value::A(vec![Proof::from_bytes(proof)?.to_solidity_calldata(&signals)?]))
    })
}
