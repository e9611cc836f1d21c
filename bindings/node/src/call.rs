//! Running a call on a thread of its own, which tells JavaScript what happens, in order.
//!
//! Node's own pool has four threads, and its file system would wait behind proofs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use napi::Status;
use napi::bindgen_prelude::{Uint8Array, Unknown};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;
use serde_json::json;
use snarkjet_steps::{Failure, Outcome};

/// It keeps Node alive until it is dropped, and no longer.
pub type Listener = ThreadsafeFunction<Reply, Unknown<'static>, Reply, Status, false>;

/// A notice, or last of all a failure or a result with its files. Each text is JSON.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct Reply {
    pub notice: Option<String>,
    pub failure: Option<String>,
    pub json: Option<String>,
    pub files: Vec<Uint8Array>,
}

pub struct Call(Listener);

impl Call {
    pub fn start(
        listener: Listener,
        work: impl FnOnce(&Self) -> Result<Outcome, Failure> + Send + 'static,
    ) -> napi::Result<()> {
        let call = Self(listener);
        std::thread::Builder::new().name("snarkjet".into()).spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&call))).unwrap_or_else(|_| {
                Err(Failure::new("Device", "snarkjet panicked: that is a bug"))
            });
            call.reply(match outcome {
                Ok(Outcome { json, files }) => {
                    let files = files.into_iter().map(Into::into).collect();
                    Reply { json: Some(json), files, ..Reply::default() }
                }
                Err(failure) => Reply { failure: Some(failure.to_json()), ..Reply::default() },
            });
        })?;
        Ok(())
    }

    pub fn notify(&self, notice: String) {
        self.reply(Reply { notice: Some(notice), ..Reply::default() });
    }

    /// Reports that `stage` begins, and returns what reports its end.
    pub fn begin(&self, stage: &'static str) -> impl Fn() {
        let report = move |fraction: u8, milliseconds: f64| {
            let progress =
                json!({"stage": stage, "fraction": fraction, "milliseconds": milliseconds});
            self.notify(json!({"progress": progress}).to_string());
        };
        report(0, 0.0);
        let start = Instant::now();
        move || report(1, start.elapsed().as_secs_f64() * 1e3)
    }

    /// If Node is ending, nobody is left to tell.
    fn reply(&self, reply: Reply) {
        self.0.call(reply, ThreadsafeFunctionCallMode::NonBlocking);
    }
}
