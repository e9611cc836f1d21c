//! A device that fails or computes wrongly must never get a file published.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use snarkjet_algebra::{CurveId, GroupId};
use snarkjet_ceremony::{Contributor, Engine, Error, Randomness, Result, phase1, phase2};
use snarkjet_cpu::Cpu;
use snarkjet_device::bulk::{Bulk, GroupFft};
use snarkjet_device::points::{Graph, LoadOptions, Points, Program};
use snarkjet_device::{DeviceError, Pending};
use snarkjet_formats::InputFile;
use snarkjet_formats::ptau::{Header, Ptau};
use snarkjet_formats::zkey::Zkey;
use snarkjet_layout::{PackedGlv, PackedScalar};
use snarkjet_storage::Sink;
use snarkjet_synthetic::{Synthetic, SyntheticShape};

/// The CPU, except that one call has a fault.
struct Faulty {
    cpu: Cpu,
    calls: AtomicUsize,
    bad_call: usize,
    fault: Fault,
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// The last result is a valid point, but the wrong one.
    WrongPoint,
    FlippedBit,
    OutOfMemory,
    Loss,
}

const EVERY_SUM_IS_INFINITY: usize = usize::MAX - 1;

impl Faulty {
    fn spoil<'a>(&'a self, group: GroupId, results: &'a mut [u8]) -> Pending<'a, ()> {
        let mut outcome = Ok(());
        match results.rchunks_mut(group.point_bytes()).next() {
            Some(last) if self.calls.fetch_add(1, Ordering::Relaxed) == self.bad_call => {
                const WRONG: [PackedScalar; 1] = [PackedScalar { limbs: [7; 8] }];
                match self.fault {
                    Fault::WrongPoint => return self.cpu.generator_multiples(group, &WRONG, last),
                    Fault::FlippedBit => {
                        last[self.bad_call * 37 % last.len()] ^= 1 << (self.bad_call % 8)
                    }
                    Fault::OutOfMemory => outcome = Err(DeviceError::OutOfMemory(String::new())),
                    Fault::Loss => outcome = Err(DeviceError::Lost(String::new())),
                }
            }
            _ => {}
        }
        Box::pin(async { outcome })
    }
}

impl Points for Faulty {
    fn load(
        &self,
        mut graph: Graph,
        options: &LoadOptions,
    ) -> snarkjet_device::Result<Arc<dyn Program>> {
        if self.bad_call == EVERY_SUM_IS_INFINITY {
            graph.rounds[0].msms[0].pairs.clear();
        }
        self.cpu.load(graph, options)
    }

    fn generator_multiples<'a>(
        &'a self,
        group: GroupId,
        scalars: &'a [PackedScalar],
        products: &'a mut [u8],
    ) -> Pending<'a, ()> {
        self.cpu.generator_multiples(group, scalars, products)
    }
}

impl Bulk for Faulty {
    fn first_invalid<'a>(&'a self, group: GroupId, points: &'a [u8]) -> Pending<'a, Option<usize>> {
        self.cpu.first_invalid(group, points)
    }

    fn scale<'a>(
        &'a self,
        group: GroupId,
        points: &'a mut [u8],
        scalars: &'a [PackedGlv],
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            self.cpu.scale(group, points, scalars).await?;
            self.spoil(group, points).await
        })
    }

    fn transform<'a>(
        &'a self,
        fft: &'a GroupFft,
        points: &'a mut [u8],
        stage_done: &'a (dyn Fn() + Sync),
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            self.cpu.transform(fft, points, stage_done).await?;
            self.spoil(fft.group(), points).await
        })
    }

    fn sum_runs<'a>(
        &'a self,
        group: GroupId,
        points: &'a [u8],
        starts: &'a [u32],
        sums: &'a mut [u8],
    ) -> Pending<'a, ()> {
        Box::pin(async move {
            self.cpu.sum_runs(group, points, starts, sums).await?;
            self.spoil(group, sums).await
        })
    }
}

/// The output of `step` on a sound device, after checking that a fault in any call is caught.
fn checked(name: &str, step: &dyn Fn(&Engine<'_>, &mut Sink) -> Result<()>) -> InputFile {
    let cpu = Cpu::new(None).unwrap();
    let run = |bad_call, fault| {
        let device =
            &Faulty { cpu: Cpu::new(None).unwrap(), calls: AtomicUsize::new(0), bad_call, fault };
        let engine = Engine { device, smallest_on_device: 0, ..Engine::new(&cpu) };
        let mut out = Sink::Memory(Vec::new());
        let result = step(&engine, &mut out).map(|()| out.into_bytes().unwrap());
        (result, device.calls.load(Ordering::Relaxed))
    };
    let (good, calls) = run(usize::MAX, Fault::Loss);
    let good = good.unwrap();
    let mut caught = 0;
    let faults = [Fault::WrongPoint, Fault::FlippedBit, Fault::OutOfMemory, Fault::Loss];
    for (bad_call, fault) in (0..calls).flat_map(|call| faults.map(|fault| (call, fault))) {
        match run(bad_call, fault).0 {
            Err(Error::SelfCheck(_)) => caught += 1,
            Err(Error::Device(_)) if !matches!(fault, Fault::WrongPoint) => {}
            // The spoilt point is the one that Bellman's files drop.
            Ok(output) => assert!(*output == *good, "{name}, {fault:?} in call {bad_call}"),
            Err(other) => panic!("{name}, {fault:?} in call {bad_call}: {other}"),
        }
    }
    assert!(calls == 0 || caught > 0, "{name}");
    let blank = run(EVERY_SUM_IS_INFINITY, Fault::Loss).0;
    assert!(calls == 0 || matches!(blank, Err(Error::Device(_) | Error::SelfCheck(_))), "{name}");
    InputFile::new(name, good)
}

#[test]
fn a_fault_in_any_call_of_any_step_is_caught() {
    let curve = CurveId::Bn254;
    let anyone =
        &Contributor { name: String::new(), source: Randomness::Entropy(Vec::new().into()) };
    let ptau = |file| Ptau::parse(file).unwrap();
    let zkey = |file| Zkey::parse(file).unwrap();

    let new = ptau(checked("new", &|engine, out| {
        phase1::new(engine, Header::new(curve, 3), out).map(drop)
    }));
    let first = ptau(checked("contribute", &|engine, out| {
        phase1::contribute(engine, &new, anyone, out).map(drop)
    }));
    let challenge = checked("challenge", &|engine, out| {
        phase1::export_challenge(engine, &first, out).map(drop)
    });
    checked("respond", &|engine, out| {
        phase1::respond(engine, curve, &challenge, anyone, out).map(drop)
    });
    let prepared = ptau(checked("prepare", &|engine, out| phase1::prepare(engine, &first, out)));
    checked("convert", &|engine, out| phase1::convert(engine, &prepared, out));

    let circuit = Synthetic::new(curve, SyntheticShape::Bits, 3).circuit;
    let setup = zkey(checked("setup", &|engine, out| {
        phase2::setup(engine, &circuit, &prepared, out).map(drop)
    }));
    let key = zkey(checked("zkey", &|engine, out| {
        phase2::contribute(engine, &setup, anyone, out).map(drop)
    }));
    let exported = checked("export", &|engine, out| phase2::export_bellman(engine, &key, out));
    let more = checked("bellman", &|engine, out| {
        phase2::contribute_bellman(engine, curve, &exported, anyone, out).map(drop)
    });
    checked("import", &|engine, out| phase2::import_bellman(engine, &key, &more, "", out));
}
