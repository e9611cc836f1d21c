// The coordinates of G1.
alias Element = PackedFq;
alias Affine = PackedG1Affine;

fn is_zero(a: Element) -> bool {
    return fq_is_zero(a);
}

fn add(a: Element, b: Element) -> Element {
    return fq_add(a, b);
}

fn sub(a: Element, b: Element) -> Element {
    return fq_sub(a, b);
}

fn mul(a: Element, b: Element) -> Element {
    return fq_mul(a, b);
}

fn from_base(a: PackedFq) -> Element {
    return a;
}

// As in G2, 1 / a = conjugate(a) / norm(a), with the norm in Fq. Here they are simply 1 and a.
fn norm(a: Element) -> PackedFq {
    return a;
}

fn conjugate(a: Element) -> Element {
    return PackedFq(FQ_R);
}

// The GLV endomorphism takes (x, y) to (beta * x, y).
fn beta() -> Element {
    return PackedFq(G1_BETA);
}
