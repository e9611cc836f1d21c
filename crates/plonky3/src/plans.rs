//! The plans that were used last, with their twiddles.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use snarkjet::ntt::{Device, Order, Plan};

use crate::{Field, or_panic};

/// A prover has a few shapes for each of its tables, but some protocols draw their shifts at random.
const MOST_PLANS: usize = 256;
/// The most rows of all plans together, unless one has more. A row has a twiddle or two.
const MOST_ROWS: usize = 1 << 27;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape<F> {
    pub height: usize,
    pub width: usize,
    pub shift: F,
    /// Of the values.
    pub order: Order,
}

type Entry<F> = (Shape<F>, Arc<Plan<<F as crate::words::Words>::Word>>);

#[derive(Debug)]
pub(crate) struct Plans<F: Field> {
    device: Device,
    /// The latest first.
    recent: Mutex<VecDeque<Entry<F>>>,
}

impl<F: Field> Plans<F> {
    pub fn on(device: &Device) -> Self {
        Self { device: device.clone(), recent: Mutex::default() }
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn get(&self, shape: Shape<F>) -> Arc<Plan<F::Word>> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = recent().iter().find(|it| it.0 == shape).map(|it| Arc::clone(&it.1));
        // No lock is held meanwhile: rayon may run another transform on this very thread.
        let plan = kept.unwrap_or_else(|| Arc::new(self.build(shape)));
        let (mut recent, mut rows) = (recent(), shape.height);
        recent.retain(|(other, _)| {
            *other != shape && {
                rows += other.height;
                rows <= MOST_ROWS
            }
        });
        recent.push_front((shape, Arc::clone(&plan)));
        recent.truncate(MOST_PLANS);
        plan
    }

    fn build(&self, Shape { height, width, shift, order }: Shape<F>) -> Plan<F::Word> {
        let root = F::two_adic_generator(height.ilog2() as usize);
        let builder = Plan::builder(F::PRIME, height).root(root.standard()).shift(shift.standard());
        or_panic(
            builder.assume_reduced().columns(width).value_order(order).device(&self.device).build(),
        )
    }
}

#[cfg(test)]
mod tests {
    use p3_baby_bear::BabyBear;

    use super::*;

    #[test]
    fn the_plans_in_use_are_kept_and_the_others_are_bounded() {
        let plans = Plans::on(&Device::cpu());
        let get = |height, shift| {
            plans.get(Shape {
                height,
                width: 1,
                shift: BabyBear::new(shift),
                order: Order::Natural,
            })
        };
        let first = get(2, 1);
        for shift in 2..2 * MOST_PLANS as u32 {
            get(2, shift);
            assert!(Arc::ptr_eq(&get(2, 1), &first));
        }
        assert_eq!(plans.recent.lock().unwrap().len(), MOST_PLANS);
        (1..9).for_each(|shift| drop(get(MOST_ROWS / 2, shift)));
        assert_eq!(plans.recent.lock().unwrap().len(), 2);
    }
}
