//! Timing transforms on resident data, each checked against the definition first.

use std::time::{Duration, Instant};

use serde_json::json;
use snarkjet::Backend;
use snarkjet::ntt::{Buffer, Device, Element, Order, Plan};
use snarkjet_algebra::{Field, Prime};
use snarkjet_device::conformance::{Periodic, Seeded};
use snarkjet_device::vectors::{self, Coset, MAX_LOG_SIZE};
use snarkjet_layout::{as_bytes, read_all};

use super::{FIELD, MODULUS, chosen_device, chosen_field, element, with_element};
use crate::args::Args;
use crate::command::{Command, Group, Opt};
use crate::failure::{Failure, Outcome};
use crate::{json, options, output};

const LOG_SIZE: Opt = Opt::value("log-size", "K", "Time N = 2^K alone (default: a few sizes)");
const BATCH: Opt = Opt::value("batch", "B", "How many rows each call transforms (default: 1)");
const SUB_SIZE: Opt = Opt::value("sub-size", "M", "The points in a GPU's contiguous pass");
const NEGACYCLIC: Opt = Opt::flag("negacyclic", "Time the negacyclic transform");

/// A card rotates among buffers of this many bytes in all, so that its cache cannot hold them.
const ROTATED_BYTES: usize = 256 << 20;
const MOST_BUFFERS: usize = 64;
/// The most that one call may work on.
const MOST_BYTES: usize = 16 << 30;
const SAMPLES: usize = 7;
const SAMPLE_TIME: Duration = Duration::from_millis(10);

pub const BENCH: Command = Command {
    name: "ntt bench",
    aliases: &[],
    group: Group::Transforms,
    summary: "Time transforms on this machine, and check their results",
    arguments: "",
    options: &[
        FIELD,
        MODULUS,
        LOG_SIZE,
        BATCH,
        SUB_SIZE,
        NEGACYCLIC,
        options::BACKEND,
        options::DEVICE,
        options::JSON,
    ],
    run,
};

/// What one row of the table times.
struct Case<'a> {
    device: &'a Device,
    coset: Coset,
    batch: usize,
    sub_size: Option<usize>,
}

fn run(args: &Args) -> Outcome {
    let fields = match chosen_field(args)? {
        Some(field) => vec![field],
        None => [Prime::BabyBear, Prime::Goldilocks, Prime::Bn254].map(Prime::field).to_vec(),
    };
    let (batch, sub_size) = (args.value(&BATCH)?.unwrap_or(1), args.value(&SUB_SIZE)?);
    let chosen_size = args.value::<u32>(&LOG_SIZE)?;
    if chosen_size.is_some_and(|log_size| !(1..=MAX_LOG_SIZE).contains(&log_size)) {
        return Err(Failure::usage(format!("--log-size is from 1 to {MAX_LOG_SIZE}")));
    }
    let negacyclic = args.flag(&NEGACYCLIC);
    let device = &chosen_device(args, true)?;

    let mut results = Vec::new();
    for field in &fields {
        let name =
            Prime::of(field).map_or(field.modulus().to_string(), |prime| prime.name().into());
        let largest = field.two_adicity().saturating_sub(negacyclic.into()).max(1);
        for log_size in chosen_size.map_or_else(|| usual_sizes(device, largest), |one| vec![one]) {
            if !(1..=(MOST_BYTES / field.width().bytes()) >> log_size).contains(&batch) {
                return Err(Failure::usage("--batch is at least 1, and its rows at most 16 GiB"));
            }
            let points = if negacyclic { Coset::negacyclic } else { Coset::cyclic };
            let case = Case {
                device,
                coset: points(field.clone(), 1 << log_size, None)?,
                batch,
                sub_size,
            };
            let [forward, inverse] = with_element!(field, measure(&case, Order::BitReversed))?;
            let [natural, back] = with_element!(field, measure(&case, Order::Natural))?;
            if results.is_empty() {
                print_heading(device);
            }
            let size = format!("{batch} x 2^{log_size}");
            output::line(format_args!(
                "{name:<12}{size:>14}{forward:>12.1}{inverse:>12.1}{natural:>12.1}{back:>12.1}"
            ));
            results.push(json!({
                "field": name, "log_size": log_size, "batch": batch,
                "bit_reversed": {"forward_us": forward, "inverse_us": inverse},
                "natural": {"forward_us": natural, "inverse_us": back},
            }));
        }
    }
    json::report(json!({"device": device.to_string(), "results": results}));
    Ok(())
}

fn usual_sizes(device: &Device, largest: u32) -> Vec<u32> {
    let all: &[u32] =
        if device.backend() == Backend::Cpu { &[12, 16, 20] } else { &[16, 20, 22, 24] };
    let mut sizes: Vec<_> = all.iter().map(|&log_size| log_size.min(largest)).collect();
    sizes.dedup();
    sizes
}

fn print_heading(device: &Device) {
    output::line(format_args!("{device}: microseconds for a call, with natural coefficients"));
    output::line(format_args!("{:>50}{:>24}", "bit-reversed values", "natural values"));
    let directions = format!("{:>12}{:>12}", "forward", "inverse");
    output::line(format_args!("{:<12}{:>14}{directions}{directions}", "field", "size"));
}

/// The forward and the inverse transform's microseconds.
fn measure<T: Element>(case: &Case, order: Order) -> Result<[f64; 2], Failure> {
    let Case { device, coset, batch, sub_size } = case;
    let field: &Field = coset.field();
    let mut builder = Plan::builder(element::<T>(field, field.modulus()), 1 << coset.log_size())
        .root(element(field, coset.root()))
        .shift(element(field, coset.shift()))
        .value_order(order)
        .device(device);
    if let Some(sub_size) = sub_size {
        builder = builder.sub_size(*sub_size);
    }
    let plan = builder.build()?;

    let mut random = Seeded::new("ntt bench");
    let polynomial = Periodic::new(coset, &mut random);
    let input: Vec<T> = read_all(&polynomial.coefficients(vectors::Order::Natural)).collect();
    let input = if *batch == 1 { input } else { input.repeat(*batch) };
    let count = match device.backend() {
        Backend::Cpu => 1,
        _ => (ROTATED_BYTES / size_of_val(&input[..])).clamp(1, MOST_BUFFERS),
    };
    let mut buffers: Vec<_> = (0..count).map(|_| plan.upload(&input)).collect::<Result<_, _>>()?;

    plan.forward(&mut buffers[0])?;
    let mut got = buffers[0].to_vec()?;
    let (first, natural) = (&got[..plan.size()], order == Order::Natural);
    let order = if natural { vectors::Order::Natural } else { vectors::Order::BitReversed };
    polynomial.check(as_bytes(first), order, &mut random)?;
    let rows_agree = got.chunks(plan.size()).all(|row| row == first);
    plan.inverse(&mut buffers[0])?;
    buffers[0].download(&mut got)?;
    if !rows_agree || got != input {
        return Err(Failure::error(format!("{device} computed a wrong transform")));
    }

    let forward = median(device, &mut buffers, &|rows| plan.forward(rows))?;
    Ok([forward, median(device, &mut buffers, &|rows| plan.inverse(rows))?])
}

fn median<T: Element>(
    device: &Device,
    buffers: &mut [Buffer<T>],
    call: &dyn Fn(&mut Buffer<T>) -> snarkjet::Result<()>,
) -> snarkjet::Result<f64> {
    let mut sample = |rounds: usize| {
        let start = Instant::now();
        (0..rounds).try_for_each(|_| buffers.iter_mut().try_for_each(call))?;
        device.synchronize().map(|()| start.elapsed().as_secs_f64())
    };
    let rounds = (SAMPLE_TIME.as_secs_f64() / sample(1)?.max(1e-7)).ceil() as usize;
    let mut times = (0..SAMPLES).map(|_| sample(rounds)).collect::<Result<Vec<_>, _>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[SAMPLES / 2] * 1e6 / (rounds * buffers.len()) as f64)
}
