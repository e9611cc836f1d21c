// Scalar multiplication by GLV (Gallant, Lambert and Vanstone, 2001), with signed 4-bit windows.
//
// Neighbouring threads take the same position in neighbouring blocks, so in an FFT they have the
// same twiddle and do not diverge.
struct Job {
    first_group: u32,
    count: u32,
    first_point: u32,
    blocks: u32,
    block_length: u32,
    scalar_step: u32, // 0 if there is one scalar for all
}

@group(0) @binding(1) var<storage, read_write> points: array<Point>;
@group(0) @binding(2) var<storage, read> scalars: array<u32>; // PackedGlv, word by word

const GLV_WORDS = 9u;
const DIGITS = 33u;
const MULTIPLES = 8u;
// For each digit: four doublings, then an addition for each half of the scalar.
const TURNS_PER_DIGIT = 6u;

// Booth's digit, from -8 to 8, of the four words at `first`: it needs no carry from the others.
fn digit_at(first: u32, position: u32) -> i32 {
    var own = 0u;
    var below = 0u;
    if position < DIGITS - 1u {
        own = (scalars[first + position / 8u] >> (4u * (position % 8u))) & 15u;
    }
    if position > 0u {
        below = (scalars[first + (position - 1u) / 8u] >> (4u * ((position - 1u) % 8u) + 3u)) & 1u;
    }
    return i32(own + below) - i32(2u * (own & 8u));
}

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    if index >= job.count {
        return;
    }
    let at = job.first_point + (index % job.blocks) * job.block_length + index / job.blocks;
    let scalar = index * job.scalar_step * GLV_WORDS;

    var multiples: array<Point, MULTIPLES>;
    var total = points[at];
    multiples[0] = total;
    // The first turns fill the table, so that there is one call of `combine_any`.
    for (var turn = 1u; turn < MULTIPLES + DIGITS * TURNS_PER_DIGIT; turn++) {
        var operation = ADD;
        // Without an initialiser it would keep the last turn's value, on Dawn over lavapipe.
        var term = Point();
        if turn < MULTIPLES {
            term = multiples[0];
        } else if (turn - MULTIPLES) % TURNS_PER_DIGIT < 4u {
            operation = DOUBLE;
        } else {
            let side = (turn - MULTIPLES) % TURNS_PER_DIGIT - 4u;
            let digit = digit_at(scalar + 4u * side, DIGITS - 1u - (turn - MULTIPLES) / TURNS_PER_DIGIT);
            if digit != 0 {
                let negative = ((scalars[scalar + GLV_WORDS - 1u] >> side) & 1u) != 0u;
                term = negated_if(multiples[abs(digit) - 1], negative != (digit < 0));
                if side == 1u {
                    term.x = mul(term.x, beta());
                }
            }
        }
        total = combine_any(total, term, operation);
        if turn < MULTIPLES {
            multiples[turn] = total;
        }
        if turn + 1u == MULTIPLES {
            total = Point();
        }
    }
    points[at] = total;
}
