//! rayon's threads, on workers that share this module's memory.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{LazyLock, Mutex};

use rayon::{ThreadBuilder, ThreadPoolBuilder};
use wasm_bindgen::prelude::*;

type Handover = (Sender<ThreadBuilder>, Mutex<Receiver<ThreadBuilder>>);

static HANDOVER: LazyLock<Handover> = LazyLock::new(|| {
    let (sender, receiver) = mpsc::channel();
    (sender, Mutex::new(receiver))
});

/// The compiled module and its memory, for another worker to instantiate.
#[wasm_bindgen(js_name = moduleAndMemory)]
pub fn module_and_memory() -> Vec<JsValue> {
    vec![wasm_bindgen::module(), wasm_bindgen::memory()]
}

/// Makes this worker one of the pool's threads. It never returns.
#[wasm_bindgen(js_name = joinPool)]
pub fn join_pool() {
    let thread = HANDOVER.1.lock().expect("no worker panics here").recv();
    thread.expect("the sender is static").run();
}

/// Starts the pool, once as many workers have been told to join it.
#[wasm_bindgen(js_name = startPool)]
pub fn start_pool(threads: usize) -> Result<(), JsError> {
    let hand_over = |thread| HANDOVER.0.send(thread).map_err(|_| std::io::ErrorKind::Other.into());
    Ok(ThreadPoolBuilder::new().num_threads(threads).spawn_handler(hand_over).build_global()?)
}
