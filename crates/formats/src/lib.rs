//! The files of circom and snarkjs. Internal to snarkjet.
