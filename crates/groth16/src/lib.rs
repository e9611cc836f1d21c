//! The Groth16 protocol over the device seam. Internal to snarkjet.
