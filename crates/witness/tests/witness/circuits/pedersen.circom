pragma circom 2.1.6;

include "circomlib/circuits/bitify.circom";
include "circomlib/circuits/pedersen.circom";
include "circomlib/circuits/pointbits.circom";

// A Pedersen hash, packed and unpacked again, which takes a square root in a function.
template Hash() {
    signal input x[1];
    signal hash[2] <== Pedersen(254)(Num2Bits(254)(x[0]));
    signal output point[2] <== Bits2Point_Strict()(Point2Bits_Strict()(hash));
    point === hash;
}

component main = Hash();
