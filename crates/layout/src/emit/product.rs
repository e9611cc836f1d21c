//! Unrolled Montgomery multiplication by product scanning, for languages that have no carry flag.
//!
//! The operands are cut into unsaturated digits, narrower than half of the accumulator, so that
//! several digit products add up without overflow. Each column of the product is summed in turn,
//! together with the multiples of the modulus that clear it. The generator tracks an upper bound
//! for every value, and asserts that it fits.

use num_bigint::BigUint;

use super::code::Code;

/// What a device's multiplier can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Multiplier {
    /// Only the low 32 bits of a product, which is all that standard WGSL has.
    Portable,
    /// 64-bit products: MSL, and WGSL on native adapters with 64-bit integers.
    Wide,
}

impl Multiplier {
    /// The width of the products, and of the sums that they go into.
    pub fn product_bits(self) -> u32 {
        if self == Self::Wide { 64 } else { 32 }
    }
}

/// An expression and the greatest value that it can have.
#[derive(Clone)]
struct Term {
    text: String,
    bound: u128,
}

impl Term {
    fn times(&self, other: &Self) -> Self {
        Self { text: format!("{} * {}", self.text, other.text), bound: self.bound * other.bound }
    }

    fn sum(terms: &[Self]) -> Self {
        let texts: Vec<_> = terms.iter().map(|term| term.text.as_str()).collect();
        Self { text: texts.join(" + "), bound: terms.iter().map(|term| term.bound).sum() }
    }
}

/// Writes one product.
pub(super) struct Product<'a> {
    code: &'a mut Code,
    modulus: &'a BigUint,
    limbs: u32,
    /// The bits of the accumulator.
    word: u32,
    /// The bits of a digit.
    width: u32,
    digits: u32,
}

impl<'a> Product<'a> {
    pub(super) fn new(
        code: &'a mut Code,
        modulus: &'a BigUint,
        limbs: usize,
        multiplier: Multiplier,
    ) -> Self {
        let word = multiplier.product_bits();
        // A 64-bit word holds the sum of 16 products of 30-bit digits, and a 32-bit word 4 of
        // 15-bit digits.
        let widest = if multiplier == Multiplier::Wide { 30 } else { 15 };
        let bits = modulus.bits() as u32;
        let digits = bits.div_ceil(widest);
        Self { code, modulus, limbs: limbs as u32, word, width: bits.div_ceil(digits), digits }
    }

    /// The limbs of the sum of one or two products over R, which is below twice the modulus.
    pub(super) fn of(mut self, pairs: &[[&str; 2]]) -> Vec<String> {
        let pairs: Vec<_> = pairs.iter().map(|pair| pair.map(|name| self.cut(name))).collect();
        let modulus: Vec<_> = (0..self.digits).map(|index| self.modulus_digit(index)).collect();
        let neg_inverse = self.neg_inverse();
        // R is not a whole number of digits, so the last round clears only what is left of it.
        let rounds = (32 * self.limbs).div_ceil(self.width);
        let last_round_bits = 32 * self.limbs - (rounds - 1) * self.width;

        let (mut quotient, mut result, mut carry) = (Vec::new(), Vec::new(), None);
        for column in 0..rounds + self.digits - 1 {
            let operands = pairs.iter().map(|[left, right]| (left, right));
            let mut terms = Vec::new();
            for (left, right) in operands.chain([(&quotient, &modulus)]) {
                terms.extend(left.iter().zip((0..=column).rev()).filter_map(|(digit, other)| {
                    Some(digit.times(right.get(other as usize)?)).filter(|term| term.bound > 0)
                }));
            }
            let (mut low, high) = self.column(terms, carry, self.mask() * modulus[0].bound);
            if column < rounds {
                let bits = if column + 1 == rounds { last_round_bits } else { self.width };
                let digit = format!("{} * {neg_inverse}u", self.code.cast(32, &low.text));
                let digit = self.digit(&digit, (1 << bits) - 1);
                low = self.bind(Term::sum(&[low, digit.times(&modulus[0])]));
                quotient.push(digit);
            }
            if column + 1 >= rounds {
                let digit = format!("{} & {}u", self.code.cast(32, &low.text), self.mask());
                result.push(self.code.bind(digit));
            }
            let parts: Vec<_> = high.into_iter().chain([self.above_digit(&low)]).collect();
            carry = Some(self.bind(Term::sum(&parts)));
        }
        result.push(self.code.cast(32, carry.expect("there are columns").text));
        (0..self.limbs).map(|limb| self.limb(&result, last_round_bits + 32 * limb)).collect()
    }

    /// The sum of `terms` and `carry` as `low + (high << width)`, where `low` has room for `spare`.
    fn column(
        &mut self,
        terms: Vec<Term>,
        carry: Option<Term>,
        spare: u128,
    ) -> (Term, Option<Term>) {
        let full = (1 << self.word) - 1;
        let reserved = spare + terms.len() as u128 * self.mask();
        let (mut kept, mut groups) = (Vec::from_iter(carry), Vec::<Vec<Term>>::new());
        for term in terms {
            let fits = |group: &[Term], limit| Term::sum(group).bound + term.bound <= limit;
            if fits(&kept, full - reserved) {
                kept.push(term);
            } else if let Some(group) = groups.iter_mut().find(|group| fits(group, full)) {
                group.push(term);
            } else {
                groups.push(vec![term]);
            }
        }
        // The carry is the only term that waits for the column before, so it goes last.
        kept.reverse();
        if groups.is_empty() {
            return (self.bind(Term::sum(&kept)), None);
        }
        let groups: Vec<_> = groups.iter().map(|group| self.bind(Term::sum(group))).collect();
        let high: Vec<_> = groups.iter().map(|group| self.above_digit(group)).collect();
        let high = self.bind(Term::sum(&high));
        // The groups' sum may wrap, but subtracting their high parts leaves a small, exact value.
        let rest = Term {
            text: format!("{} - ({} << {}u)", Term::sum(&groups).text, high.text, self.width),
            bound: groups.len() as u128 * self.mask(),
        };
        (self.bind(Term::sum(&[rest, Term::sum(&kept)])), Some(high))
    }

    /// The digits of an operand, which is below the modulus.
    fn cut(&mut self, operand: &str) -> Vec<Term> {
        let top = u128::try_from(self.modulus >> (self.width * (self.digits - 1)));
        let top = top.expect("it is one digit");
        let indices = 0..self.digits;
        let digit = |index: u32| {
            let (limb, shift) = (index * self.width / 32, index * self.width % 32);
            let mut bits = format!("{operand}.limbs[{limb}] >> {shift}u");
            if shift + self.width > 32 && limb + 1 < self.limbs {
                bits = format!("({bits}) | ({operand}.limbs[{}] << {}u)", limb + 1, 32 - shift);
            }
            let digit = self.digit(&bits, self.mask());
            if index + 1 == self.digits { Term { bound: top, ..digit } } else { digit }
        };
        indices.map(digit).collect()
    }

    /// The 32 bits of `digits` from bit `first` on.
    fn limb(&self, digits: &[String], first: u32) -> String {
        let starts = (0..).step_by(self.width as usize);
        let within = starts.zip(digits).skip((first / self.width) as usize);
        let parts = within.take_while(|(start, _)| *start < first + 32).map(|(start, digit)| {
            let direction = if start < first { ">>" } else { "<<" };
            format!("({digit} {direction} {}u)", first.abs_diff(start))
        });
        parts.collect::<Vec<_>>().join(" | ")
    }

    fn digit(&mut self, bits: &str, mask: u128) -> Term {
        let text = self.code.cast(self.word, format!("({bits}) & {mask}u"));
        self.bind(Term { text, bound: mask })
    }

    fn modulus_digit(&self, index: u32) -> Term {
        let digit = (self.modulus >> (index * self.width)) & BigUint::from(self.mask());
        let bound = u128::try_from(digit).expect("it is one digit");
        Term { text: self.code.cast(self.word, format!("{bound}u")), bound }
    }

    /// `-1 / modulus` modulo one digit.
    fn neg_inverse(&self) -> BigUint {
        let base = BigUint::from(self.mask() + 1);
        &base - self.modulus.modinv(&base).expect("the modulus is odd")
    }

    fn above_digit(&self, term: &Term) -> Term {
        let text = format!("({} >> {}u)", term.text, self.width);
        Term { text, bound: term.bound >> self.width }
    }

    fn bind(&mut self, term: Term) -> Term {
        assert!(term.bound >> self.word == 0, "the accumulator would overflow");
        Term { text: self.code.bind(term.text), ..term }
    }

    fn mask(&self) -> u128 {
        (1 << self.width) - 1
    }
}
