pragma circom 2.1.0;

template Product() {
    signal input a, b;
    signal output product <== a * b;
}

component main = Product();
