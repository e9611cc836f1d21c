pragma circom 2.2.0;

// Shows that a total is right for a public price, and keeps the quantity and the fees private.
template Invoice() {
    signal input price;
    signal input qty;
    signal input fee[2];
    signal output total;
    signal goods <== price * qty;
    total <== goods + fee[0] * fee[1];
}

component main {public [price]} = Invoice();
