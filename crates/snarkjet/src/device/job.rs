//! Which GPUs a job is large enough for. Opening one takes about half a second.

/// What [`Backend::Auto`](crate::Backend::Auto) may open for a job.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub(crate) repays_cuda: bool,
    pub(crate) repays_adapter: bool,
    /// Whether it keeps its device for good, so that a card's kernels must be checked beforehand.
    /// Other jobs spare that time, and move on if a module fails to load.
    pub(crate) is_pinned: bool,
}

/// The size of a proof or an MSM.
#[cfg(feature = "prover")]
#[derive(Clone, Copy)]
pub(crate) struct Sums {
    /// Scalars of full length that meet one base in G1, with the transforms that make them.
    pub(crate) rows: usize,
    /// A Groth16 key's wires, each of which meets bases in both groups.
    pub(crate) wires: usize,
    /// The mean length of a wire's value, as a share of the longest.
    pub(crate) density: f64,
}

#[cfg(feature = "prover")]
impl Sums {
    /// On one thread of a Xeon with IFMA.
    fn thread_seconds(self) -> f64 {
        2.4e-6 * self.rows as f64 + 4e-6 * self.density * self.wires as f64
    }
}

impl Job {
    /// A job for any GPU.
    pub(crate) const LARGE: Self =
        Self { repays_cuda: true, repays_adapter: true, is_pinned: true };

    /// A job for none, unless one is named.
    #[cfg(all(feature = "ceremony", feature = "ntt"))]
    pub(crate) const SMALL: Self =
        Self { repays_cuda: false, repays_adapter: false, is_pinned: true };

    /// One proof or MSM, or else many with resident bases.
    #[cfg(feature = "prover")]
    pub(crate) fn sums(work: Sums, is_one_shot: bool) -> Self {
        let slowdown = snarkjet_cpu::Instructions::best().slowdown();
        Self::sums_beside(work, is_one_shot, rayon::current_num_threads() as f64 / slowdown)
    }

    /// The same where the CPU is worth this many `threads` with IFMA.
    #[cfg(feature = "prover")]
    fn sums_beside(work: Sums, is_one_shot: bool, threads: f64) -> Self {
        /// Seconds to open a card, send it the bases and sum. Next to the first, the rest is little.
        const CUDA_START: f64 = 0.39;
        /// The same for a WebGPU adapter, whose shaders must be translated too.
        const ADAPTER_START: f64 = 1.0;
        /// Seconds for the hundred launches of one proof on an adapter that is ready.
        const ADAPTER_RUN: f64 = 0.03;
        let on_cpu = work.thread_seconds() / threads;
        Self {
            repays_cuda: !is_one_shot || on_cpu >= CUDA_START,
            repays_adapter: on_cpu >= if is_one_shot { ADAPTER_START } else { ADAPTER_RUN },
            is_pinned: false,
        }
    }

    /// Work that would take one core this many seconds.
    #[cfg(feature = "ceremony")]
    pub(crate) fn lasting(core_seconds: f64) -> Self {
        const GPU_START_SECONDS: f64 = 0.6;
        let repays = core_seconds >= GPU_START_SECONDS * rayon::current_num_threads() as f64;
        Self { repays_cuda: repays, repays_adapter: repays, is_pinned: false }
    }
}

#[cfg(all(test, feature = "prover"))]
mod tests {
    use super::*;

    fn takes_card(wires: usize, log_rows: u32, density: f64, threads: f64) -> bool {
        Job::sums_beside(Sums { rows: 1 << log_rows, wires, density }, true, threads).repays_cuda
    }

    #[test]
    fn one_proof_goes_to_a_card_only_if_the_cores_would_take_longer() {
        let maci = |threads| takes_card(298_000, 19, 0.86, threads);
        assert_eq!([16.0, 2.0].map(maci), [false, true]);
        let poseidon14 = |threads| takes_card(16_000, 14, 1.0, threads);
        assert_eq!([16.0, 2.0].map(poseidon14), [false, false]);
        // sha20 and poseidon20 differ in their witnesses alone.
        assert_eq!([0.01, 1.0].map(|it| takes_card(1_030_000, 20, it, 16.0)), [false, true]);
        let jwt = |threads| takes_card(1_406_000, 21, 0.05, threads);
        assert_eq!([16.0, 16.0 / 2.1].map(jwt), [false, true], "with IFMA, and without");
    }
}
