pragma circom 2.1.6;

include "circomlib/circuits/bitify.circom";
include "circomlib/circuits/comparators.circom";
include "circomlib/circuits/sign.circom";

// Enough comparators for many tasks on one level, and for many inversions in each.
template Comparators(n) {
    signal input x[n];
    signal output less[n];
    signal output atLeast[n];
    signal output equal[n][n];
    signal output sign[n];
    signal bits[n][254];
    for (var i = 0; i < n; i++) {
        bits[i] <== Num2Bits_strict()(x[i]);
        sign[i] <== Sign()(bits[i]);
    }
    component low[n];
    for (var i = 0; i < n; i++) {
        low[i] = Bits2Num(252);
        for (var j = 0; j < 252; j++) low[i].in[j] <== bits[i][j];
    }
    for (var i = 0; i < n; i++) {
        less[i] <== LessThan(252)([low[i].out, low[(i + 1) % n].out]);
        atLeast[i] <== GreaterEqThan(252)([low[i].out, low[(i + 2) % n].out]);
        for (var j = 0; j < n; j++) equal[i][j] <== IsEqual()([x[i], x[j]]);
    }
}

component main = Comparators(12);
