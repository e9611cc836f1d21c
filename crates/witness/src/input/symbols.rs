//! The names and shapes of a circuit's inputs, which the module lacks and its sym file has.

use snarkjet_formats::InputFile;
use snarkjet_formats::sym::Sym;

use super::{Entry, Signature, name_hash};

/// circom lists the main component's signals first, so the start of a huge file is enough.
const BYTES_READ: usize = 1 << 20;

/// The first signals of a sym file. They serve only to word errors and warnings.
#[derive(Debug, Default)]
pub struct Symbols(Vec<Signal>);

/// A signal, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    pub name: String,
    shape: Vec<usize>,
}

impl Symbols {
    /// Reads the main component's signals. A file that is not a sym file has none.
    pub fn read(file: &InputFile) -> Self {
        let start = file.bytes().slice(0..file.bytes().len().min(BYTES_READ));
        let Ok(sym) = Sym::parse(&InputFile::new(file.name(), start)) else {
            return Self::default();
        };
        let main = sym.symbols().next().map(|symbol| symbol.component);
        let of_main = sym.symbols().take_while(|symbol| Some(symbol.component) == main);
        let mut signals: Vec<Signal> = Vec::new();
        for element in of_main.filter_map(|symbol| Signal::ending_with(symbol.name)) {
            signals.pop_if(|last| last.name == element.name);
            signals.push(element);
        }
        Self(signals)
    }

    /// The signals that `circuit` takes as inputs of the same size. A stale file loses the others.
    pub(super) fn inputs(&self, circuit: &mut dyn Signature) -> Vec<Signal> {
        let is_input = |signal: &&Signal| {
            let size = signal.shape.iter().try_fold(1, |size, &n| usize::checked_mul(size, n));
            size.is_some() && circuit.size_of(name_hash(&signal.name)) == size
        };
        self.0.iter().filter(is_input).cloned().collect()
    }
}

impl Signal {
    /// The array whose last element has this full name, such as `main.cell[1][2]`.
    fn ending_with(element: &str) -> Option<Self> {
        let (mut name, mut shape) = (element.strip_prefix("main.")?, Vec::new());
        while let Some(open) = name.strip_suffix(']') {
            let (array, index) = open.rsplit_once('[')?;
            shape.push(index.parse::<usize>().ok()?.checked_add(1)?);
            name = array;
        }
        shape.reverse();
        Some(Self { name: name.to_owned(), shape })
    }

    /// A flat list is a fair way to give any array; other nesting suggests swapped dimensions.
    pub fn shape_warning(&self, given: &Entry) -> Option<String> {
        let proper = |shape: &[usize]| shape.iter().copied().filter(|&n| n > 1).collect::<Vec<_>>();
        let show = |shape: &[usize]| shape.iter().map(|n| format!("[{n}]")).collect::<String>();
        let nesting = proper(&given.shape);
        (nesting.len() > 1 && nesting != proper(&self.shape)).then(|| {
            format!(
                "`{}` has the shape {} but was given as {}; its values were taken in order",
                self.name,
                show(&self.shape),
                show(&given.shape)
            )
        })
    }
}
