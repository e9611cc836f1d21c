//! The parts of a module, as far as circom uses them.

use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExternalKind, FunctionBody, Operator, Parser,
    Payload, TypeRef,
};

use crate::plain::{Export, Import};

/// How many parameters a function has, and whether it has a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arity {
    pub parameters: usize,
    pub has_result: bool,
}

/// A module, taken apart but not validated.
#[derive(Default)]
pub struct Sections<'a> {
    pub types: Vec<Arity>,
    pub imports: Vec<Import>,
    /// The type of each function that the module defines.
    pub function_types: Vec<u32>,
    pub bodies: Vec<FunctionBody<'a>>,
    pub table: Vec<u32>,
    /// Each segment's address and content, in the order of writing.
    pub data: Vec<(u32, &'a [u8])>,
    pub memory_bytes: u64,
    exports: Vec<(&'a str, u32)>,
}

impl<'a> Sections<'a> {
    /// The parts of `wasm`, unless it has any that circom does not write.
    pub fn parse(wasm: &'a [u8]) -> Option<Self> {
        let mut sections = Self::default();
        for payload in Parser::new(0).parse_all(wasm) {
            sections.add(payload.ok()?)?;
        }
        Some(sections)
    }

    fn add(&mut self, payload: Payload<'a>) -> Option<()> {
        match payload {
            Payload::TypeSection(types) => {
                for ty in types.into_iter_err_on_gc_types() {
                    let ty = ty.ok()?;
                    let (parameters, has_result) = (ty.params().len(), !ty.results().is_empty());
                    self.types.push(Arity { parameters, has_result });
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import.ok().filter(|i| matches!(i.ty, TypeRef::Func(_)))?;
                    self.imports.push(Import::named(import.module, import.name)?);
                }
            }
            Payload::FunctionSection(types) => {
                self.function_types = types.into_iter().collect::<Result<_, _>>().ok()?;
            }
            Payload::MemorySection(memories) => {
                self.memory_bytes =
                    memories.into_iter().next()?.ok()?.initial.checked_mul(1 << 16)?;
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export.ok()?;
                    if export.kind == ExternalKind::Func {
                        self.exports.push((export.name, export.index));
                    }
                }
            }
            Payload::ElementSection(elements) => {
                let element = elements.into_iter().next()?.ok()?;
                let (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(functions)) =
                    (element.kind, element.items)
                else {
                    return None;
                };
                constant(&offset_expr).filter(|&offset| offset == 0)?;
                self.table = functions.into_iter().collect::<Result<_, _>>().ok()?;
            }
            Payload::DataSection(segments) => {
                for segment in segments {
                    let segment = segment.ok()?;
                    let DataKind::Active { offset_expr, .. } = segment.kind else { return None };
                    self.data.push((constant(&offset_expr)?, segment.data));
                }
            }
            Payload::CodeSectionEntry(body) => self.bodies.push(body),
            Payload::Version { .. }
            | Payload::TableSection(_)
            | Payload::CodeSectionStart { .. }
            | Payload::DataCountSection { .. }
            | Payload::CustomSection(_)
            | Payload::End(_) => {}
            _ => return None,
        }
        Some(())
    }

    /// The number of an exported function.
    pub fn export(&self, export: Export) -> Option<u32> {
        self.exports.iter().find(|(name, _)| *name == export.name()).map(|(_, index)| *index)
    }

    /// The code of function number `index`.
    pub fn body(&self, index: u32) -> Option<&FunctionBody<'a>> {
        self.bodies.get((index as usize).checked_sub(self.imports.len())?)
    }

    /// The result of an export that only returns a constant.
    pub fn constant_export(&self, export: Export) -> Option<u32> {
        let mut code = self.body(self.export(export)?)?.get_operators_reader().ok()?;
        match (code.read().ok()?, code.read().ok()?) {
            (Operator::I32Const { value }, Operator::End) => Some(value as u32),
            _ => None,
        }
    }

    /// The constant that an export's code starts with.
    pub fn first_constant(&self, export: Export) -> Option<u32> {
        match self.body(self.export(export)?)?.get_operators_reader().ok()?.read().ok()? {
            Operator::I32Const { value } => Some(value as u32),
            _ => None,
        }
    }

    /// The content of the segment at `address`.
    pub fn segment(&self, address: u32) -> Option<&'a [u8]> {
        let found = self.data.iter().find(|(start, bytes)| *start == address && !bytes.is_empty());
        found.map(|(_, bytes)| *bytes)
    }
}

fn constant(expression: &ConstExpr<'_>) -> Option<u32> {
    match expression.get_operators_reader().read().ok()? {
        Operator::I32Const { value } => Some(value as u32),
        _ => None,
    }
}
