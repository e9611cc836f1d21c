//! Whole files as snarkjs's JSON.

use std::io::{self, BufWriter, Write};

use snarkjet_ceremony::phase1::response_hashes;
use snarkjet_formats::json::export;
use snarkjet_formats::ptau::Ptau;
use snarkjet_formats::r1cs::R1cs;
use snarkjet_formats::wtns::Wtns;
use snarkjet_formats::zkey::Zkey;
use snarkjet_storage::Sink as Draft;

use super::Inspector;
use crate::ceremony::{parsed, refuse_cancelled};
use crate::files::{Sink, Source, reading};
use crate::{Cancellation, Progress, Result};

impl Inspector<'_> {
    /// Writes a circuit as JSON.
    pub fn export_circuit<'o>(&self, r1cs: &Source, out: impl Into<Sink<'o>>) -> Result<()> {
        let circuit = parsed(r1cs, R1cs::parse)?;
        self.export(r1cs, out.into(), false, |out| Ok(export::r1cs(&circuit, out, self.progress)?))
    }

    /// Writes a witness as JSON. A new file is readable by its owner alone.
    pub fn export_witness<'o>(&self, wtns: &Source, out: impl Into<Sink<'o>>) -> Result<()> {
        let witness = parsed(wtns, Wtns::parse)?;
        self.export(wtns, out.into(), true, |out| Ok(export::wtns(&witness, out, self.progress)?))
    }

    /// Writes a whole key as JSON.
    pub fn export_key<'o>(&self, zkey: &Source, out: impl Into<Sink<'o>>) -> Result<()> {
        let key = parsed(zkey, Zkey::parse)?;
        self.export(zkey, out.into(), false, |out| Ok(export::zkey(&key, out, self.progress)?))
    }

    /// Writes powers of tau as JSON.
    pub fn export_powers<'o>(&self, ptau: &Source, out: impl Into<Sink<'o>>) -> Result<()> {
        let powers = parsed(ptau, Ptau::parse)?;
        self.export(ptau, out.into(), false, |out| {
            Ok(export::ptau(&powers, &response_hashes(&powers)?, out, self.progress)?)
        })
    }

    fn export(
        &self,
        source: &Source,
        out: Sink<'_>,
        is_private: bool,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let mut draft = out.start(&[source], is_private)?;
        reading(&[source], || {
            Watched::write(&mut draft, &(), &self.cancellation, |watched| {
                let mut buffered = BufWriter::with_capacity(1 << 20, watched);
                write(&mut buffered)?;
                Ok(buffered.flush()?)
            })
        })?;
        self.progress.begin("Saving", 1);
        Sink::publish([(out, draft)])
    }
}

/// A draft that reports each byte as a unit of progress, and takes no more once it is cancelled.
pub(crate) struct Watched<'a> {
    draft: &'a mut Draft,
    progress: &'a dyn Progress,
    cancellation: &'a Cancellation,
}

impl<'a> Watched<'a> {
    pub(crate) fn write(
        draft: &'a mut Draft,
        progress: &'a dyn Progress,
        cancellation: &'a Cancellation,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let written = write(&mut Self { draft, progress, cancellation });
        refuse_cancelled(cancellation).and(written)
    }
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        refuse_cancelled(self.cancellation).map_err(io::Error::other)?;
        self.draft.write(bytes).inspect(|&written| self.progress.advance(written as u64))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}
