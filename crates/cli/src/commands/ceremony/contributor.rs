//! A contributor's name, entropy or beacon, from the command line or from stdin.

use std::io::{self, IsTerminal, Write};

use snarkjet_ceremony::{Contributor, Source};
use snarkjet_formats::Beacon;
use zeroize::Zeroizing;

use crate::args::Args;
use crate::command::Opt;
use crate::failure::Failure;
use crate::output;

pub const NAME: Opt = Opt::attached("name", "TEXT", "A name for the contribution").short("n");
pub const ENTROPY: Opt = Opt::attached(
    "entropy",
    "TEXT",
    "Text to mix with the system's randomness (default: a line from stdin)",
)
.short("e");

pub fn name(args: &Args) -> Result<String, Failure> {
    Ok(args.value(&NAME)?.unwrap_or_default())
}

/// A contributor with fresh secrets.
pub fn with_entropy(args: &Args) -> Result<Contributor, Failure> {
    let entropy = match args.file(&ENTROPY) {
        Some(text) => Zeroizing::new(text.as_os_str().as_encoded_bytes().to_vec()),
        None => ask()?,
    };
    if entropy.trim_ascii().is_empty() {
        output::note("No entropy was given, so the secrets come from system randomness alone.");
    }
    Ok(Contributor { name: name(args)?, source: Source::Entropy(entropy) })
}

/// A contributor with the beacon in positionals 2 and 3.
pub fn with_beacon(args: &Args) -> Result<Contributor, Failure> {
    let [hex, exponent] = [2, 3].map(|index| args.given(index).map(|word| word.to_string_lossy()));
    let beacon = Beacon::parse(&hex.unwrap_or_default(), &exponent.unwrap_or_default());
    Ok(Contributor { name: name(args)?, source: Source::Beacon(beacon.map_err(Failure::error)?) })
}

fn ask() -> io::Result<Zeroizing<Vec<u8>>> {
    use io::{BufRead, Read};
    /// Enough for any text, and an end to a stream such as /dev/zero.
    const MOST_BYTES: usize = 1 << 16;
    if io::stdin().is_terminal() {
        write!(io::stderr(), "Enter a random text. (Entropy): ")?;
    }
    let mut line = Zeroizing::new(Vec::with_capacity(MOST_BYTES));
    io::stdin().lock().take(MOST_BYTES as u64).read_until(b'\n', &mut line)?;
    Ok(line)
}
