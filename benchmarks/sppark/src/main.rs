//! Times our forward transform and sppark's on one stream and the same buffers, in the same orders.
//! The two must first agree on every element.

use std::error::Error;
use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::time::Instant;

use libloading::Library;
use snarkjet::ntt::{Buffer, Device, Element, Order, Plan, primes};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Buffers take turns, so that the card's cache cannot hold a transform's input.
const ROTATED_BYTES: usize = 256 << 20;
const SAMPLES: usize = 9;
const SAMPLE_SECONDS: f64 = 0.01;

/// sppark, compiled for one field.
struct Peer {
    forward: unsafe extern "C" fn(*mut c_void, u32, bool),
    device: Device,
}

impl Peer {
    fn open(library: &Path) -> Result<Self> {
        // SAFETY: the library is ntt.cu, whose functions have these types. It is never unloaded.
        unsafe {
            let library = Box::leak(Box::new(Library::new(library)?));
            let stream = library.get::<unsafe extern "C" fn() -> *mut c_void>("peer_stream")?;
            let device = Device::cuda_with_stream(0, stream())?;
            Ok(Self { forward: *library.get("peer_forward")?, device })
        }
    }

    fn forward<T: Element>(&self, row: &mut Buffer<T>, order: Order) {
        let pointer = row.device_pointer().expect("the buffer is on the card").cast();
        // SAFETY: the buffer is one row of this peer's field, and waits for the stream when dropped.
        unsafe { (self.forward)(pointer, row.len().ilog2(), order == Order::Natural) }
    }
}

/// The median microseconds of a call.
fn time<T: Element>(
    device: &Device,
    buffers: &mut [Buffer<T>],
    call: impl Fn(&mut Buffer<T>),
) -> Result<f64> {
    let mut sample = |calls: usize| -> Result<f64> {
        let start = Instant::now();
        (0..calls).for_each(|i| call(&mut buffers[i % buffers.len()]));
        device.synchronize()?;
        Ok(start.elapsed().as_secs_f64() / calls as f64)
    };
    let calls = ((SAMPLE_SECONDS / sample(8)?) as usize).max(8);
    let mut times = (0..SAMPLES).map(|_| sample(calls)).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[SAMPLES / 2] * 1e6)
}

/// `element` takes any 64 bits to a value below `prime`, and keeps 0 and 1.
fn compare<T: Element>(name: &str, peer: &Peer, prime: T, element: fn(u64) -> T) -> Result<()> {
    for log_size in [16, 18, 20, 22, 24] {
        let size = 1usize << log_size;
        let builder = Plan::builder(prime, size).device(&peer.device);

        // The values of the polynomial x are the powers of the peer's root.
        let x: Vec<_> = (0..size).map(|i| element((i == 1).into())).collect();
        let mut powers = builder.clone().build()?.upload(&x)?;
        peer.forward(&mut powers, Order::Natural);
        let builder = builder.root(powers.to_vec()?[1]);

        let scrambled =
            |i: u64| element((i * i).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29));
        let input: Vec<_> = (0..size as u64).map(scrambled).collect();
        print!("| {name} | 2^{log_size} |");
        for order in [Order::BitReversed, Order::Natural] {
            let plan = builder.clone().value_order(order).build()?;
            let count = (ROTATED_BYTES / size_of_val(&input[..])).clamp(2, 64);
            let buffers = (0..count).map(|_| plan.upload(&input));
            let mut buffers = buffers.collect::<snarkjet::Result<Vec<_>>>()?;
            plan.forward(&mut buffers[0])?;
            peer.forward(&mut buffers[1], order);
            if buffers[0].to_vec()? != buffers[1].to_vec()? {
                return Err(
                    format!("the results differ for {name}, 2^{log_size}, {order:?}").into()
                );
            }
            let ours = time(&peer.device, &mut buffers, |row| plan.forward(row).expect("it ran"))?;
            let theirs = time(&peer.device, &mut buffers, |row| peer.forward(row, order))?;
            print!(" {ours:.1} | {theirs:.1} | {:.2} |", theirs / ours);
        }
        println!();
    }
    Ok(())
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give the peers' folder")?);
    let peer = |file: &str| Peer::open(&folder.join(file));
    let first = peer("BABY_BEAR.so")?;
    println!("{}, microseconds\n", first.device);
    println!("| Field | N | Bit-reversed | sppark | Ratio | Natural | sppark | Ratio |");
    println!("|---|---|---:|---:|---:|---:|---:|---:|");
    compare("BabyBear", &first, primes::BABY_BEAR, |x| (x % u64::from(primes::BABY_BEAR)) as u32)?;
    compare("Goldilocks", &peer("GOLDILOCKS.so")?, primes::GOLDILOCKS, |x| x % primes::GOLDILOCKS)?;
    compare("BN254", &peer("BN254.so")?, primes::BN254, |x| [x, x >> 1, x >> 2, x >> 3])
}
