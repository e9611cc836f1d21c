//! Field arithmetic for WGSL and MSL, unrolled: a limb's index is never a variable.

use num_bigint::BigUint;

use super::code::{Code, Signature};
use super::product::Product;
use super::syntax::Member;
use super::{Constants, Language, Multiplier};

/// The functions of one field, such as `fr_add` and `fr_mul` on `PackedFr`.
///
/// They take and return values in Montgomery form below the modulus. Other bits give other bits.
#[derive(Clone, Debug)]
pub struct Arithmetic {
    language: Language,
    multiplier: Multiplier,
    name: &'static str,
    modulus: BigUint,
    limbs: usize,
}

impl Arithmetic {
    /// For the field `name`, whose odd `modulus` leaves the top bit of its limbs clear.
    ///
    /// # Panics
    ///
    /// For CUDA, whose arithmetic has carry chains and is written by hand.
    pub fn new(
        language: Language,
        multiplier: Multiplier,
        name: &'static str,
        modulus: BigUint,
    ) -> Self {
        assert!(language != Language::Cuda && !modulus.bits().is_multiple_of(32));
        let limbs = modulus.bits().div_ceil(32) as usize;
        Self { language, multiplier, name, modulus, limbs }
    }

    /// The packed type and the constants, for code that has no curve's declarations.
    pub fn declarations(&self) -> String {
        let members = [("limbs", Member::Words(self.limbs))];
        self.language.structure(&self.packed(), 4 * self.limbs, &members)
            + &self.language.constants(&Constants::of_field(self.name, &self.modulus, self.limbs))
    }

    /// `is_zero`, `add`, `sub`, `neg` and `mul`.
    pub fn functions(&self) -> String {
        let product = self.product("mul", "a * b", &[["a", "b"]]);
        [
            self.zero_test(),
            self.reduction(),
            self.sum(),
            self.difference(),
            self.negation(),
            product,
        ]
        .join("\n")
    }

    /// `dot`, and then those functions for the field's extension by a square root of -1.
    pub fn quadratic_extension(&self) -> String {
        let about = "a * b + c * d, for less than the cost of two products";
        let (base, packed) = (self.name.to_lowercase(), self.packed() + "2");
        let function = |name: &str, about, parameters, gives, result: &dyn Fn(&Code) -> String| {
            let (name, code) = (format!("{base}2_{name}"), Code::new(self.language));
            let result = result(&code);
            code.returning(&Signature { about, name, parameters, takes: &packed, gives }, &result)
        };
        let each_component = |name: &str, about, parameters: &'static [&str]| {
            let component = |c| {
                let arguments: Vec<_> = parameters.iter().map(|p| format!("{p}.c{c}")).collect();
                format!("{base}_{name}({})", arguments.join(", "))
            };
            let result = |code: &Code| code.structure(&packed, &[0, 1].map(component));
            function(name, about, parameters, &packed, &result)
        };
        // One call site, because WGSL's compilers inline all and are slow on long shaders.
        let product = format!(
            "// a * b\nfn {base}2_mul(a: {packed}, b: {packed}) -> {packed} {{\n    \
             var factors = {packed}(b.c0, {base}_neg(b.c1));\n    var product: {packed};\n    \
             for (var component = 0u; component < 2u; component++) {{\n        \
             product = {packed}(product.c1, {base}_dot(a.c0, factors.c0, a.c1, factors.c1));\n        \
             factors = {packed}(b.c1, b.c0);\n    }}\n    return product;\n}}\n"
        );
        let components = [format!("b.c0, a.c1, {base}_neg(b.c1)"), "b.c1, a.c1, b.c0".to_owned()]
            .map(|rest| format!("{base}_dot(a.c0, {rest})"));
        let inlined = |code: &Code| code.structure(&packed, &components);
        let is_zero = |_: &Code| format!("{base}_is_zero(a.c0) && {base}_is_zero(a.c1)");
        [
            self.product("dot", about, &[["a", "b"], ["c", "d"]]),
            function("is_zero", "a == 0", &["a"], "bool", &is_zero),
            each_component("add", "a + b", &["a", "b"]),
            each_component("sub", "a - b", &["a", "b"]),
            each_component("neg", "-a", &["a"]),
            match self.language {
                Language::Wgsl => product,
                _ => function("mul", "a * b", &["a", "b"], &packed, &inlined),
            },
        ]
        .join("\n")
    }

    /// `from_scalar` and `to_scalar`, between a curve's scalar field and `PackedScalar`.
    pub fn conversions(&self) -> String {
        let (packed, code) = (self.packed(), || Code::new(self.language));
        let times = |factor: &BigUint| {
            let [a, factor] = [self.limbs_of("a"), self.literals(factor)];
            let [a, factor] = [a, factor].map(|limbs| code().limbs(&packed, &limbs));
            format!("{}({a}, {factor})", self.named("mul"))
        };
        let r_squared = (BigUint::from(1u8) << (64 * self.limbs)) % &self.modulus;
        let about = "The Montgomery form of a scalar below the modulus";
        let from = self.signature("from_scalar", about, &["a"], &packed);
        let to = self.signature("to_scalar", "The standard form", &["a"], &packed);
        let mut leaving = code();
        let standard = leaving.bind(times(&1u8.into()));
        let scalar = leaving.limbs("PackedScalar", &self.limbs_of(&standard));
        [
            code().returning(&Signature { takes: "PackedScalar", ..from }, &times(&r_squared)),
            leaving.returning(&Signature { gives: "PackedScalar", ..to }, &scalar),
        ]
        .join("\n")
    }

    fn zero_test(&self) -> String {
        let (packed, any_bit) = (self.packed(), self.limbs_of("a").join(" | "));
        let signature = self.signature("is_zero", "a == 0", &["a"], &packed);
        Code::new(self.language)
            .returning(&Signature { gives: "bool", ..signature }, &format!("({any_bit}) == 0u"))
    }

    fn reduction(&self) -> String {
        self.function("reduce", "a, which is below twice the modulus", &["a"], |code| {
            let a = self.limbs_of("a");
            let (less, borrow) = self.chain(code, &a, '-', &self.literals(&self.modulus));
            let below = code.bind(format!("{borrow} != 0u"));
            let limbs = a.iter().zip(&less).map(|(a, less)| code.choice(&below, a, less));
            code.limbs(&self.packed(), &limbs.collect::<Vec<_>>())
        })
    }

    fn sum(&self) -> String {
        self.function("add", "a + b", &["a", "b"], |code| {
            let (sum, _) = self.chain(code, &self.limbs_of("a"), '+', &self.limbs_of("b"));
            self.reduced(code, &sum)
        })
    }

    fn difference(&self) -> String {
        self.function("sub", "a - b", &["a", "b"], |code| {
            let (less, borrow) = self.chain(code, &self.limbs_of("a"), '-', &self.limbs_of("b"));
            let mask = code.bind(format!("0u - {borrow}"));
            let modulus = self.literals(&self.modulus).into_iter();
            let owed: Vec<_> = modulus.map(|limb| code.bind(format!("{limb} & {mask}"))).collect();
            let (limbs, _) = self.chain(code, &less, '+', &owed);
            code.limbs(&self.packed(), &limbs)
        })
    }

    fn negation(&self) -> String {
        self.function("neg", "-a", &["a"], |code| {
            format!("{}({}, a)", self.named("sub"), code.structure(&self.packed(), &[]))
        })
    }

    fn product(&self, name: &str, about: &str, pairs: &[[&str; 2]]) -> String {
        self.function(name, about, pairs.as_flattened(), |code| {
            let limbs = Product::new(code, &self.modulus, self.limbs, self.multiplier).of(pairs);
            self.reduced(code, &limbs)
        })
    }

    /// The limbs of `left + right` or of `left - right`, and the carry or borrow as 0 or 1.
    fn chain(
        &self,
        code: &mut Code,
        left: &[String],
        sign: char,
        right: &[String],
    ) -> (Vec<String>, String) {
        let mut carry = "0u".to_owned();
        let limb = |(left, right): (&String, &String)| {
            if self.multiplier == Multiplier::Wide {
                let [left, right, before] = [left, right, &carry].map(|x| code.cast(64, x));
                let total = code.bind(format!("{left} {sign} {right} {sign} {before}"));
                let shift = if sign == '+' { 32 } else { 63 };
                carry = code.bind(code.cast(32, format!("{total} >> {shift}u")));
                return code.cast(32, total);
            }
            let first = code.bind(format!("{left} {sign} {right}"));
            let total = code.bind(format!("{first} {sign} {carry}"));
            let wrapped = match sign {
                '+' => format!("({first} < {left}) | ({total} < {first})"),
                _ => format!("({left} < {right}) | ({first} < {carry})"),
            };
            carry = code.bind(code.cast(32, wrapped));
            total
        };
        (left.iter().zip(right).map(limb).collect(), carry)
    }

    fn reduced(&self, code: &Code, limbs: &[String]) -> String {
        format!("{}({})", self.named("reduce"), code.limbs(&self.packed(), limbs))
    }

    /// A function from elements to an element. `body` returns the result's expression.
    fn function(
        &self,
        name: &str,
        about: &str,
        parameters: &[&str],
        body: impl FnOnce(&mut Code) -> String,
    ) -> String {
        let mut code = Code::new(self.language);
        let result = body(&mut code);
        code.returning(&self.signature(name, about, parameters, &self.packed()), &result)
    }

    fn signature<'a>(
        &self,
        name: &str,
        about: &'a str,
        parameters: &'a [&'a str],
        packed: &'a str,
    ) -> Signature<'a> {
        Signature { about, name: self.named(name), parameters, takes: packed, gives: packed }
    }

    fn limbs_of(&self, value: &str) -> Vec<String> {
        (0..self.limbs).map(|limb| format!("{value}.limbs[{limb}]")).collect()
    }

    fn literals(&self, value: &BigUint) -> Vec<String> {
        let limbs = value.iter_u32_digits().chain(std::iter::repeat(0));
        limbs.take(self.limbs).map(|limb| format!("{limb:#010x}u")).collect()
    }

    fn named(&self, function: &str) -> String {
        format!("{}_{function}", self.name.to_lowercase())
    }

    fn packed(&self) -> String {
        format!("Packed{}", self.name)
    }
}
