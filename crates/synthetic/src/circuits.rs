//! Circuits with a witness, made up on the spot to cost what real ones do.

use ark_ff::{Field, One, Zero};
use snarkjet_algebra::{Curve, CurveId, with_curve};
use snarkjet_device::conformance::Seeded;
use snarkjet_formats::r1cs::{Header, R1cs};
use snarkjet_formats::wtns::Wtns;
use snarkjet_formats::{InputFile, Prime};
use snarkjet_layout::{PackedScalar, as_bytes};
use zeroize::Zeroizing;

/// The kind of circuit to imitate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntheticShape {
    /// A chain of Poseidon hashes: fifth powers and linear rows, on values of full size.
    Dense,
    /// SHA-256: bits, their three-way exclusive ors, and now and then a long sum.
    Bits,
}

/// A circuit with one public input, and a witness that satisfies it.
#[derive(Debug)]
pub struct Synthetic {
    /// The constraints.
    pub circuit: R1cs,
    /// The witness.
    pub witness: Wtns,
}

impl Synthetic {
    /// The sizes that [`new`](Self::new) takes.
    pub const LOG_DOMAINS: std::ops::RangeInclusive<u32> = 3..=28;

    /// A circuit that nearly fills a domain of `2^log_domain` rows. It is the same every time.
    pub fn new(curve: CurveId, shape: SyntheticShape, log_domain: u32) -> Self {
        assert!(Self::LOG_DOMAINS.contains(&log_domain));
        let domain = 1usize << log_domain;
        with_curve!(curve, C => match shape {
            SyntheticShape::Dense => Builder::<C>::new(domain - domain / 72 - 2).dense(),
            SyntheticShape::Bits => Builder::<C>::new(domain - domain / 33 - 2).bits(),
        })
    }
}

/// A wire and its coefficient.
type Term<C> = (u32, <C as Curve>::Fr);

const ONE: u32 = 0;
const INPUT: u32 = 1;

struct Builder<C: Curve> {
    values: Vec<C::Fr>,
    constraints: Vec<u8>,
    rows: usize,
    most_rows: usize,
    random: Seeded,
}

impl<C: Curve> Builder<C> {
    fn new(most_rows: usize) -> Self {
        let values = vec![C::Fr::one(); 2];
        Self {
            values,
            constraints: Vec::new(),
            rows: 0,
            most_rows,
            random: Seeded::new("synthetic"),
        }
    }

    /// In every 32 rows: five fifth powers, and seventeen linear rows of three or four terms.
    fn dense(mut self) -> Synthetic {
        let (one, modulus) = (C::Fr::one(), C::ID.scalar_field().modulus().clone());
        let constants: Vec<C::Fr> =
            (0..350).map(|_| self.random.residue(&modulus).into()).collect();
        self.values[INPUT as usize] = constants[0];
        let mut state = [INPUT, ONE, ONE];
        while self.rows < self.most_rows {
            for step in 0..17 {
                let width = if step % 3 == 2 { 3 } else { 2 };
                let terms = state.map(|wire| (wire, constants[self.random.below(constants.len())]));
                let mut x = self.define(&[], &[], &terms[..width]);
                if step % 3 == 2 {
                    let square = self.define(&[(x, one)], &[(x, one)], &[]);
                    let fourth = self.define(&[(square, one)], &[(square, one)], &[]);
                    x = self.define(&[(fourth, one)], &[(x, one)], &[]);
                }
                state = [x, state[0], state[1]];
            }
        }
        self.finish()
    }

    /// In every three rows: a fresh bit, a product of two, and the exclusive or of three.
    fn bits(mut self) -> Synthetic {
        let [one, two, four] = [1u8, 2, 4].map(C::Fr::from);
        let mut state = [INPUT; 3];
        let mut pending: Vec<Term<C>> = Vec::new();
        while self.rows < self.most_rows {
            let value = C::Fr::from(self.random.next_u64() & 1);
            let bit = self
                .constrain(value, |bit| [vec![(ONE, -one), (bit, one)], vec![(bit, one)], vec![]]);
            state = [bit, state[0], state[1]];
            let [x, y, z] = state;
            let yz = self.define(&[(y, one)], &[(z, one)], &[]);
            let parity = [(ONE, one), (y, -two), (z, -two), (yz, four)];
            let sum = self.define(&parity, &[(x, one)], &[(y, one), (z, one), (yz, -two)]);
            for wire in [sum, bit] {
                pending.push((wire, two.pow([pending.len() as u64 % 32])));
            }
            if pending.len() >= 96 {
                self.define(&[], &[], &std::mem::take(&mut pending));
            }
        }
        self.finish()
    }

    /// A new wire that equals `a * b + plus`.
    fn define(&mut self, a: &[Term<C>], b: &[Term<C>], plus: &[Term<C>]) -> u32 {
        let value = |terms: &[Term<C>]| {
            terms.iter().fold(C::Fr::zero(), |sum, &(wire, k)| sum + k * self.values[wire as usize])
        };
        self.constrain(value(a) * value(b) + value(plus), |new| {
            let c = plus.iter().map(|&(wire, k)| (wire, -k)).chain([(new, C::Fr::one())]);
            [a.to_vec(), b.to_vec(), c.collect()]
        })
    }

    /// A new wire with one constraint on it. Once the circuit is full, nothing is added.
    fn constrain(&mut self, value: C::Fr, sides: impl FnOnce(u32) -> [Vec<Term<C>>; 3]) -> u32 {
        if self.rows == self.most_rows {
            return ONE;
        }
        let wire = self.values.len() as u32;
        self.values.push(value);
        for terms in sides(wire) {
            self.constraints.extend((terms.len() as u32).to_le_bytes());
            for (wire, coefficient) in terms {
                self.constraints.extend(wire.to_le_bytes());
                self.constraints.extend(as_bytes(&[PackedScalar::pack(&coefficient)]));
            }
        }
        self.rows += 1;
        wire
    }

    fn finish(self) -> Synthetic {
        let header = Header {
            prime: Prime::scalars_of(C::ID),
            wires: self.values.len() as u32,
            outputs: 0,
            public_inputs: 1,
            private_inputs: 0,
            labels: self.values.len() as u64,
            constraints: self.rows as u32,
        };
        let mut file = Vec::with_capacity(self.constraints.len() + 128);
        header.write_file(&self.constraints, &mut file).expect("writing to memory succeeds");
        let values = Zeroizing::new(self.values.iter().map(PackedScalar::pack).collect());
        Synthetic {
            circuit: R1cs::parse(InputFile::new("the synthetic circuit", file))
                .expect("it is sound"),
            witness: Wtns::from_scalars(header.prime, values).expect("the values are elements"),
        }
    }
}
