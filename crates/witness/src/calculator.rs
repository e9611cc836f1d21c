//! A loaded circuit, which turns inputs into witnesses on the fastest tier that takes them.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use snarkjet_algebra::CurveId;
use snarkjet_formats::wtns::Wtns;
use snarkjet_formats::{InputFile, Kind, Prime};

use crate::error::{Fault, Result};
#[cfg(not(target_family = "wasm"))]
use crate::history::{History, Record};
use crate::input::{Input, Symbols};
use crate::limits::{Budget, Limits};
use crate::native::{self, Program, Tape};
use crate::notice::{self, Notice};
use crate::plain::{self, Engine, Module};

/// Tracing takes about as long as this many runs of the interpreter, so it waits for as many.
const RUNS_BEFORE_TRACING: usize = 2;

/// A smaller circuit is interpreted in about the time that it takes to start a process.
#[cfg(not(target_family = "wasm"))]
const LEAST_CACHED_SIGNALS: usize = 1 << 15;

/// A way to run a circuit, from the slowest up. All give the same witness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// The module as it is. It takes any module, and words every failure.
    Plain,
    /// The module's templates, with native field arithmetic.
    Interpreted,
    /// A straight-line program, once the circuit has been traced.
    Traced,
}

/// Calculates witnesses for one circuit, from any number of threads.
pub struct Calculator {
    wasm: InputFile,
    symbols: Option<Symbols>,
    limits: Limits,
    engine: Arc<dyn Engine>,
    compiled: OnceLock<std::result::Result<Box<dyn Module>, String>>,
    program: Option<Program>,
    tape: OnceLock<Option<Tape>>,
    runs: AtomicUsize,
    #[cfg(not(target_family = "wasm"))]
    history: Option<History>,
}

impl Calculator {
    /// The calculator for circom's module `wasm`. One that is not recognised is compiled now.
    pub fn new(wasm: InputFile, engine: Arc<dyn Engine>) -> Result<Self> {
        if Kind::by_magic(wasm.bytes()) != Some(Kind::Wasm) {
            return Err(wasm.wrong_kind(Kind::Wasm).into());
        }
        let calculator = Self {
            program: Program::recognise(wasm.bytes()),
            wasm,
            symbols: None,
            limits: Limits::default(),
            engine,
            compiled: OnceLock::new(),
            tape: OnceLock::new(),
            runs: AtomicUsize::new(0),
            #[cfg(not(target_family = "wasm"))]
            history: None,
        };
        if calculator.program.is_none() {
            calculator.module().map_err(|cause| calculator.wasm.malformed(cause))?;
        }
        Ok(calculator)
    }

    /// The curve and the number of wires, if the module was recognised.
    pub fn shape(&self) -> Option<(CurveId, usize)> {
        self.program.as_ref().map(|program| (program.field.curve(), program.wire_signals().len()))
    }

    /// Lets errors name a missing input, and warnings an array of the wrong shape.
    pub fn with_symbols(self, symbols: Symbols) -> Self {
        Self { symbols: Some(symbols), ..self }
    }

    /// Replaces the default limits. Tracing has the same ones, to itself.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Counts this load in `cache` as a run, and keeps the tape there once the circuit is traced.
    #[cfg(not(target_family = "wasm"))]
    pub fn with_cache(mut self, cache: snarkjet_storage::Cache) -> Self {
        if let Some(program) = &self.program
            && program.signal_count() >= LEAST_CACHED_SIGNALS
        {
            let history = History::of(self.wasm.bytes(), cache);
            match history.read(program) {
                Record::Loads(loads) => {
                    self.runs = loads.min(RUNS_BEFORE_TRACING).into();
                    history.write(&Record::Loads(loads.saturating_add(1)));
                }
                Record::Traced(tape) => self.tape = tape.into(),
            }
            self.history = Some(history);
        }
        self
    }

    /// Traces the circuit now rather than after a few witnesses, and gives its fastest tier.
    pub fn prepare(&self) -> Tier {
        let budget = Budget::start(self.limits);
        let program = self.program.as_ref().filter(|program| budget.grants(program.memory_bytes));
        let Some(program) = program else { return Tier::Plain };
        let tape = self.tape.get().unwrap_or_else(|| {
            // No lock is held meanwhile: the pool may run another witness on this very thread.
            let tape =
                native::trace(program, &budget).map(|trace| Tape::compile(&trace, &program.field));
            // What a limit cut short may succeed in another process.
            #[cfg(not(target_family = "wasm"))]
            if let Some(history) = &self.history
                && (tape.is_ok() || budget.check().is_ok())
            {
                history.write(&Record::Traced(tape.as_ref().ok()));
            }
            self.tape.get_or_init(|| tape.ok())
        });
        if tape.is_some() { Tier::Traced } else { Tier::Interpreted }
    }

    /// The witness for the JSON in `input`. Notices come whether or not there is one.
    pub fn calculate(&self, input: &InputFile, notify: &mut dyn FnMut(Notice)) -> Result<Wtns> {
        if self.runs.fetch_add(1, Ordering::Relaxed) == RUNS_BEFORE_TRACING {
            self.prepare();
        }
        let (witness, tier) = self.calculate_up_to(Tier::Traced, input, notify)?;
        tracing::debug!("the witness of {} came from the tier {tier:?}", self.wasm.name());
        Ok(witness)
    }

    /// The same on no tier above `fastest`, with the tier that gave the witness.
    pub fn calculate_up_to(
        &self,
        fastest: Tier,
        input: &InputFile,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<(Wtns, Tier)> {
        notice::reporting(&self.wasm, input, self.symbols.as_ref(), notify, |input, lines| {
            let mut budget = Budget::start(self.limits);
            if let Some(witness) = self.run_native(fastest, input, lines, &budget)? {
                return Ok(witness);
            }
            let module = budget.excusing(|| self.module()).map_err(Fault::Module)?;
            let witness = plain::calculate(module, input, lines, &budget);
            Ok((witness.or_else(|fault| budget.check().and(Err(fault)))?, Tier::Plain))
        })
    }

    /// The witness from the first native tier that does not decline.
    fn run_native(
        &self,
        fastest: Tier,
        input: &mut Input<'_>,
        lines: &mut Vec<String>,
        budget: &Budget,
    ) -> std::result::Result<Option<(Wtns, Tier)>, Fault> {
        let Some(program) = self.program.as_ref().filter(|_| fastest > Tier::Plain) else {
            return Ok(None);
        };
        if !budget.grants(program.memory_bytes) {
            budget.check()?;
        }
        let entries = input.entries(program.field.prime(), &mut &*program)?;
        let tape = self.tape.get().and_then(Option::as_ref).filter(|_| fastest == Tier::Traced);
        for tape in tape.map(Some).into_iter().chain([None]) {
            let mut log = program.empty_log();
            let (wires, tier) = match tape {
                Some(tape) => (tape.run(program, &entries, &mut log, budget), Tier::Traced),
                None => (native::interpret(program, &entries, &mut log, budget), Tier::Interpreted),
            };
            if let Ok(wires) = wires {
                *lines = log.take_lines();
                return Ok(Some((
                    wires.into_wtns(Prime::scalars_of(program.field.curve()))?,
                    tier,
                )));
            }
            budget.check()?;
        }
        Ok(None)
    }

    fn module(&self) -> std::result::Result<&dyn Module, String> {
        let compiled = self.compiled.get_or_init(|| self.engine.compile(self.wasm.bytes()));
        compiled.as_deref().map_err(String::clone)
    }
}

impl fmt::Debug for Calculator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Calculator({})", self.wasm.name())
    }
}
