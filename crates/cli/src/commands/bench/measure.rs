//! The measurements. The library verifies every proof, and any failure ends the benchmark.

use std::time::{Duration, Instant};
use std::{io, thread};

use snarkjet::{Circuit, Input, Prover, Result, Timings, Witness};

use super::memory;

/// The times of proofs made one at a time.
pub struct Latency {
    /// The first proof, which is not among the others.
    pub first: Duration,
    /// Each warm proof's own account, and the time that its caller waited.
    pub warm: Vec<(Timings, Duration)>,
    /// One more proof, with its stages.
    pub profile: Timings,
}

pub fn latency(prover: &Prover, witness: &Witness, reps: usize) -> Result<Latency> {
    let timed = || {
        let start = Instant::now();
        let (_, _, timings) = prover.prove_timed(witness)?;
        Ok((timings, start.elapsed()))
    };
    let (_, first) = timed()?;
    let warm = (0..reps).map(|_| timed()).collect::<Result<_>>()?;
    Ok(Latency { first, warm, profile: prover.prove_profiled(witness)?.2 })
}

/// From an input to a verified proof, with the circuit resident.
pub struct Pipeline {
    circuit: Circuit,
    input: Input,
    pub witness: Witness,
    /// Loading the circuit and tracing it, then its first witness.
    pub preparation: Duration,
    pub witness_times: Vec<Duration>,
    pub whole_times: Vec<Duration>,
}

impl Pipeline {
    /// Prepares a circuit whose loading began at `start`.
    pub fn start(circuit: Circuit, input: Input, start: Instant) -> Result<Self> {
        circuit.prepare();
        let witness = circuit.witness(&input)?;
        let preparation = start.elapsed();
        Ok(Self {
            circuit,
            input,
            witness,
            preparation,
            witness_times: vec![],
            whole_times: vec![],
        })
    }

    pub fn run(&mut self, prover: &Prover, reps: usize) -> Result<()> {
        for _ in 0..reps {
            let start = Instant::now();
            let witness = self.circuit.witness_with(&self.input, drop)?;
            self.witness_times.push(start.elapsed());
            prover.prove(&witness)?;
            drop(witness);
            self.whole_times.push(start.elapsed());
        }
        self.witness_times.sort();
        self.whole_times.sort();
        Ok(())
    }
}

/// Proofs a second, with `threads` threads that each make `reps`.
pub fn throughput(prover: &Prover, witness: &Witness, threads: usize, reps: usize) -> Result<f64> {
    let round = |proofs: usize| {
        let work = || (0..proofs).try_for_each(|_| prover.prove(witness).map(drop));
        thread::scope(|scope| {
            let start = |_| thread::Builder::new().spawn_scoped(scope, work);
            let workers = (0..threads).map(start).collect::<io::Result<Vec<_>>>()?;
            workers.into_iter().try_for_each(|it| it.join().expect("proving does not panic"))
        })
    };
    // A backend allocates for each proof in flight when it first meets that many.
    round(2)?;
    let start = Instant::now();
    round(reps)?;
    Ok((threads * reps) as f64 / start.elapsed().as_secs_f64())
}

/// Many proofs in a row.
pub struct Soak {
    pub proofs: usize,
    pub keys: usize,
    pub time: Duration,
    /// The bytes in use after each tenth of the proofs.
    pub host_bytes: Vec<u64>,
    pub gpu_bytes: Vec<u64>,
}

pub fn soak(jobs: &[(Prover, Witness)], proofs: usize) -> Result<Soak> {
    let (mut host_bytes, mut gpu_bytes) = (Vec::new(), Vec::new());
    let start = Instant::now();
    for (done, (prover, witness)) in (1..=proofs).zip(jobs.iter().cycle()) {
        prover.prove(witness)?;
        if done.is_multiple_of(proofs.div_ceil(10)) || done == proofs {
            host_bytes.extend(memory::resident());
            gpu_bytes.push(jobs.iter().map(|(prover, _)| prover.gpu_memory()).sum());
        }
    }
    Ok(Soak { proofs, keys: jobs.len(), time: start.elapsed(), host_bytes, gpu_bytes })
}
