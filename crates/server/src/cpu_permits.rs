//! Fair CPU permits ("turns") for witnesses, which an input can make last for minutes.
//!
//! Each circuit has one permit of its own and shares the rest, so none can starve the others.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub struct CpuPermits {
    own: HashMap<Arc<str>, Arc<Semaphore>>,
    shared: Arc<Semaphore>,
}

impl CpuPermits {
    /// Turns with which any one of `circuits` can use all `threads`.
    pub fn new(circuits: impl Iterator<Item = Arc<str>>, threads: usize) -> Self {
        let own = circuits.map(|name| (name, Arc::new(Semaphore::new(1)))).collect();
        Self { own, shared: Arc::new(Semaphore::new(threads - 1)) }
    }

    pub async fn take(&self, circuit: &str) -> OwnedSemaphorePermit {
        tokio::select! {
            biased;
            turn = take_turn(&self.own[circuit]) => turn,
            turn = take_turn(&self.shared) => turn,
        }
    }
}

pub async fn take_turn(turns: &Arc<Semaphore>) -> OwnedSemaphorePermit {
    Arc::clone(turns).acquire_owned().await.expect("it stays open")
}
