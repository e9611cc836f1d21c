//! A loaded circuit, which turns inputs into witnesses.

use std::fmt;
use std::sync::{Arc, OnceLock};

use snarkjet_formats::wtns::Wtns;
use snarkjet_formats::{InputFile, Kind};

use crate::error::{Fault, Result, WitnessError};
use crate::input::{Input, Symbols};
use crate::plain::{self, Engine, Module};

/// Something to show the user that is not an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// A line that the circuit printed with `log()`.
    Log(String),
    /// Something odd about the input.
    Warning(String),
}

/// Calculates witnesses for one circuit, from any number of threads.
pub struct Calculator {
    wasm: InputFile,
    engine: Arc<dyn Engine>,
    compiled: OnceLock<std::result::Result<Box<dyn Module>, String>>,
    symbols: Option<Symbols>,
}

impl Calculator {
    /// The calculator for circom's module `wasm`.
    pub fn new(wasm: InputFile, engine: Arc<dyn Engine>) -> Result<Self> {
        if Kind::by_magic(wasm.bytes()) != Some(Kind::Wasm) {
            return Err(wasm.wrong_kind(Kind::Wasm).into());
        }
        Ok(Self { wasm, engine, compiled: OnceLock::new(), symbols: None })
    }

    /// Lets errors name a missing input, and warnings an array of the wrong shape.
    pub fn with_symbols(self, symbols: Symbols) -> Self {
        Self { symbols: Some(symbols), ..self }
    }

    /// The witness for the JSON in `input`. Notices come whether or not there is one.
    pub fn calculate(&self, input: &InputFile, notify: &mut dyn FnMut(Notice)) -> Result<Wtns> {
        let text = input.text(Kind::Json)?;
        let mut given = Input { text: &text, symbols: self.symbols.as_ref(), warnings: Vec::new() };
        let mut lines = Vec::new();
        let witness = self.run_plain(&mut given, &mut lines);

        let file = input.name().to_owned();
        given.warnings.iter().for_each(|text| notify(Notice::Warning(format!("{file}: {text}"))));
        lines.into_iter().map(Notice::Log).for_each(notify);
        witness.map_err(|fault| match fault {
            Fault::Module(cause) => self.wasm.malformed(cause).into(),
            Fault::Input(cause) => WitnessError::Input { file, cause },
            Fault::Rejected(cause) => WitnessError::Rejected { file, cause },
        })
    }

    fn run_plain(
        &self,
        input: &mut Input<'_>,
        lines: &mut Vec<String>,
    ) -> std::result::Result<Wtns, Fault> {
        let compiled = self.compiled.get_or_init(|| self.engine.compile(self.wasm.bytes()));
        let module = compiled.as_deref().map_err(|cause| {
            Fault::Module(format!("the module is truncated or damaged: {cause}"))
        })?;
        plain::calculate(module, input, lines)
    }
}

impl fmt::Debug for Calculator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Calculator({})", self.wasm.name())
    }
}
