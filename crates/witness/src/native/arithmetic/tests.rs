use num_bigint::BigUint;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use snarkjet_algebra::CurveId;

use super::Operator::*;
use super::*;

fn big(value: &Wide) -> BigUint {
    BigUint::from_bytes_le(&wide::to_bytes(value))
}

/// Values of every length, and those next to each boundary, with their negatives.
fn samples(field: &Field) -> Vec<Wide> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut values = vec![wide::shr(field.prime(), 1), [253, 0, 0, 0], [254, 0, 0, 0]];
    for bit in [0, 1, 6, 8, 31, 61, 62, 63, 64, 127, 128, 192, 253] {
        let power = wide::shl(&wide::ONE, bit);
        values.extend([power, field.sub(&power, &wide::ONE), field.add(&power, &wide::ONE)]);
    }
    for dropped in (3..256).step_by(11) {
        values.push(wide::shr(&std::array::from_fn(|_| random.next_u64()), dropped));
    }
    let negatives: Vec<Wide> = values.iter().map(|value| field.sub(&wide::ZERO, value)).collect();
    [values, negatives].concat()
}

#[test]
fn wide_arithmetic_equals_big_integers() {
    for field in CurveId::ALL.map(Field::new) {
        let (r, samples) = (big(field.prime()), samples(&field));
        for a in &samples {
            let x = big(a);
            assert_eq!(big(&field.invert(a)), x.modinv(&r).unwrap_or_default());
            assert_eq!(big(&field.pow(&samples[50], a)), big(&samples[50]).modpow(&x, &r));
            for b in &samples {
                let (y, result) =
                    (big(b), |op: Operator| op.on_wide(&field, a, b).map(|v| big(&v)));
                assert_eq!(result(Add), Some((&x + &y) % &r));
                assert_eq!(result(Sub), Some((&x + &r - &y) % &r));
                assert_eq!(result(Mul), Some(&x * &y % &r));
                assert_eq!(field.mul_montgomery(a, b), field.mul_portably(a, b));
                assert_eq!(result(Quotient), (y != BigUint::ZERO).then(|| &x / &y));
                assert_eq!(result(Remainder), (y != BigUint::ZERO).then(|| &x % &y));
            }
        }
    }
}

#[test]
fn the_small_path_equals_the_wide_one() {
    #[rustfmt::skip]
    let operators = [
        Add, Sub, Mul, Div, Quotient, Remainder, Pow, Shl, Shr, And, Or, Xor, Less, LessEqual,
        Greater, GreaterEqual, Equal, NotEqual, BothTrue, EitherTrue, Negate, Invert, Complement,
        IsZero,
    ];
    for field in CurveId::ALL.map(Field::new) {
        let small: Vec<i64> = samples(&field).iter().filter_map(|v| field.narrow(v)).collect();
        assert!(small.contains(&-SMALL_LIMIT) && !small.contains(&SMALL_LIMIT));
        for (&a, &b) in small.iter().flat_map(|a| small.iter().map(move |b| (a, b))) {
            for op in operators {
                let Some(result) = op.on_small(a, b) else { continue };
                let wide = op.on_wide(&field, &field.widen(a), &field.widen(b)).unwrap();
                assert_eq!(field.narrow(&wide), Some(result), "{a} {op:?} {b}");
                assert_eq!(field.low_word(&wide), result);
            }
        }
    }
}
