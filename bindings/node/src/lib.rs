//! The library as the npm package sees it in Node. Each call returns at once, and then replies.
//!
//! Internal to snarkjet: nothing here is covered by its compatibility promise.
#![allow(missing_docs)] // napi's macros generate public items.

mod call;

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use napi::bindgen_prelude::Either;
use napi_derive::napi;
use snarkjet::files::OutputFile;
use snarkjet::{Backend, Device, Witness};
use snarkjet_steps::{Choices, Failure, File, Loaded, Outcome};
use zeroize::Zeroizing;

use crate::call::{Call, Listener};

/// An absolute path, or bytes.
type Given<'a> = Either<String, &'a [u8]>;

/// Bytes are copied on JavaScript's own thread, so no other thread ever reads its memory.
fn take(given: Given<'_>) -> File {
    match given {
        Either::A(path) => File::Path(path),
        Either::B(bytes) => File::Bytes(bytes.to_vec().into()),
    }
}

fn text(json: String) -> Outcome {
    Outcome { json, files: Vec::new() }
}

/// Stops the witnesses and the steps that were given it.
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

/// A place for what is [`Loaded`].
#[napi]
#[derive(Clone, Default)]
pub struct Slot(Arc<Mutex<Option<Loaded>>>);

#[napi]
impl Slot {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn load(
        &self,
        zkey: Option<Either<String, &[u8]>>,
        wasm: Option<Either<String, &[u8]>>,
        choices: String,
        listener: Listener,
    ) -> napi::Result<()> {
        let (this, zkey, wasm) = (self.clone(), zkey.map(take), wasm.map(take));
        Call::start(listener, move |call| {
            let (end, choices) = (call.begin("load"), Choices::parse(&choices)?);
            // As in a browser, a backend that is named reports its failure.
            let backend = choices.backend.parse()?;
            let device = Device::new(backend).fallback(backend == Backend::Auto);
            let loaded = Loaded::new(zkey, wasm, &choices, &device, &|it| call.notify(it))?;
            end();
            Ok(text(this.content().insert(loaded).describe()))
        })
    }

    #[napi]
    pub fn prepare(&self, listener: Listener) -> napi::Result<()> {
        let this = self.clone();
        self.call_with(listener, move |call, loaded| {
            let (end, prepared) = (call.begin("load"), loaded.prepared()?);
            end();
            let description = prepared.describe();
            // It may have been unloaded meanwhile.
            this.content().iter_mut().for_each(|loaded| *loaded = prepared.clone());
            Ok(text(description))
        })
    }

    #[napi]
    pub fn prove(&self, wtns: Either<String, &[u8]>, listener: Listener) -> napi::Result<()> {
        let wtns = take(wtns);
        self.call_with(listener, move |call, loaded| prove(call, loaded, &wtns.witness()?))
    }

    #[napi]
    pub fn full_prove(
        &self,
        input: String,
        cancellation: &Cancellation,
        listener: Listener,
    ) -> napi::Result<()> {
        let cancellation = cancellation.clone();
        self.call_with(listener, move |call, loaded| {
            prove(call, loaded, &calculate(call, loaded, input, &cancellation)?)
        })
    }

    /// Gives the wtns file.
    #[napi]
    pub fn witness(
        &self,
        input: String,
        cancellation: &Cancellation,
        listener: Listener,
    ) -> napi::Result<()> {
        let cancellation = cancellation.clone();
        self.call_with(listener, move |call, loaded| {
            let files = vec![calculate(call, loaded, input, &cancellation)?.to_bytes()];
            Ok(Outcome { json: "null".to_owned(), files })
        })
    }

    #[napi]
    pub fn verification_key(&self, listener: Listener) -> napi::Result<()> {
        self.call_with(listener, |_, loaded| Ok(text(loaded.verification_key())))
    }

    /// Calls that have begun keep it until they end.
    #[napi]
    pub fn unload(&self, listener: Listener) -> napi::Result<()> {
        let loaded = self.content().take();
        Call::start(listener, move |_| {
            drop(loaded);
            Ok(text("null".to_owned()))
        })
    }
}

impl Slot {
    fn content(&self) -> MutexGuard<'_, Option<Loaded>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn call_with(
        &self,
        listener: Listener,
        work: impl FnOnce(&Call, &Loaded) -> Result<Outcome, Failure> + Send + 'static,
    ) -> napi::Result<()> {
        let loaded = self.content().clone();
        Call::start(listener, move |call| {
            let gone = || Failure::new("Unavailable", "the prover was disposed of or terminated");
            work(call, &loaded.ok_or_else(gone)?)
        })
    }
}

fn calculate(
    call: &Call,
    loaded: &Loaded,
    input: String,
    cancellation: &Cancellation,
) -> Result<Witness, Failure> {
    let end = call.begin("witness");
    loaded.witness(input, &cancellation.0, |it| call.notify(it)).inspect(|_| end())
}

fn prove(call: &Call, loaded: &Loaded, witness: &Witness) -> Result<Outcome, Failure> {
    let mut end = call.begin("prove");
    let checking = || {
        end();
        end = call.begin("check");
    };
    let json = pollster::block_on(loaded.prove(witness, checking, |it| call.notify(it)))?;
    end();
    Ok(text(json))
}

/// Runs [`snarkjet_steps::run`].
#[napi]
pub fn step(
    request: String,
    inputs: Vec<Either<String, &[u8]>>,
    paths: Vec<Option<String>>,
    cancellation: &Cancellation,
    listener: Listener,
) -> napi::Result<()> {
    let (inputs, cancellation) = (inputs.into_iter().map(take).collect(), cancellation.0.clone());
    Call::start(listener, move |call| {
        snarkjet_steps::run(&request, inputs, &paths, &|it| call.notify(it), &cancellation)
    })
}

/// Writes a witness at `path`, whole or not at all, unless that is one of the `inputs`.
#[napi]
pub fn save(
    path: String,
    wtns: &[u8],
    inputs: Vec<String>,
    listener: Listener,
) -> napi::Result<()> {
    let wtns = Zeroizing::new(wtns.to_vec());
    Call::start(listener, move |_| {
        let inputs = Vec::from_iter(inputs.iter().map(Path::new));
        let mut file = OutputFile::create_private(path.as_ref(), &inputs)?;
        file.write_all(&wtns).map_err(snarkjet::Error::from)?;
        OutputFile::publish([file])?;
        Ok(text("null".to_owned()))
    })
}

/// Runs the command line on this thread, and gives its exit code.
#[napi]
pub fn command_line(words: Vec<String>) -> u32 {
    snarkjet_cli::main(words.into_iter().map(Into::into)).into()
}
