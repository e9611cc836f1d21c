// The bucket accumulation of Pippenger's method: nearly all of a proof's arithmetic.
//
// The sorted entries are cut into equal slices whatever the buckets' sizes, so skewed scalars cost
// no more than even ones. A bucket belongs to the slice in which it starts. What a slice adds to a
// bucket that started earlier is its head, and is left for `merge_heads`.
struct Job {
    first_group: u32,
    slices: u32, // a multiple of THREADS
    shortest: u32,
    parts: u32,
}

@group(0) @binding(1) var<storage, read_write> buckets: array<Point>;
@group(0) @binding(2) var<storage, read_write> heads: array<Point>;
@group(0) @binding(3) var<storage, read_write> head_buckets: array<u32>;
@group(0) @binding(4) var<storage, read> table: array<Affine>;
@group(0) @binding(5) var<storage, read> entries: array<Entry>;
@group(0) @binding(6) var<storage, read> part_starts: array<u32>;

fn run(group: u32, lane: u32) {
    let slice = group * THREADS + lane;
    let count = part_starts[job.parts];
    let share = max(job.shortest, (count + job.slices - 1u) / job.slices);
    var at = min(slice * share, count);
    let end = min(at + share, count);

    var bucket = NO_BUCKET;
    if at > 0u && at < end && entries[at - 1u].bucket == entries[at].bucket {
        bucket = entries[at].bucket;
    }
    head_buckets[slice] = bucket;
    let head_bucket = bucket;

    var total: Point;
    loop {
        // Moves on to an entry that needs an addition; the first of a bucket needs only a copy.
        var term: Point;
        loop {
            var entry = Entry(NO_BUCKET, 0u);
            if at < end {
                entry = entries[at];
            }
            if entry.bucket != bucket {
                if bucket != head_bucket && bucket != NO_BUCKET {
                    buckets[bucket] = total;
                } else if bucket != NO_BUCKET {
                    heads[slice] = total;
                }
                bucket = entry.bucket;
                if bucket != NO_BUCKET {
                    total = buckets[bucket];
                }
            }
            if bucket == NO_BUCKET {
                break;
            }
            at++;
            term = negated_if(of_finite(table[entry.point & ~NEGATED]), entry.point >= NEGATED);
            if !is_zero(total.zz) {
                break;
            }
            total = term;
        }
        if bucket == NO_BUCKET {
            break;
        }
        total = combine(total, of_finite(Affine(term.x, term.y)), ADD_AFFINE);
    }
}
