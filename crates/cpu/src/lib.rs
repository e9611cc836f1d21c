//! The CPU backend. Internal to snarkjet.
