pragma circom 2.2.0;

// A little of all that the interpreter and the tracer treat specially.
function gcd(a, b) {
    while (b != 0) {
        var t = a % b;
        a = b;
        b = t;
    }
    return a;
}

function mirrored(row) {
    var out[3];
    for (var i = 0; i < 3; i++) out[i] = row[2 - i];
    return out;
}

bus Pair() {
    signal x;
    signal y;
}

template IsZero() {
    signal input in;
    signal inverse <-- in != 0 ? 1 / in : 0;
    signal output out <== 1 - in * inverse;
    in * out === 0;
}

template Bits(n) {
    signal input in;
    signal output out[n];
    var sum = 0;
    for (var i = 0; i < n; i++) {
        out[i] <-- (in >> i) & 1;
        out[i] * (out[i] - 1) === 0;
        sum += out[i] << i;
    }
    assert(sum == in);
}

// Only a module with many signals has its tape cached, so `padding` adds some that are no wires.
template Mixed(padding) {
    input Pair() pair;
    signal input grid[2][3];
    signal output divisor <-- gcd(pair.x, pair.y);
    signal output isZero <== IsZero()(pair.x - grid[0][0]);
    signal output bits[3] <== Bits(3)(grid[0][1]);
    signal output row[3] <-- mirrored(grid[1]);
    signal output rare <-- (pair.x \ 5) ** 3 ^ ~pair.y | (pair.x < pair.y) + 1 / pair.y;
    signal output product <== pair.x * pair.y;
    if (isZero == 0) log("divisor", divisor);
    signal zeros[padding];
    for (var i = 0; i < padding; i++) zeros[i] <== 0;
}
