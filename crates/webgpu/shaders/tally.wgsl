// Counts completed submissions, as the last dispatch of each. If the driver drops one or cuts it
// short, the count never advances again, which lets the host detect it.
struct Job {
    first_group: u32,
    before: u32, // how many submissions there were before this one
}

@group(0) @binding(1) var<storage, read_write> tally: u32;

fn run(group: u32, lane: u32) {
    if tally == job.before {
        tally = job.before + 1u;
    }
}
