pragma circom 2.1.0;

include "circomlib/circuits/poseidon.circom";

// Hashes a seed with a salt, `n` times over.
template Chain(n) {
    signal input seed, salt;
    signal output hash;

    signal links[n + 1];
    links[0] <== seed;
    for (var i = 0; i < n; i++) {
        links[i + 1] <== Poseidon(2)([links[i], salt]);
    }
    hash <== links[n];
}
