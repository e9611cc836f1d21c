//! The HTTP server behind `snarkjet serve`.
//!
//! A request takes a place in the queue, is read, gets its witness on the CPU, and then a slot on
//! a device. It waits for each of these as a future, so a client that leaves takes its work along.
//!
//! Internal to snarkjet: only the routes are covered by its compatibility promise.

mod body;
mod catalog;
mod config;
mod connections;
mod device;
mod fleet;
mod metrics;
mod refusal;
mod routes;
mod service;

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use config::Config;
use service::Service;
use tokio::net::TcpListener;

/// Serves until SIGTERM or SIGINT, and then finishes the requests that have begun.
///
/// `listening` is told the address as soon as it is bound. The keys are loaded after that.
pub fn serve(config: Config, listening: impl FnOnce(SocketAddr)) -> io::Result<()> {
    let (address, service) = (config.listen, Arc::new(Service::new(config)?));
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(rayon::current_num_threads()).enable_all().build()?;
    let outcome = runtime.block_on(async {
        let listener = TcpListener::bind(address).await.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
        })?;
        let signals = connections::StopSignals::new()?;
        listening(listener.local_addr()?);
        let router = routes::router(Arc::clone(&service));
        let warming = tokio::task::spawn_blocking(move || service.warm_up());
        let warming = async { warming.await?.map_err(io::Error::other) };
        tokio::select! {
            Err(error) = warming => Err(error),
            drained = connections::serve(listener, router, signals) => drained,
        }
    });
    // What still runs has no client, but the driver should not be unloaded in the middle of it.
    runtime.shutdown_timeout(Duration::from_secs(5));
    outcome
}

/// Locks a mutex whose data stays valid even if a holder panicked.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
