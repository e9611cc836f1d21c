//! Running one circuit on every tier.

use std::path::Path;
use std::sync::Arc;

use num_bigint::BigUint;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde_json::{Value, json};
use snarkjet_formats::{InputFile, curve_by_name};
use snarkjet_storage::Cache;
use snarkjet_testkit::{Circom, repository};
use snarkjet_witness::plain::Wasmtime;
use snarkjet_witness::{Calculator, Tier};

pub const CURVES: [&str; 2] = ["bn128", "bls12381"];

pub fn calculator(wasm: InputFile) -> Calculator {
    let cache = Cache::at(repository(".tools/fixtures/cache"));
    Calculator::new(wasm, Arc::new(Wasmtime::new(Some(cache)))).unwrap()
}

/// The module of the file at `path`, compiled without simplification so that every signal is a wire.
pub fn module(path: &str, curve: &str) -> InputFile {
    let path = repository(path);
    let folder = Circom::LATEST.compile_file(&path, &format!("--wasm --O0 -p {curve}"));
    InputFile::open(&folder.join(path.with_extension("wasm").file_name().unwrap())).unwrap()
}

/// A circuit with an input `x[2]` and an output `y`.
pub fn small(functions: &str, body: &str) -> InputFile {
    let source = format!(
        "pragma circom 2.2.0; {functions}
        template T() {{ signal input x[2]; signal output y; {body} }} component main = T();"
    );
    InputFile::open(&Circom::LATEST.compile("t", &source, "--wasm").join("t.wasm")).unwrap()
}

pub fn input(json: &Value) -> InputFile {
    InputFile::new("input.json", json.to_string().into_bytes())
}

/// A circuit under test.
pub struct Subject {
    pub calculator: Calculator,
    fastest: Tier,
    /// How many inputs gave a witness, and how many of those needed a slower tier than was asked.
    pub accepted: usize,
    pub fallbacks: usize,
}

impl Subject {
    pub fn new(wasm: InputFile, fastest: Tier) -> Self {
        let calculator = calculator(wasm);
        assert_eq!(calculator.prepare(), fastest, "{calculator:?}");
        Self { calculator, fastest, accepted: 0, fallbacks: 0 }
    }

    pub fn open(wasm: &Path) -> Self {
        Self::new(InputFile::open(wasm).unwrap(), Tier::Traced)
    }

    /// Checks that each tier has the plain module's outcome and notices, and gives the outputs.
    #[track_caller]
    pub fn compare(&mut self, json: &Value) -> Result<Vec<BigUint>, String> {
        let run = |tier| {
            let mut notices = Vec::new();
            let result =
                self.calculator.calculate_up_to(tier, &input(json), &mut |n| notices.push(n));
            (result.map_err(|error| error.to_string()), notices)
        };
        let (expected, expected_notices) = run(Tier::Plain);
        let mut fell_back = false;
        for tier in
            [Tier::Interpreted, Tier::Traced].into_iter().filter(|&tier| tier <= self.fastest)
        {
            let (result, notices) = run(tier);
            let context = format!("{:?} on {tier:?} with {json}", self.calculator);
            assert_eq!(result.as_ref().err(), expected.as_ref().err(), "{context}");
            if let (Ok((witness, used)), Ok((expected, _))) = (result, &expected) {
                assert_eq!(
                    (witness.prime(), witness.wires()),
                    (expected.prime(), expected.wires())
                );
                let wrong = witness.values().zip(expected.values()).position(|(a, b)| a != b);
                assert_eq!(wrong, None, "the first wrong wire of {context}");
                fell_back |= used != tier;
            }
            assert_eq!(notices, expected_notices, "{context}");
        }
        self.fallbacks += usize::from(fell_back);
        self.accepted += usize::from(expected.is_ok());
        Ok(expected?.0.values().skip(1).take(16).map(BigUint::from_bytes_le).collect())
    }

    /// Checks that the comparisons meant something: enough witnesses, all from the tier asked for.
    #[track_caller]
    pub fn was_fast(&self, at_least: usize) {
        assert!(self.accepted >= at_least, "{:?} accepted {}", self.calculator, self.accepted);
        assert_eq!(self.fallbacks, 0, "{:?}", self.calculator);
    }
}

/// Seeded field elements, most of them at an edge.
pub struct Values {
    random: ChaCha8Rng,
    pub prime: BigUint,
    pub edges: Vec<BigUint>,
}

impl Values {
    pub fn new(curve: &str, seed: u64) -> Self {
        let prime = curve_by_name(curve).unwrap().scalar_field().modulus().clone();
        let powers = [1u8, 8, 31, 32, 62, 64, 128, 253].map(|bit| BigUint::from(1u8) << bit);
        let centres = powers.iter().flat_map(|power| [power.clone(), &prime - power]);
        let centres = [prime.clone(), &prime >> 1u8, 254u8.into()].into_iter().chain(centres);
        let edges =
            centres.flat_map(|c: BigUint| [&c - 1u8, c.clone(), c + 1u8].map(|v| v % &prime));
        Self { random: ChaCha8Rng::seed_from_u64(seed), edges: edges.collect(), prime }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.random.next_u64() as usize % bound
    }

    pub fn bits(&mut self, count: usize) -> BigUint {
        let mut bytes = vec![0; count.div_ceil(8)];
        self.random.fill_bytes(&mut bytes);
        BigUint::from_bytes_le(&bytes) >> (8 * bytes.len() - count)
    }

    pub fn element(&mut self) -> BigUint {
        let (edge, length) = (self.below(self.edges.len()), self.below(257));
        match self.below(4) {
            0 => self.bits(length) % &self.prime,
            1 => self.bits(length % 6),
            _ => self.edges[edge].clone(),
        }
    }

    pub fn elements(&mut self, count: usize) -> Value {
        (0..count).map(|_| text(&self.element())).collect()
    }
}

pub fn text(value: &BigUint) -> Value {
    json!(value.to_string())
}
