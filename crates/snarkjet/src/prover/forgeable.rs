//! What is done about keys for which proofs can be forged.

use std::collections::BTreeSet;
use std::sync::Mutex;

use snarkjet_device::lock;

use crate::{Error, Result, VerifyingKey, Weakness};

/// The fingerprints of the keys that this process has been warned of.
static WARNED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

/// A weakness, and which key has it.
#[derive(Clone, Copy)]
pub(super) struct Forgeable {
    pub(super) weakness: Weakness,
    /// The same for a zkey and its verification key.
    pub(super) fingerprint: u64,
}

impl VerifyingKey {
    /// Why proofs can be forged for this key, if it shows that. Only `powersoftau verify` and
    /// `zkey verify` show that a key is sound.
    pub fn weakness(&self) -> Option<Weakness> {
        self.forgeable.map(|forgeable| forgeable.weakness)
    }

    /// The key's [`weakness`](Self::weakness), once for each key in this process.
    ///
    /// Whatever first proves, verifies or exports with a key takes it, and emits it as a `tracing`
    /// warning. Take it beforehand to show it in a way of your own.
    pub fn take_warning(&self) -> Option<Weakness> {
        let forgeable = self.forgeable?;
        lock(&WARNED).insert(forgeable.fingerprint).then_some(forgeable.weakness)
    }

    /// An [`ErrorKind::Forgeable`](crate::ErrorKind::Forgeable) if the key has a weakness. Call it where production begins.
    pub fn refuse_if_forgeable(&self) -> Result<()> {
        self.weakness().map_or(Ok(()), |weakness| {
            Err(Error::forgeable(weakness, format!("{}: {weakness}", self.name)))
        })
    }

    pub(super) fn warn_if_forgeable(&self) {
        if let Some(weakness) = self.take_warning() {
            tracing::warn!("{}: {weakness}", self.name);
        }
    }
}
