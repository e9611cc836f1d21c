pragma circom 2.0.6;
pragma custom_templates;

template custom Scale(factor) {
    signal input in;
    signal output out;
    out <-- in * factor;
}

template Main() {
    signal input a;
    signal output b;
    component scale = Scale(5);
    scale.in <== a * a;
    b <== scale.out * a;
}

component main = Main();
