// The counters of the two-level counting sort that groups an MSM's entries by bucket. Two levels
// keep the counters few enough for workgroup memory.
//
// The first level splits entries into parts by the bucket's low bits, which spreads small digits;
// the second orders one part in each workgroup. Bucket 0 takes every scalar that is 1 or -1, so it
// has a part of its own, which needs no second level.
var<workgroup> counters: array<atomic<u32>, (1u << MOST_PART_BITS) + 2u>;
var<workgroup> running: array<u32, THREADS>;

fn clear_counters(count: u32, lane: u32) {
    for (var index = lane; index < count; index += THREADS) {
        atomicStore(&counters[index], 0u);
    }
    workgroupBarrier();
}

// An exclusive prefix sum of the counters, in place, starting from `first`.
fn scan_counters(count: u32, first: u32, lane: u32) {
    let share = (count + THREADS - 1u) / THREADS;
    let begin = min(lane * share, count);
    let end = min(begin + share, count);
    workgroupBarrier();
    var own = 0u;
    for (var index = begin; index < end; index++) {
        own += atomicLoad(&counters[index]);
    }
    var through = own;
    for (var gap = 1u; gap < THREADS; gap *= 2u) {
        running[lane] = through;
        workgroupBarrier();
        if lane >= gap {
            through += running[lane - gap];
        }
        workgroupBarrier();
    }
    var total = first + through - own;
    for (var index = begin; index < end; index++) {
        total += atomicExchange(&counters[index], total);
    }
    workgroupBarrier();
}
