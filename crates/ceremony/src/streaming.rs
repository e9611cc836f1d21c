//! Streaming points to a writer: as they are, or to and from their big-endian forms.

use std::io::Write;

use snarkjet_algebra::GroupId;
use snarkjet_formats::encoding::Encoding;
use snarkjet_formats::{InputFile, Span};
use snarkjet_storage::Bytes;

use crate::{Engine, Result};

/// Few enough points that their encoding is still in the cache when it is hashed.
const POINTS_PER_UPDATE: usize = 1 << 15;

impl Engine<'_> {
    /// Passes `span` to `sink` in `encoding`, `run` points at a time, while the next are encoded.
    pub(crate) fn encode_in_runs(
        &self,
        span: &Span,
        encoding: Encoding,
        run: usize,
        mut sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut encoded = Ok(Vec::new());
        for start in (0..span.count() + run).step_by(run) {
            let (ready, next) = (encoded?, span.part(start..start + run));
            encoded = Ok(Vec::new());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| encoded = encoding.encode(&next));
                if ready.is_empty() { Ok(()) } else { sink(&ready) }
            })?;
            next.bytes().release();
            self.advance(next.bytes().len() as u64)?;
        }
        Ok(())
    }

    /// Writes `span` in `encoding`.
    pub(crate) fn encode(
        &self,
        span: &Span,
        encoding: Encoding,
        out: &mut dyn Write,
    ) -> Result<()> {
        self.encode_in_runs(span, encoding, POINTS_PER_UPDATE, |bytes| Ok(out.write_all(bytes)?))
    }

    /// Writes the packed form of `encoded`, which is the part `what` of `file`.
    pub(crate) fn decode(
        &self,
        (file, what): (&InputFile, &str),
        encoded: &Bytes,
        group: GroupId,
        encoding: Encoding,
        out: &mut dyn Write,
    ) -> Result<()> {
        let size = encoding.size(group);
        for start in (0..encoded.len() / size).step_by(POINTS_PER_UPDATE) {
            let part =
                encoded.slice(start * size..encoded.len().min((start + POINTS_PER_UPDATE) * size));
            let packed = encoding.decode(group, &part).map_err(|(index, fault)| {
                file.malformed(format!("point {} of {what} ({group}) {fault}", start + index))
            })?;
            out.write_all(&packed)?;
            part.release();
            self.advance(part.len() as u64)?;
        }
        Ok(())
    }
}

/// Copies `bytes` to `out`, holding little of them in memory.
pub(crate) fn copy(engine: &Engine<'_>, bytes: &Bytes, out: &mut dyn Write) -> Result<()> {
    for piece in bytes.pieces() {
        out.write_all(&piece)?;
        piece.release();
        engine.advance(piece.len() as u64)?;
    }
    Ok(())
}
