//! The commands of snarkjs 0.7.6 that snarkjet does not have.

/// Each command's name, then its aliases.
pub const LACKING: &[&[&str]] = &[
    &["plonk setup", "pks"],
    &["plonk prove", "pkp"],
    &["plonk fullprove", "pkf"],
    &["plonk verify", "pkv"],
    &["fflonk setup", "ffs"],
    &["fflonk prove", "ffp"],
    &["fflonk fullprove", "fff"],
    &["fflonk verify", "ffv"],
];
