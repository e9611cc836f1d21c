// The coordinates of G2, with the same functions as those of G1.
alias Element = PackedFq2;
alias Affine = PackedG2Affine;

fn is_zero(a: Element) -> bool {
    return fq2_is_zero(a);
}

fn add(a: Element, b: Element) -> Element {
    return fq2_add(a, b);
}

fn sub(a: Element, b: Element) -> Element {
    return fq2_sub(a, b);
}

fn mul(a: Element, b: Element) -> Element {
    return fq2_mul(a, b);
}

fn from_base(a: PackedFq) -> Element {
    return PackedFq2(a, PackedFq());
}

fn norm(a: Element) -> PackedFq {
    return fq_dot(a.c0, a.c0, a.c1, a.c1);
}

fn conjugate(a: Element) -> Element {
    return PackedFq2(a.c0, fq_neg(a.c1));
}

// It is a cube root of 1, so it lies in Fq.
fn beta() -> Element {
    var limbs = G2_BETA;
    var root: PackedFq;
    for (var index = 0u; index < FQ_LIMBS; index++) {
        root.limbs[index] = limbs[index];
    }
    return from_base(root);
}
