// One level of the segmented reduction that adds the heads of `accumulate` to their buckets.
//
// The heads of one bucket are neighbours. Of every `stride`th head, a thread sums those of one
// bucket within a block of `fan`. A sum that began in an earlier block stays in this one's first
// head, for the level whose stride is `fan` times longer.
struct Job {
    first_group: u32,
    count: u32,
    stride: u32,
    fan: u32,
}

@group(0) @binding(1) var<storage, read_write> buckets: array<Point>;
@group(0) @binding(2) var<storage, read_write> heads: array<Point>;
@group(0) @binding(3) var<storage, read> head_buckets: array<u32>;

// The bucket that head `number` of this level has yet to be added to, or NO_BUCKET. A head reaches
// this level only if, at every earlier level, it continued the run of the head before it.
fn owed(number: u32) -> u32 {
    let head = number * job.stride;
    let earlier_strides = (job.stride - 1u) / (job.fan - 1u);
    if head == 0u || head >= job.count || head_buckets[head - earlier_strides] != head_buckets[head] {
        return NO_BUCKET;
    }
    return head_buckets[head];
}

fn run(group: u32, lane: u32) {
    let first = group * THREADS + lane;
    let bucket = owed(first);
    if bucket == NO_BUCKET {
        return;
    }
    let continues = owed(first - 1u) == bucket;
    if continues && first % job.fan != 0u {
        return;
    }
    var total: Point;
    if !continues {
        total = buckets[bucket];
    }
    var number = first;
    loop {
        total = combine_any(total, heads[number * job.stride], ADD);
        number++;
        if number % job.fan == 0u || owed(number) != bucket {
            break;
        }
    }
    if continues {
        heads[first * job.stride] = total;
    } else {
        buckets[bucket] = total;
    }
}
