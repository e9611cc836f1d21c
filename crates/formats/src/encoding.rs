//! The big-endian forms of points, for hashes and for the files that contributors exchange.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use ark_ff::{Field, PrimeField, Zero};
use rayon::prelude::*;
use snarkjet_algebra::{Group, GroupId, with_group};
use snarkjet_layout::{PackedAffine, as_bytes};

use crate::{PointFault, Result, Span, check_point};

const LARGE: u8 = 0x80;
const INFINITY: u8 = 0x40;

/// Fewer points than this are not worth another thread.
const GRAIN: usize = 1 << 8;

/// A form of points. Numbers are standard and big-endian, and c1 comes before c0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// x, then y. Infinity is all zeros.
    Uncompressed,
    /// x, with flags for infinity and for the larger y.
    Compressed,
}

impl Encoding {
    /// The size of a point of `group`.
    pub fn size(self, group: GroupId) -> usize {
        group.point_bytes() / if self == Self::Compressed { 2 } else { 1 }
    }

    /// Every point of `span` in this form.
    pub fn encode(self, span: &Span) -> Result<Vec<u8>> {
        let size = self.size(span.group());
        let mut encoded = vec![0; span.count() * size];
        let slots = encoded.par_chunks_mut(size).with_min_len(GRAIN).enumerate();
        let fault = with_group!(span.group(), G => slots.position_first(|(index, slot)| {
            span.packed::<G>(index).unpack().map(|point| self.write(&point, slot)).is_none()
        }));
        fault.map_or(Ok(encoded), |index| Err(span.error(index, PointFault::OutOfRange)))
    }

    /// The packed form of the points in `encoded`, or the position and the fault of the first that
    /// is out of range or off its curve. Subgroups are not checked.
    pub fn decode(
        self,
        group: GroupId,
        encoded: &[u8],
    ) -> std::result::Result<Vec<u8>, (usize, PointFault)> {
        let mut packed = vec![0; encoded.len() / self.size(group) * group.point_bytes()];
        let pairs =
            packed.par_chunks_mut(group.point_bytes()).zip(encoded.par_chunks(self.size(group)));
        let fault = with_group!(group, G => pairs.enumerate().find_map_first(|(index, (slot, bytes))| {
            let store = |point| slot.copy_from_slice(as_bytes(&[PackedAffine::<G>::pack(&point)]));
            Some((index, self.read(bytes).map(store).err()?))
        }));
        fault.map_or(Ok(packed), Err)
    }

    fn write<G: Group>(self, point: &Affine<G>, slot: &mut [u8]) {
        let (of_x, of_y) = slot.split_at_mut(G::ID.point_bytes() / 2);
        match (point.xy(), self) {
            (None, Self::Uncompressed) => {}
            (None, Self::Compressed) => of_x[0] = INFINITY,
            (Some((x, y)), Self::Uncompressed) => {
                write_coordinate(&x, of_x);
                write_coordinate(&y, of_y);
            }
            (Some((x, y)), Self::Compressed) => {
                write_coordinate(&x, of_x);
                of_x[0] |= if is_large(&y) { LARGE } else { 0 };
            }
        }
    }

    fn read<G: Group>(self, bytes: &[u8]) -> std::result::Result<Affine<G>, PointFault> {
        let first_may_be_infinity =
            bytes[0] == INFINITY || (bytes[0], self) == (0, Self::Uncompressed);
        if first_may_be_infinity && bytes[1..].iter().all(|&byte| byte == 0) {
            return Ok(Affine::identity());
        }
        let (x, y) = bytes.split_at(G::ID.point_bytes() / 2);
        let point = match self {
            Self::Uncompressed => {
                Some(Affine::new_unchecked(read_coordinate(x)?, read_coordinate(y)?))
            }
            Self::Compressed => {
                let unflagged = [&[x[0] & !LARGE], &x[1..]].concat();
                point_with_x(read_coordinate(&unflagged)?, x[0] & LARGE != 0)
            }
        };
        point.filter(Affine::is_on_curve).ok_or(PointFault::OffCurve)
    }
}

/// One point, uncompressed.
pub fn uncompressed<G: Group>(point: &Affine<G>) -> Vec<u8> {
    let mut bytes = vec![0; G::ID.point_bytes()];
    Encoding::Uncompressed.write(point, &mut bytes);
    bytes
}

/// Takes one uncompressed point off the front of `bytes`, which are long enough, and checks it.
pub fn take_uncompressed<G: Group>(
    bytes: &mut &[u8],
) -> std::result::Result<Affine<G>, PointFault> {
    let taken = bytes.split_off(..G::ID.point_bytes()).expect("the length was checked");
    check_point(Encoding::Uncompressed.read(taken)?)
}

/// The point of the curve with this `x` and the larger or the smaller y, if there is one.
pub fn point_with_x<G: Group>(x: G::BaseField, large: bool) -> Option<Affine<G>> {
    let y = (x.square() * x + G::COEFF_B).sqrt()?;
    Some(Affine::new_unchecked(x, if is_large(&y) == large { y } else { -y }))
}

/// Whether the highest component that is not 0 exceeds half of q.
fn is_large<F: Field>(y: &F) -> bool {
    let highest = y.to_base_prime_field_elements().filter(|component| !component.is_zero()).last();
    highest.is_some_and(|value| value.into_bigint() > F::BasePrimeField::MODULUS_MINUS_ONE_DIV_TWO)
}

fn write_coordinate<F: Field>(coordinate: &F, slot: &mut [u8]) {
    let mut words = slot.rchunks_exact_mut(8);
    for component in coordinate.to_base_prime_field_elements() {
        for (limb, word) in component.into_bigint().as_ref().iter().zip(&mut words) {
            word.copy_from_slice(&limb.to_be_bytes());
        }
    }
}

fn read_coordinate<F: Field>(bytes: &[u8]) -> std::result::Result<F, PointFault> {
    let components =
        bytes.rchunks(bytes.len() / F::extension_degree() as usize).map_while(|bytes| {
            let mut number = <F::BasePrimeField as PrimeField>::BigInt::default();
            for (limb, word) in number.as_mut().iter_mut().zip(bytes.as_rchunks().1.iter().rev()) {
                *limb = u64::from_be_bytes(*word);
            }
            F::BasePrimeField::from_bigint(number)
        });
    F::from_base_prime_field_elems(components).ok_or(PointFault::OutOfRange)
}
