//! Times a BN254 G1 MSM on CUDA, and checks each sum by the bases' logarithms.
//!
//! `cargo bench -p snarkjet --bench msm -- [LOG_SIZE [FOLDER]]`. The folder gets the bases, the
//! scalars and the sum, for a peer to repeat.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use num_bigint::BigUint;
use rayon::prelude::*;
use snarkjet::{Backend, Curve, G1Bases, ProverOptions};
use snarkjet_algebra::montgomery::words_of;
use snarkjet_algebra::{Bn254, CurveId, GroupId};
use snarkjet_cpu::Cpu;
use snarkjet_cuda::Cuda;
use snarkjet_device::conformance::Seeded;
use snarkjet_device::points::{Graph, LoadOptions, Points};
use snarkjet_layout::{PackedScalar, as_bytes, view};

const GROUP: GroupId = GroupId::G1(CurveId::Bn254);
const REPS: usize = 9;
const CHUNK: usize = 1 << 12;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let log_size: u32 = arguments.next().map_or(Ok(20), |text| text.parse())?;
    let order = CurveId::Bn254.scalar_field().modulus().clone();

    let (mut logs, mut scalars) =
        (vec![PackedScalar::default(); 1 << log_size], vec![[0; 4]; 1 << log_size]);
    let chunks = logs.par_chunks_mut(CHUNK).zip(scalars.par_chunks_mut(CHUNK)).enumerate();
    let log_of_sum: BigUint = chunks
        .map(|(chunk, (logs, scalars))| {
            let mut random = Seeded::new(&format!("msm {chunk}"));
            let term = |(log, scalar): (&mut PackedScalar, &mut [u64; 4])| {
                let (small, large) = (random.next_u64(), random.residue(&order));
                (*log, *scalar) = (small.into(), words_of(&large));
                large * small
            };
            logs.iter_mut().zip(scalars).map(term).sum::<BigUint>()
        })
        .sum();
    let bases = generator_times(&logs)?;
    let sum = generator_times(&[PackedScalar::from_words(words_of(&(log_of_sum % order)))])?;

    for (name, one_shot) in [("precomputed", false), ("not precomputed", true)] {
        let options = ProverOptions::new().backend(Backend::Cuda).one_shot(one_shot);
        let loaded = G1Bases::new(Curve::Bn254, bases.clone(), &options)?;
        let mut pinned = loaded.pinned_scalars()?;
        pinned.copy_from_slice(&scalars);
        for (memory, scalars) in [("pinned", &pinned[..]), ("pageable", &scalars)] {
            let mut times = Vec::new();
            for _ in 0..=REPS {
                let start = Instant::now();
                let found = loaded.msm(scalars)?;
                times.push(start.elapsed());
                assert_eq!(found, sum, "the sum is wrong");
            }
            times[1..].sort();
            println!("2^{log_size}, {name}, {memory}: {:.2?}", times[1 + REPS / 2]);
        }
    }
    print_stages(&bases, &scalars)?;

    if let Some(folder) = arguments.next().map(PathBuf::from) {
        for (name, bytes) in [("bases", &bases[..]), ("scalars", as_bytes(&scalars)), ("sum", &sum)]
        {
            std::fs::write(folder.join(name), bytes)?;
        }
    }
    Ok(())
}

/// The precomputed MSM's stages, run one at a time.
fn print_stages(bases: &[u8], scalars: &[[u64; 4]]) -> Result<(), Box<dyn Error>> {
    let (graph, _) = Graph::of_msm::<<Bn254 as snarkjet_algebra::Curve>::G1>(bases.to_vec().into());
    let program = Cuda::open(0)?.load(graph, &LoadOptions { resident: true, memory: None })?;
    let mut pinned = program.allocate_input(scalars.len())?;
    pinned.copy_from_slice(scalars);
    let input = view(as_bytes(&pinned)).expect("words are aligned");
    let stages = pollster::block_on(async {
        drop(program.start(&[input]).await?);
        let mut session = program.open(true).await?;
        session.round(&[input])?;
        session.output(0).await?;
        session.stages().await
    })?;
    stages.iter().for_each(|stage| println!("    {} {:.2?}", stage.name, stage.time));
    Ok(())
}

fn generator_times(logs: &[PackedScalar]) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut points = vec![0; logs.len() * GROUP.point_bytes()];
    pollster::block_on(Cpu::new(None)?.generator_multiples(GROUP, logs, &mut points))?;
    Ok(points)
}
