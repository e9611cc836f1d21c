//! Work that runs on another core while this thread waits for a device.

use std::sync::{Arc, Mutex, PoisonError};

use snarkjet_device::secret::wipe_stack;

enum State<T> {
    Waiting(Box<dyn FnOnce() -> T + Send>),
    Done(T),
    Gone,
}

/// A job for the thread pool, which its owner runs instead if no thread has started it yet.
///
/// So a busy pool, or a browser without threads, costs time but never blocks. The job must not
/// itself use the pool.
pub(crate) struct Task<T>(Arc<Mutex<State<T>>>);

impl<T: Send + 'static> Task<T> {
    pub(crate) fn start(job: impl FnOnce() -> T + Send + 'static) -> Self {
        let state = Arc::new(Mutex::new(State::Waiting(Box::new(job))));
        if rayon::current_num_threads() > 1 {
            let unless_dropped = Arc::downgrade(&state);
            rayon::spawn(move || {
                if let Some(state) = unless_dropped.upgrade()
                    && let Ok(mut state) = state.lock()
                    && let State::Waiting(job) = std::mem::replace(&mut *state, State::Gone)
                {
                    *state = State::Done(job());
                    wipe_stack();
                }
            });
        }
        Self(state)
    }

    pub(crate) fn finish(self) -> T {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = std::mem::replace(&mut *state, State::Gone);
        drop(state);
        match taken {
            State::Waiting(job) => job(),
            State::Done(result) => result,
            State::Gone => panic!("a job on the thread pool panicked"),
        }
    }
}
