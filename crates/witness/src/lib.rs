//! Witnesses from circom's circuit.wasm. Internal to snarkjet.
