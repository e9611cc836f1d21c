//! Recognising circom's fixed code: the field library, and the functions behind its exports.

use snarkjet_algebra::CurveId;
use wasmparser::{FunctionBody, Operator as Wasm};

use super::arithmetic::Operator;

/// The field library is the first functions that a module defines.
pub const LIBRARY_FUNCTIONS: usize = 81;

/// The addresses of the library's constants.
pub const LIBRARY_DATA: std::ops::RangeInclusive<u32> = 8..=1984;

/// The library's fingerprint for each prime. Its text is the same in circom 2.0.3 to 2.2.3.
const LIBRARIES: [(&str, CurveId); 2] = [
    ("38ede5b0873d4846a6570586af448cb8", CurveId::Bn254),
    ("6bd13d4207f92bd1f99d9d82e97bdd36", CurveId::Bls12_381),
];

/// The fingerprints of the known interface functions, hashed without their [`Placeholders`].
const SHAPES: [&str; 6] = [
    "64a40438d99004cb9c7d32a93f82ab58", // getInputSignalSize
    "8a24ff918aa8b94b6f798e11672a6558", // the search that it calls
    "c836b48d8fa3f183fbae290de01713f4", // getWitness, up to 2.1.2
    "799a6a4906f773be2523032414bf5171", // getWitness, from 2.1.4
    "4486cb7a48fdee9c483b8704a24381b4", // setInputSignal, up to 2.0.6
    "dc4bd31e57ed42056b03e1b069dd3444", // setInputSignal, from 2.0.8
];

/// A function of the library that the code of templates and functions calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Copy,
    CopyMany,
    IsTrue,
    ToIndex,
    Operate(Operator),
}

impl Intrinsic {
    /// The library's function number `position`.
    pub fn at(position: usize) -> Option<Self> {
        Some(Self::Operate(match position {
            33 => return Some(Self::Copy),
            34 => return Some(Self::CopyMany),
            35 => return Some(Self::IsTrue),
            43 => return Some(Self::ToIndex),
            41 => Operator::Negate,
            44 => Operator::Add,
            45 => Operator::Sub,
            48 => Operator::Equal,
            49 => Operator::NotEqual,
            50 => Operator::Greater,
            51 => Operator::GreaterEqual,
            52 => Operator::Less,
            53 => Operator::LessEqual,
            54 => Operator::Mul,
            55 => Operator::Quotient,
            56 => Operator::Remainder,
            58 => Operator::Div,
            59 => Operator::Pow,
            68 => Operator::Shl,
            69 => Operator::Shr,
            71 => Operator::And,
            73 => Operator::Or,
            75 => Operator::Xor,
            77 => Operator::Complement,
            78 => Operator::BothTrue,
            79 => Operator::EitherTrue,
            80 => Operator::IsZero,
            _ => return None,
        }))
    }
}

/// The curve whose library has this code and data, in a module with `imports` imported functions.
pub fn curve_of<'a>(
    bodies: &[FunctionBody<'_>],
    data: impl Iterator<Item = (u32, &'a [u8])>,
    imports: u32,
) -> Option<CurveId> {
    let mut code = Vec::new();
    for body in bodies.get(..LIBRARY_FUNCTIONS)? {
        for_each_operator(body, |operator, bytes| match operator {
            Wasm::Call { function_index } => {
                code.extend(bytes.first());
                code.extend(function_index.wrapping_sub(imports).to_le_bytes());
            }
            _ => code.extend(bytes),
        })?;
    }
    for (address, bytes) in data {
        code.extend(address.to_le_bytes().iter().chain(bytes));
    }
    let fingerprint = fingerprint(&code);
    let curve = LIBRARIES.iter().find(|(known, _)| *known == fingerprint).map(|(_, curve)| *curve);
    if curve.is_none() {
        tracing::debug!("the field library {fingerprint} is not known");
    }
    curve
}

/// What varies between modules in a function that is otherwise fixed.
#[derive(Debug, Default)]
pub struct Placeholders {
    /// Each `i32.const`.
    pub constants: Vec<u32>,
    /// Each callee, with the last constant before its call.
    pub calls: Vec<(u32, Option<u32>)>,
}

/// The blanks of a function, if the rest of it is a known form.
pub fn blanks_of(body: &FunctionBody<'_>) -> Option<Placeholders> {
    let (mut shape, mut blanks) = (Vec::new(), Placeholders::default());
    for_each_operator(body, |operator, bytes| {
        match operator {
            Wasm::I32Const { value } => blanks.constants.push(value as u32),
            Wasm::Call { function_index } => {
                blanks.calls.push((function_index, blanks.constants.last().copied()));
            }
            _ => return shape.extend(bytes),
        }
        shape.extend(bytes.first());
    })?;
    let fingerprint = fingerprint(&shape);
    if !SHAPES.contains(&&*fingerprint) {
        tracing::debug!("the interface function {fingerprint} is not known");
        return None;
    }
    Some(blanks)
}

fn fingerprint(code: &[u8]) -> String {
    blake3::hash(code).to_hex()[..32].to_owned()
}

fn for_each_operator<'a>(
    body: &FunctionBody<'a>,
    mut visit: impl FnMut(Wasm<'a>, &[u8]),
) -> Option<()> {
    let mut reader = body.get_operators_reader().ok()?;
    let start = body.range().start;
    while !reader.eof() {
        let (operator, offset) = reader.read_with_offset().ok()?;
        visit(operator, &body.as_bytes()[offset - start..reader.original_position() - start]);
    }
    Some(())
}
