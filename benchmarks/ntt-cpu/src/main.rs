//! Times forward transforms beside each peer, and prints a Markdown table.
//!
//!     cargo run --release                         # on all cores
//!     RAYON_NUM_THREADS=1 cargo run --release     # on one

use std::fmt::Debug;
use std::time::{Duration, Instant};

use ark_bn254::Fr;
use ark_ff::{Field, PrimeField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use p3_dft::{Radix2Bowers, Radix2DFTSmallBatch, Radix2Dit, Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::{PrimeField32, TwoAdicField};
use p3_koala_bear::KoalaBear;
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_monty_31::dft::RecursiveDft;
use snarkjet::ntt::{Builder, Element, Order, Plan, primes};

/// Each contender runs for this long at a time, in turn with the others.
const TURN: Duration = Duration::from_millis(40);
const ROUNDS: usize = 7;

/// A named transform in place, on data that it owns.
type Contender<'a> = (&'a str, Box<dyn FnMut() + 'a>);

fn main() {
    println!("Threads: {}\n", rayon::current_num_threads());
    println!("| Transform | Values | Buffer, ms | Slice, ms | Peer, ms | Peer | Speed-up |");
    println!("|---|---|---:|---:|---:|---|---:|");
    for rows in [1, 16] {
        koala_bear(rows, Order::BitReversed);
        koala_bear(rows, Order::Natural);
    }
    negacyclic("50-bit prime", 0x3_ffff_ffd2_0001);
    negacyclic("62-bit prime", 0x3fff_ffff_ffe8_0001);
    negacyclic("63-bit prime", 0x7fff_ffff_ff62_0001);
    negacyclic("Goldilocks", primes::GOLDILOCKS);
    negacyclic("64-bit prime", 0xffff_ffff_ffe4_0001);
    bn254();
}

/// Well-mixed words.
fn words(count: usize) -> impl Iterator<Item = u64> {
    (1..=count as u64).map(|i| (i * i).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
}

fn reversed(index: usize, size: usize) -> usize {
    index.reverse_bits() >> (usize::BITS - size.ilog2())
}

/// Checks that our transform of `input` is `expected`, then races it against the best of `peers`.
fn compare<T: Element + Debug>(
    name: &str,
    (builder, order): (Builder<T>, Order),
    [input, expected]: [Vec<T>; 2],
    peers: Vec<Contender>,
) {
    let plan = builder.value_order(order).build().unwrap();
    let (mut buffer, mut slice) = (plan.upload(&input).unwrap(), input);
    plan.forward(&mut buffer).unwrap();
    plan.forward(&mut slice[..]).unwrap();
    assert!(slice == expected && buffer.to_vec().unwrap() == expected, "{name} differs");

    let mut contenders: Vec<Contender> = vec![
        ("buffer", Box::new(|| plan.forward(&mut buffer).unwrap())),
        ("slice", Box::new(|| plan.forward(&mut slice[..]).unwrap())),
    ];
    for (name, peer) in peers {
        contenders.push((name, peer));
    }
    let medians = race(&mut contenders);
    let best = (2..medians.len()).min_by(|&a, &b| medians[a].total_cmp(&medians[b])).unwrap();
    let order = if order == Order::Natural { "natural" } else { "bit-reversed" };
    let (buffer, slice, peer) = (medians[0], medians[1], medians[best]);
    println!(
        "| {name} | {order} | {buffer:.3} | {slice:.3} | {peer:.3} | {} | {:.2} |",
        contenders[best].0,
        peer / buffer
    );
}

/// The median milliseconds of each contender. Those far behind stop early.
fn race(contenders: &mut [Contender]) -> Vec<f64> {
    let mut times: Vec<Vec<f64>> = vec![Vec::new(); contenders.len()];
    let least = |times: &[f64]| times.iter().copied().fold(f64::MAX, f64::min);
    for round in 0..ROUNDS {
        let best_peer = least(&times[2..].concat());
        for (index, (_, run)) in contenders.iter_mut().enumerate() {
            let behind = index >= 2 && round >= 2 && least(&times[index]) > 1.5 * best_peer;
            let turn = Instant::now();
            while !behind && turn.elapsed() < TURN {
                let start = Instant::now();
                run();
                times[index].push(start.elapsed().as_secs_f64() * 1e3);
            }
        }
    }
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[(times.len() - 1) / 2]
    };
    times.into_iter().map(median).collect()
}

/// Each library has the batch in its own layout: ours in rows, Plonky3's in columns.
fn koala_bear(rows: usize, order: Order) {
    const SIZE: usize = 1 << 20;
    let values = words(rows * SIZE).map(|word| KoalaBear::new(word as u32)).collect();
    let matrix = RowMajorMatrix::new(values, rows);
    let ours = |matrix: &RowMajorMatrix<KoalaBear>, order: Order| {
        let place = |k| if order == Order::Natural { k } else { reversed(k, SIZE) };
        let value = |i: usize| matrix.values[place(i % SIZE) * rows + i / SIZE].as_canonical_u32();
        (0..rows * SIZE).map(value).collect::<Vec<_>>()
    };
    let expected = Radix2DitParallel::default().dft_batch(matrix.clone()).to_row_major_matrix();

    // Where any order will do, a peer that makes natural order is not asked to reverse it.
    let reverses = order == Order::BitReversed;
    let peers = vec![
        ("Plonky3 RecursiveDft", plonky3(RecursiveDft::new(SIZE), &matrix, reverses)),
        ("Plonky3 Radix2DitParallel", plonky3(Radix2DitParallel::default(), &matrix, reverses)),
        ("Plonky3 Radix2DFTSmallBatch", plonky3(Radix2DFTSmallBatch::new(SIZE), &matrix, false)),
        ("Plonky3 Radix2Dit", plonky3(Radix2Dit::default(), &matrix, false)),
        ("Plonky3 Radix2Bowers", plonky3(Radix2Bowers, &matrix, false)),
    ];
    let root = KoalaBear::two_adic_generator(20).as_canonical_u32();
    let builder = Plan::builder(primes::KOALA_BEAR, SIZE).root(root);
    let data = [ours(&matrix, Order::Natural), ours(&expected, order)];
    compare(&format!("KoalaBear, {rows} x 2^20"), (builder, order), data, peers);
}

fn plonky3(
    dft: impl TwoAdicSubgroupDft<KoalaBear> + 'static,
    input: &RowMajorMatrix<KoalaBear>,
    leave_reversed: bool,
) -> Box<dyn FnMut()> {
    let mut matrix = Some(input.clone());
    Box::new(move || {
        let values = dft.dft_batch(matrix.take().unwrap());
        matrix = Some(match leave_reversed {
            true => values.bit_reverse_rows().to_row_major_matrix(),
            false => values.to_row_major_matrix(),
        });
    })
}

fn negacyclic(name: &str, prime: u64) {
    const SIZE: usize = 1 << 16;
    let peer = tfhe_ntt::prime64::Plan::try_new(SIZE, prime).unwrap();
    // The first value of the polynomial x is the peer's root.
    let mut x = vec![0; SIZE];
    x[1] = 1;
    peer.fwd(&mut x);
    let builder = Plan::builder(prime, SIZE).negacyclic().root(x[0]);

    let input: Vec<u64> = words(SIZE).map(|word| word % prime).collect();
    let mut values = input.clone();
    peer.fwd(&mut values);
    let data = [input, values.clone()];
    // The peer gets data on a cache line, as our buffer has.
    values.extend([0; 8]);
    let start = values.as_ptr().align_offset(64);
    let peers: Vec<Contender> =
        vec![("tfhe-ntt", Box::new(|| peer.fwd(&mut values[start..][..SIZE])))];
    compare(&format!("{name}, negacyclic 2^16"), (builder, Order::BitReversed), data, peers);
}

fn bn254() {
    const SIZE: usize = 1 << 20;
    let domain = Radix2EvaluationDomain::<Fr>::new(SIZE).unwrap();
    let limbs = |value: &Fr| value.into_bigint().0;
    let mut values: Vec<Fr> = words(SIZE).map(|word| Fr::from(word).pow([5])).collect();
    let data = [&values, &domain.fft(&values)].map(|side| side.iter().map(limbs).collect());
    let builder = Plan::builder(primes::BN254, SIZE).root(limbs(&domain.group_gen()));
    let peers: Vec<Contender> = vec![("ark-poly", Box::new(|| domain.fft_in_place(&mut values)))];
    compare("BN254, 2^20", (builder, Order::Natural), data, peers);
}
