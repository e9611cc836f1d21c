pragma circom 2.1.6;

include "circomlib/circuits/babyjub.circom";
include "circomlib/circuits/eddsamimc.circom";

// Outputs the challenge from which a signature's S is made, and checks S if `enabled` is 1.
template Signature() {
    signal input secret;
    signal input nonce;
    signal input message;
    signal input S;
    signal input enabled;
    signal (Ax, Ay) <== BabyPbk()(secret);
    signal (R8x, R8y) <== BabyPbk()(nonce);
    signal output challenge <== MultiMiMC7(5, 91)([R8x, R8y, Ax, Ay, message], 0);
    EdDSAMiMCVerifier()(enabled, Ax, Ay, S, R8x, R8y, message);
}

component main = Signature();
