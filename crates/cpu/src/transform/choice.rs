//! Which kernels serve a field.

use snarkjet_algebra::{Field, Width};

use super::kernels::Kernels;
use super::loops::Loops;
use crate::Instructions;
use crate::field::{Word, Words, with_wide_lanes};
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use crate::instructions::Set;
use crate::simd::Portable;
#[cfg(target_arch = "x86_64")]
use crate::simd::avx512::Goldilocks;

/// The fastest kernels for `field`.
pub(super) fn kernels(instructions: Instructions, field: &Field) -> Box<dyn Kernels> {
    let prime = field.modulus().iter_u64_digits().next().expect("a prime is not 0");
    match (field.width(), instructions.0) {
        (Width::U256, _) => {
            with_wide_lanes!(instructions, field.modulus(), 4, 5, lanes => Box::new(Loops(lanes)))
        }
        _ if !cfg!(any(feature = "words", test)) => unreachable!("only the NTT library has words"),
        #[cfg(target_arch = "x86_64")]
        (Width::U64, Set::Ifma(.., ifma)) if prime < 1 << 50 => word::<_, 8, 2>(ifma, prime),
        #[cfg(target_arch = "x86_64")]
        (Width::U64, Set::Avx512(_, _, simd) | Set::Ifma(_, _, simd, _))
            if prime == Goldilocks::PRIME =>
        {
            word::<_, 8, 0>(Goldilocks(simd), prime)
        }
        #[cfg(target_arch = "x86_64")]
        (width, Set::Avx512(_, _, simd) | Set::Ifma(_, _, simd, _)) => {
            words(simd, simd, width, prime)
        }
        #[cfg(target_arch = "x86_64")]
        (width, Set::Avx2(_, simd)) => words(simd, simd, width, prime),
        #[cfg(target_arch = "aarch64")]
        (width, Set::Neon(simd)) => words(simd, Portable, width, prime),
        (width, _) => words(Portable, Portable, width, prime),
    }
}

/// Each word size has kernels for any prime, and faster ones for the usual primes with spare bits.
fn words(
    short: impl Words<2> + Words<4>,
    long: impl Words<8>,
    width: Width,
    prime: u64,
) -> Box<dyn Kernels> {
    match width {
        Width::U16 => word::<_, 2, 0>(short, prime),
        Width::U32 if prime < 1 << 31 => word::<_, 4, 1>(short, prime),
        Width::U32 => word::<_, 4, 0>(short, prime),
        _ if prime < 1 << 62 => word::<_, 8, 2>(long, prime),
        _ if prime < 1 << 63 => word::<_, 8, 1>(long, prime),
        _ => word::<_, 8, 0>(long, prime),
    }
}

fn word<S: Words<BYTES>, const BYTES: usize, const SPARE: u32>(
    simd: S,
    prime: u64,
) -> Box<dyn Kernels> {
    Box::new(Loops(Word::<S, BYTES, SPARE>::new(simd, prime)))
}

#[cfg(test)]
mod tests {
    use snarkjet_algebra::Prime;
    use snarkjet_device::vectors::Operation;

    use super::*;
    use crate::transform::Arithmetic;

    #[test]
    fn goldilocks_products_are_right_with_each_half_at_its_edges() {
        const P: u64 = 0xffff_ffff_0000_0001;
        let halves = [0, 1, 2, (1 << 31) - 1, 1 << 31, (1 << 32) - 2, (1 << 32) - 1];
        let edges = halves.iter().flat_map(|high| halves.map(|low: u64| high << 32 | low));
        let edges = Vec::from_iter(edges.filter(|&it| it < P));
        let bytes = |words: &[u64]| Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes()));
        for instructions in Instructions::available() {
            let arithmetic = Arithmetic::new(instructions, &Prime::Goldilocks.field(), 10);
            for &b in &edges {
                let product = |&a: &u64| (u128::from(a) * u128::from(b) % u128::from(P)) as u64;
                let mut got = bytes(&edges);
                arithmetic.pointwise(Operation::Multiply, &mut got, &b.to_le_bytes());
                let expected = bytes(&Vec::from_iter(edges.iter().map(product)));
                assert!(got == expected, "{instructions}, times {b:#x}");
            }
        }
    }
}
