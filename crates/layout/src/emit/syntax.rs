//! How each language spells a declaration.

use super::Constants;

/// A language for GPU kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// CUDA C++.
    Cuda,
    /// The WebGPU Shading Language.
    Wgsl,
    /// The Metal Shading Language.
    Msl,
}

impl Language {
    /// Declares `constants`.
    ///
    /// In CUDA they are members of `struct <Name>Constants`, and an array is a function of its
    /// index, which unrolled code folds to an immediate. Elsewhere they are `<NAME>_<CONSTANT>`.
    pub fn constants(self, constants: &Constants) -> String {
        let scope = constants.name.to_uppercase();
        let words = constants.words.iter().map(|(name, value)| {
            let name = name.to_uppercase();
            match self {
                Self::Cuda => format!("    static constexpr unsigned {name} = {value}u;\n"),
                Self::Wgsl => format!("const {scope}_{name}: u32 = {value}u;\n"),
                Self::Msl => format!("constant uint {scope}_{name} = {value}u;\n"),
            }
        });
        let arrays = constants.arrays.iter().map(|(name, limbs)| {
            let (upper, len) = (name.to_uppercase(), limbs.len());
            let list: Vec<_> = limbs.iter().map(|limb| format!("{limb:#010x}u")).collect();
            let list = list.join(", ");
            match self {
                Self::Cuda => format!(
                    "    __host__ __device__ static constexpr unsigned {name}(int i) {{\n        \
                     constexpr unsigned limbs[] = {{{list}}};\n        return limbs[i];\n    }}\n"
                ),
                Self::Wgsl => format!("const {scope}_{upper} = array<u32, {len}>({list});\n"),
                Self::Msl => format!("constant uint {scope}_{upper}[{len}] = {{{list}}};\n"),
            }
        });
        let members: String = words.chain(arrays).collect();
        match self {
            Self::Cuda => format!("struct {}Constants {{\n{members}}};\n", constants.name),
            Self::Wgsl | Self::Msl => members,
        }
    }
}

/// The type of a member of a struct.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "curves"), expect(dead_code, reason = "curves have the compound types"))]
pub(super) enum Member {
    Word,
    Words(usize),
    Struct(&'static str),
}

impl Language {
    /// Declares a struct, and asserts that it has `size` bytes where the language can.
    pub(super) fn structure(self, name: &str, size: usize, members: &[(&str, Member)]) -> String {
        let word = if self == Self::Msl { "uint" } else { "unsigned" };
        let member = |&(name, kind): &(&str, Member)| match (self, kind) {
            (Self::Wgsl, Member::Word) => format!("    {name}: u32,\n"),
            (Self::Wgsl, Member::Words(count)) => format!("    {name}: array<u32, {count}>,\n"),
            (Self::Wgsl, Member::Struct(inner)) => format!("    {name}: {inner},\n"),
            (_, Member::Word) => format!("    {word} {name};\n"),
            (_, Member::Words(count)) => format!("    {word} {name}[{count}];\n"),
            (_, Member::Struct(inner)) => format!("    {inner} {name};\n"),
        };
        let members: String = members.iter().map(member).collect();
        match self {
            Self::Wgsl => format!("struct {name} {{\n{members}}}\n"),
            Self::Cuda | Self::Msl => format!(
                "struct {name} {{\n{members}}};\n\
                 static_assert(sizeof({name}) == {size}, \"the host's {name} has {size} bytes\");\n"
            ),
        }
    }
}
