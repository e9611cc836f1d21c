//! Groth16 proofs for circom circuits, on CUDA and the CPU.
