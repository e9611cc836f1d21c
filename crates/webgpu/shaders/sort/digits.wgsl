// Signed-digit recoding for Pippenger's method. Each nonzero digit of one batch's scalars goes to
// `take(entry)`, which the kernel defines.
struct Job {
    first_group: u32,
    groups: u32,
    count: u32,
    first_scalar: u32,
    has_positions: u32, // or else each base has the scalar at its own position
    bits: u32,
    windows: u32, // window w goes to set w % sets, and uses row w / sets of the table
    sets: u32,
    part_bits: u32,
}

@group(0) @binding(1) var<storage, read> scalars: array<PackedFr>; // in standard form
@group(0) @binding(2) var<storage, read> positions: array<u32>;

fn part_count() -> u32 {
    return 1u + (1u << job.part_bits);
}

fn part_of(bucket: u32) -> u32 {
    return select(1u + (bucket & ((1u << job.part_bits) - 1u)), 0u, bucket == 0u);
}

// Taking the smaller of k and r - k saves a bit, so the last digit never carries.
fn cut(scalar: PackedFr, base: u32) {
    // 2k mod r is odd exactly if k > r / 2, since only then is the odd modulus subtracted.
    let negative = (fr_add(scalar, scalar).limbs[0] & 1u) != 0u;
    var size = scalar;
    if negative {
        size = fr_neg(scalar);
    }
    var low = vec4u(size.limbs[0], size.limbs[1], size.limbs[2], size.limbs[3]);
    var high = vec4u(size.limbs[4], size.limbs[5], size.limbs[6], size.limbs[7]);

    let range = 1u << job.bits;
    var carry = false;
    var bucket_set = 0u;
    var point = base;
    for (var window = 0u; window < job.windows && (carry || any((low | high) != vec4u())); window++) {
        let digit = (low.x & (range - 1u)) + u32(carry);
        low = (low >> vec4u(job.bits)) | (vec4u(low.yzw, high.x) << vec4u(32u - job.bits));
        high = (high >> vec4u(job.bits)) | (vec4u(high.yzw, 0u) << vec4u(32u - job.bits));
        carry = digit > range / 2u;
        let magnitude = select(digit, range - digit, carry);
        if magnitude != 0u {
            let sign_bit = select(0u, NEGATED, negative != carry);
            take(Entry(bucket_set * (range / 2u) + magnitude - 1u, point | sign_bit));
        }
        bucket_set++;
        if bucket_set == job.sets {
            bucket_set = 0u;
            point += job.count;
        }
    }
}

// Cuts this workgroup's share of the scalars.
fn cut_share(group: u32, lane: u32) {
    for (var base = group * THREADS + lane; base < job.count; base += job.groups * THREADS) {
        var position = base;
        if job.has_positions != 0u {
            position = positions[base];
        }
        cut(scalars[job.first_scalar + position], base);
    }
}
