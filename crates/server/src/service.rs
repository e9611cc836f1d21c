//! The way of a request from its body to its result.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use axum::body::Body;
use serde_json::value::RawValue;
use snarkjet::{Input, Proof, PublicSignals, Rejection, Witness};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use crate::Config;
use crate::body::Buffer;
use crate::catalog::{Catalog, Entry};
use crate::device::Device;
use crate::fleet::Fleet;
use crate::metrics::Metrics;
use crate::refusal::{Reason, Refusal};

/// What the body of a request for a proof holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Posted {
    Input,
    Wtns,
}

pub struct Service {
    pub config: Config,
    pub catalog: Catalog,
    pub fleet: Arc<Fleet>,
    pub metrics: Arc<Metrics>,
    is_warm: AtomicBool,
    places: Semaphore,
    /// Turns on the CPU. Slow witnesses do not hold up verifying.
    calculating: Arc<Semaphore>,
    verifying: Arc<Semaphore>,
}

impl Service {
    pub fn new(config: Config) -> io::Result<Self> {
        let (metrics, threads) = (Arc::new(Metrics::new()), rayon::current_num_threads());
        Ok(Self {
            catalog: Catalog::read(&config.folder, &config.witness)?,
            fleet: Arc::new(Fleet::new(Device::all(&config, &metrics)?)),
            metrics,
            is_warm: AtomicBool::new(false),
            places: Semaphore::new(config.queue.get()),
            calculating: Arc::new(Semaphore::new(threads)),
            verifying: Arc::new(Semaphore::new(threads)),
            config,
        })
    }

    /// Traces the circuits while each device loads the keys that fit it.
    pub fn warm_up(&self) -> snarkjet::Result<()> {
        let entries = || self.catalog.entries();
        std::thread::scope(|scope| {
            let devices = self.fleet.devices.iter();
            let loads = Vec::from_iter(
                devices.map(|on| scope.spawn(move || entries().try_for_each(|it| on.preload(it)))),
            );
            entries().filter_map(|entry| entry.circuit.as_ref()).for_each(|it| it.prepare());
            loads.into_iter().try_for_each(|load| load.join().expect("loading does not panic"))
        })?;
        self.is_warm.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub fn is_warm(&self) -> bool {
        self.is_warm.load(Ordering::Relaxed)
    }

    pub fn metrics_text(&self) -> String {
        let capacity = self.config.queue.get();
        self.metrics.queue_capacity.set(capacity as i64);
        self.metrics.queued.set((capacity - self.places.available_permits()) as i64);
        self.fleet.devices.iter().for_each(Device::report);
        self.metrics.to_text()
    }

    pub async fn prove(
        &self,
        entry: &Arc<Entry>,
        posted: Posted,
        body: Body,
    ) -> Result<(Proof, PublicSignals), Refusal> {
        let _place = self.take_place()?;
        let (witness, turn) = match posted {
            Posted::Input => {
                self.calculate(entry, body).await.map(|(it, turn)| (it, Some(turn)))?
            }
            Posted::Wtns => {
                let wtns = Buffer::read(body, "a wtns for this key", entry.largest_wtns()).await?;
                (off_thread(move || Ok(Witness::from_owner(wtns)?)).await?, None)
            }
        };
        // The turn is kept until now, so that witnesses do not pile up before a slower device.
        let (slot, entry) = (self.fleet.slot(entry).await?, Arc::clone(entry));
        drop(turn);
        off_thread(move || {
            let proof = slot.device().prove(&entry, &witness);
            // The device need not wait while the witness is wiped.
            drop(slot);
            proof
        })
        .await
    }

    pub async fn verify(
        &self,
        entry: &Entry,
        body: Body,
    ) -> Result<Result<(), Rejection>, Refusal> {
        let _place = self.take_place()?;
        let json = Buffer::read(body, "a JSON body", self.config.max_json).await?;
        let (turn, key) = (take_turn(&self.verifying).await, entry.key.verifying_key().clone());
        off_thread(move || {
            let _turn = turn;
            let members: HashMap<String, &RawValue> =
                serde_json::from_slice(json.as_ref()).unwrap_or_default();
            let member = |name: &str| {
                let shape = "the body must be a JSON object with `proof` and `publicSignals`";
                members.get(name).map(|raw| raw.get()).ok_or(Reason::BadInput.because(shape))
            };
            let proof = Proof::from_bytes(member("proof")?)?;
            Ok(key.verify(&PublicSignals::from_bytes(member("publicSignals")?)?, &proof))
        })
        .await
    }

    /// The witness for the input in `body`, and the turn on the CPU that it was calculated in.
    async fn calculate(
        &self,
        entry: &Entry,
        body: Body,
    ) -> Result<(Witness, OwnedSemaphorePermit), Refusal> {
        let circuit = entry.circuit.clone().ok_or_else(|| {
            let advice = "post a wtns as application/octet-stream";
            Reason::WrongMediaType.because(format!("there is no {}.wasm; {advice}", entry.name))
        })?;
        let json = Buffer::read(body, "a JSON body", self.config.max_json).await?;
        let label = [("circuit", entry.name.to_string())];
        let seconds = self.metrics.witness_seconds.get_or_create(&label).clone();
        let turn = take_turn(&self.calculating).await;
        off_thread(move || {
            let start = Instant::now();
            // Warnings quote the input's names, and a circuit's log may show its values.
            let witness = circuit.witness_with(&Input::from_json(json.as_ref()), drop)?;
            seconds.observe(start.elapsed().as_secs_f64());
            Ok((witness, turn))
        })
        .await
    }

    fn take_place(&self) -> Result<SemaphorePermit<'_>, Refusal> {
        self.places.try_acquire().map_err(|_| {
            Reason::QueueFull.because(format!("{} requests are under way", self.config.queue))
        })
    }
}

async fn take_turn(turns: &Arc<Semaphore>) -> OwnedSemaphorePermit {
    Arc::clone(turns).acquire_owned().await.expect("it stays open")
}

/// Runs `work` where it may block. It runs to its end, even if its client leaves.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|_| Err(Reason::Internal.because("the server has a bug; see its log")))
}
