//! All that goes into a witness: inputs, names, modules and cached tapes.

use snarkjet_formats::InputFile;
use snarkjet_formats::sym::Sym;
use snarkjet_witness::{Tier, WitnessError, history_key};

use super::Verdict;
use crate::companions::{Companions, INPUT, file, native};

pub fn input(companions: &Companions, input: &InputFile) -> Verdict {
    let run = |tier| companions.traced.calculate_up_to(tier, input, &mut drop);
    let (traced, _) = run(Tier::Traced)?;
    assert!(run(Tier::Interpreted).unwrap().0.values().eq(traced.values()));
    Ok(())
}

pub fn sym(companions: &Companions, input: &InputFile) -> Verdict {
    let sym = Sym::parse(input)?;
    assert!(sym.symbols().all(|symbol| !symbol.name.contains(['\n', '\r'])));
    // The names serve to check this input's shape, and to word its error.
    let misshapen = file(r#"{"grid": [[1, 2], [3, 4], [5, 6]]}"#);
    let calculator = native(companions.wasm.clone())?.with_symbols(input);
    let outcome = calculator.calculate(&misshapen, &mut drop);
    assert!(matches!(outcome, Err(WitnessError::Input { .. })), "{outcome:?}");
    Ok(())
}

pub fn module(companions: &Companions, input: &InputFile) -> Verdict {
    let calculator = native(input.clone())?.with_limits(companions.limits());
    let run = |tier| calculator.calculate_up_to(tier, &file(INPUT), &mut drop);
    let interpreted = run(Tier::Interpreted);
    if calculator.prepare() == Tier::Traced {
        run(Tier::Traced)?;
    }
    Ok(interpreted.map(drop)?)
}

/// A function's position from the end of the module, and then its body.
pub fn function(companions: &Companions, input: &InputFile) -> Verdict {
    let (&from_end, body) = input.bytes().split_first().ok_or("it is empty")?;
    module(companions, &file(companions.splicer.with(from_end, body)))
}

/// The content of an entry, which is stored with the right checksum.
pub fn cache(companions: &Companions, input: &InputFile) -> Verdict {
    let (cache, key) = (companions.scratch.cache(), history_key(companions.padded.bytes()));
    assert!(key.check(input.bytes()).is_none());
    cache.put(&key, input.bytes()).unwrap();
    let calculator = native(companions.padded.clone())?.with_limits(companions.limits());
    match calculator.with_cache(cache).calculate_up_to(Tier::Traced, &file(INPUT), &mut drop)? {
        (_, Tier::Traced) => Ok(()),
        _ => Err("the tape was not used".into()),
    }
}
