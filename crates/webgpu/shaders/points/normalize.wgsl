// Converts XYZZ points to affine, with one Fermat inversion each. The inverse of 0 is 0, so
// infinity becomes (0, 0).
struct Job {
    first_group: u32,
    count: u32,
    first_affine: u32,
}

@group(0) @binding(1) var<storage, read> points: array<Point>;
@group(0) @binding(2) var<storage, read_write> affine: array<Affine>;

// a^(q - 2). Each bit of the exponent takes two turns: a square, and a product if it is set.
fn fq_inverse(a: PackedFq) -> PackedFq {
    var exponent = FQ_MODULUS;
    exponent[0] -= 2u;
    var power = a;
    for (var turns = 2u * (FQ_BITS - 1u); turns > 0u; turns--) {
        let bit = (turns - 1u) / 2u;
        var factor = power;
        if turns % 2u != 0u {
            if ((exponent[bit / 32u] >> (bit % 32u)) & 1u) == 0u {
                continue;
            }
            factor = a;
        }
        power = fq_mul(power, factor);
    }
    return power;
}

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    if index >= job.count {
        return;
    }
    var product = from_base(fq_inverse(norm(points[index].zzz)));
    var inverse: Element;
    var y: Element;
    // One product in a loop, for the reason given at `combine`.
    for (var turn = 0u; turn < 5u; turn++) {
        var factor = product;
        switch turn {
            case 0u: { factor = conjugate(points[index].zzz); }
            case 1u: { inverse = product; factor = points[index].y; }
            case 2u: { y = product; product = inverse; factor = points[index].zz; }
            case 4u: { factor = points[index].x; }
            default: {}
        }
        product = mul(product, factor);
    }
    affine[job.first_affine + index] = Affine(product, y);
}
