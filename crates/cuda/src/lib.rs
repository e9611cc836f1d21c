//! The CUDA backend. Internal to snarkjet.
