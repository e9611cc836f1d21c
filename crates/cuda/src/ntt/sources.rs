//! The modules of the transforms: one for each arithmetic and tile, of rows and of columns, and one
//! more for each width.

use snarkjet_algebra::{Prime, Width};
use snarkjet_device::vectors::{Pass, Tiling, Transform};
use snarkjet_layout::emit::{Constants, Language};

use super::forms::Form;
use crate::modules::Source;

/// Threads in a block of the kernels in `rows.cu`.
pub(super) const ROW_THREADS: u32 = 256;
/// The steps that one launch of its pointwise kernel takes.
pub(super) const MOST_STEPS: usize = 4;

/// How a block works on a tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub tiling: Tiling,
    pub threads: u32,
    /// The layers that a thread takes at a time.
    log_radix: u32,
    /// The blocks that should share a multiprocessor, which bounds the registers.
    blocks: u32,
}

impl Shape {
    /// The passes that `transform` takes in such tiles.
    pub fn passes(self, transform: &Transform) -> Vec<Pass> {
        match transform.columns() {
            1 => self.tiling.passes(transform.log_size(), transform.log_sub_size()),
            _ => self.tiling.column_passes(transform.log_size(), transform.log_width()),
        }
    }
}

const fn shape(log_tile: u32, log_run: u32, log_radix: u32, threads: u32, blocks: u32) -> Shape {
    Shape { tiling: Tiling { log_tile, log_run }, threads, log_radix, blocks }
}

const U16: Shape = shape(13, 4, 5, 256, 3);
const U32_SMALL: Shape = shape(12, 3, 4, 256, 4);
const U32_LARGE: Shape = shape(14, 3, 5, 256, 3);
const U64_SMALL: Shape = shape(11, 2, 4, 128, 6);
const U64_LARGE: Shape = shape(13, 2, 3, 512, 2);
const U256_SMALL: Shape = shape(8, 0, 1, 128, 8);
const U256_LARGE: Shape = shape(11, 0, 1, 256, 3);

/// A few short vectors in large tiles would leave most of the card idle.
#[cfg(feature = "curves")]
pub(super) const FOR_PROOFS: Shape = U256_SMALL;

/// A way to compute modulo some primes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arithmetic {
    /// Any prime that fits a word of this width.
    Word(Width),
    /// Any 32-bit word below 2^31.
    SpareBit,
    Goldilocks,
    /// A curve's scalar field.
    Wide(Prime),
}

impl Arithmetic {
    const ALL: [Self; 7] = [
        Self::Word(Width::U16),
        Self::Word(Width::U32),
        Self::Word(Width::U64),
        Self::SpareBit,
        Self::Goldilocks,
        Self::Wide(Prime::Bn254),
        Self::Wide(Prime::Bls12_381),
    ];

    /// The fastest that serves all the primes of `transform`.
    pub fn of(transform: &Transform) -> Self {
        let mut fields = transform.cosets().iter().map(|coset| coset.field());
        match transform.width() {
            Width::U32 if fields.clone().all(|field| field.modulus().bits() < 32) => Self::SpareBit,
            Width::U64 if fields.clone().all(|field| *field == Prime::Goldilocks.field()) => {
                Self::Goldilocks
            }
            Width::U256 => Self::Wide(fields.next().and_then(Prime::of).expect("it is built in")),
            width => Self::Word(width),
        }
    }

    pub fn width(self) -> Width {
        match self {
            Self::Word(width) => width,
            Self::SpareBit => Width::U32,
            Self::Goldilocks => Width::U64,
            Self::Wide(_) => Width::U256,
        }
    }

    /// Smallest first. The first fits every card.
    fn shapes(self) -> &'static [Shape] {
        match self.width() {
            Width::U16 => &[U16],
            Width::U32 => &[U32_SMALL, U32_LARGE],
            Width::U64 => &[U64_SMALL, U64_LARGE],
            Width::U256 => &[U256_SMALL, U256_LARGE],
        }
    }

    /// The same for columns.
    fn column_shapes(self) -> &'static [Shape] {
        if self.width() == Width::U32 { self.shapes() } else { &self.shapes()[..1] }
    }

    /// The shape for `transform`, on a card that gives a block `shared_bytes`.
    pub fn shape(self, transform: &Transform, shared_bytes: u32) -> Shape {
        let fits = |shape: &Shape| self.shared_bytes(*shape) <= shared_bytes;
        let passes = |shape: &Shape| shape.passes(transform).len();
        let has_columns = transform.columns() > 1;
        let shapes = if has_columns { self.column_shapes() } else { self.shapes() };
        let smallest = shapes[0];
        let fewest = shapes.iter().copied().filter(fits).min_by_key(passes).unwrap_or(smallest);
        // Small tiles overlap one block's copies with another's arithmetic, which for long rows is
        // worth an extra pass on Hopper.
        let is_free = !has_columns && transform.log_sub_size().is_none();
        if is_free && passes(&fewest) > 1 { smallest } else { fewest }
    }

    /// A tile with room for its padding, which the kernel's source asserts.
    pub fn shared_bytes(self, shape: Shape) -> u32 {
        let bytes = (self.width().bytes() as u32) << shape.tiling.log_tile;
        let turns = if self.width() == Width::U32 { bytes >> shape.log_radix } else { 0 };
        bytes + bytes / 8 + turns
    }

    /// The side of the squares that the bit reversal swaps.
    pub fn log_side(self) -> u32 {
        if self.width() == Width::U256 { 4 } else { 5 }
    }

    /// The elements that a thread of the pointwise kernel takes.
    pub fn pointwise_each(self) -> usize {
        if self.width() == Width::U256 { 1 } else { 4 }
    }

    /// What a module of passes starts with. `blocks` should share a multiprocessor.
    pub fn prelude(self, constants: &str, blocks: u32) -> String {
        let field = match self {
            Self::Word(_) => "using Field = Prime;",
            Self::SpareBit => "using Field = snarkjet::detail::SpareBitField;",
            Self::Goldilocks => "using Field = snarkjet::detail::GoldilocksField;",
            Self::Wide(_) => "using Field = Prime;\n#define EXTENDS",
        };
        format!(
            "{}\n{field}\nconstexpr unsigned {constants};\n\
             #if __CUDA_ARCH__ >= 800\n#define BLOCKS {blocks}\n#else\n#define BLOCKS 1\n#endif",
            self.types(),
        )
    }

    pub fn passes_module(self, shape: Shape, has_columns: bool) -> Source {
        let Shape { tiling: Tiling { log_tile, .. }, threads, log_radix, blocks } = shape;
        let constants = format!(
            "LOG_TILE = {log_tile}, LOG_RADIX = {log_radix}, THREADS = {threads}, SHARED_BYTES = {}",
            self.shared_bytes(shape),
        );
        let prelude = self.prelude(&constants, blocks);
        let name = format!("ntt-{}-tile{log_tile}x{threads}", self.name());
        match has_columns {
            false => Source::new(name, &prelude, "ntt/passes.cu"),
            true => Source::new(name + "-columns", &prelude, "ntt/columns.cu"),
        }
    }

    /// The kernels that memory bounds, which therefore have no special arithmetic.
    pub fn rows_module(self) -> Source {
        let prelude = format!(
            "{}\nconstexpr unsigned THREADS = {ROW_THREADS}, MOST_STEPS = {MOST_STEPS}, \
             LOG_SIDE = {}, EACH = {};",
            self.types(),
            self.log_side(),
            self.pointwise_each(),
        );
        Source::new(format!("ntt-{}-rows", self.general().name()), &prelude, "ntt/rows.cu")
    }

    fn general(self) -> Self {
        if let Self::Wide(_) = self { self } else { Self::Word(self.width()) }
    }

    pub fn name(self) -> String {
        match self {
            Self::Word(width) => format!("u{}", 8 * width.bytes()),
            Self::SpareBit => "u31".to_owned(),
            Self::Goldilocks => Prime::Goldilocks.name().to_owned(),
            Self::Wide(prime) => prime.name().to_owned(),
        }
    }

    /// Declares `Element` and `Prime`.
    fn types(self) -> String {
        if let Self::Wide(prime) = self {
            let constants = Constants::of_field("Fr", prime.field().modulus(), 8);
            return format!(
                "#include \"ntt/wide_field.cuh\"\n{}using Prime = WideField<FrConstants>;\n\
                 using Element = Prime::Element;",
                Language::Cuda.constants(&constants)
            );
        }
        let word = match self.width() {
            Width::U16 => "short",
            Width::U32 => "int",
            _ => "long long",
        };
        format!(
            "#include \"snarkjet/modulus.cuh\"\nusing Element = unsigned {word};\n\
             using Prime = snarkjet::Modulus<Element>;"
        )
    }
}

/// Every module of the transforms.
pub(crate) fn modules() -> Vec<Source> {
    let of = |arithmetic: Arithmetic| {
        let rows = (arithmetic == arithmetic.general()).then(|| arithmetic.rows_module());
        let passes = |shapes: &'static [Shape], has_columns| {
            shapes.iter().map(move |&shape| arithmetic.passes_module(shape, has_columns))
        };
        passes(arithmetic.shapes(), false)
            .chain(passes(arithmetic.column_shapes(), true))
            .chain(Form::all(arithmetic.width()).iter().map(move |form| form.module(arithmetic)))
            .chain(rows)
    };
    Arithmetic::ALL.into_iter().flat_map(of).collect()
}
