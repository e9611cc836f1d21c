pragma circom 2.1.6;

include "circomlib/circuits/smt/smtprocessor.circom";
include "circomlib/circuits/smt/smtverifier.circom";

// Inserts a key, updates it, shows that it is there and that another is not, and inserts a third.
template Tree(n) {
    signal input key[3];
    signal input value[3];
    var none[n];
    signal one <== SMTProcessor(n)(0, none, 0, 0, 1, key[0], value[0], [1, 0]);
    signal updated <== SMTProcessor(n)(one, none, key[0], value[0], 0, key[0], value[1], [0, 1]);
    SMTVerifier(n)(1, updated, none, 0, 0, 0, key[0], value[1], 0);
    SMTVerifier(n)(1, updated, none, key[0], value[1], 0, key[2], 0, 1);
    signal output root <== SMTProcessor(n)(updated, none, key[0], value[1], 0, key[1], value[2], [1, 0]);
}

component main = Tree(6);
