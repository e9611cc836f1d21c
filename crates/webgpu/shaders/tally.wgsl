// Ends every submission. One that the driver dropped or cut short leaves the tally behind for good.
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
