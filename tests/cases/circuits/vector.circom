pragma circom 2.0.0;
template T() {
  signal input a; signal input b; signal input c[2];
  signal output o;
  signal m;
  m <== (a + 2*b + 3) * (c[0] - c[1] + 5*a);
  o <== m * m + a + b + c[0] + 7;
}
component main {public [a]} = T();
