//! Running a call on a thread of its own, which tells JavaScript what happens, in order.
//!
//! Node's own pool has four threads, and its file system would wait behind proofs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use napi::Status;
use napi::bindgen_prelude::{Either3, Uint8Array, Unknown};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;

/// It keeps Node alive until it is dropped, and no longer.
pub type Listener = ThreadsafeFunction<Reply, Unknown<'static>, Reply, Status, false>;

/// What a call gives.
pub type Value = Either3<Vec<String>, Uint8Array, bool>;

/// One field is set. The last reply to a call is a result or a failure.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct Reply {
    pub progress: Option<Progress>,
    pub log: Option<String>,
    pub warning: Option<String>,
    pub result: Option<Value>,
    pub failure: Option<Failure>,
}

#[napi(object)]
pub struct Progress {
    pub stage: String,
    pub fraction: f64,
    pub milliseconds: f64,
}

#[napi(object)]
pub struct Failure {
    pub kind: String,
    pub message: String,
    pub is_gpu_fault: bool,
}

impl Failure {
    pub fn new(kind: &str, message: &str) -> Self {
        Self { kind: kind.into(), message: message.into(), is_gpu_fault: false }
    }
}

impl From<snarkjet::Error> for Failure {
    fn from(error: snarkjet::Error) -> Self {
        let kind = format!("{:?}", error.kind());
        Self { kind, message: error.to_string(), is_gpu_fault: error.is_gpu_fault() }
    }
}

pub struct Call(Listener);

impl Call {
    pub fn start(
        listener: Listener,
        work: impl FnOnce(&Self) -> Result<Value, Failure> + Send + 'static,
    ) -> napi::Result<()> {
        let call = Self(listener);
        std::thread::Builder::new().name("snarkjet".into()).spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&call))).unwrap_or_else(|_| {
                Err(Failure::new("Device", "snarkjet panicked: that is a bug"))
            });
            call.reply(match outcome {
                Ok(result) => Reply { result: Some(result), ..Reply::default() },
                Err(failure) => Reply { failure: Some(failure), ..Reply::default() },
            });
        })?;
        Ok(())
    }

    /// If Node is ending, nobody is left to tell.
    pub fn reply(&self, reply: Reply) {
        self.0.call(reply, ThreadsafeFunctionCallMode::NonBlocking);
    }

    /// Passes on the library's warning about a forgeable key, which it gives once in a process.
    pub fn warn_if_forgeable(&self, key: &snarkjet::VerifyingKey) {
        if let Some(weakness) = key.take_warning() {
            self.reply(Reply { warning: Some(weakness.to_string()), ..Reply::default() });
        }
    }

    /// Reports that `stage` begins, and returns what reports its end.
    pub fn begin(&self, stage: &'static str) -> impl Fn() {
        let report = move |fraction, milliseconds| {
            let progress = Some(Progress { stage: stage.into(), fraction, milliseconds });
            self.reply(Reply { progress, ..Reply::default() });
        };
        report(0.0, 0.0);
        let start = Instant::now();
        move || report(1.0, start.elapsed().as_secs_f64() * 1e3)
    }
}
