// Every kernel is a function `run(group, lane)`, with a `Job` that starts with `first_group`, so
// that the host can split a long dispatch. Its buffers follow from binding 1.
@group(0) @binding(0) var<uniform> job: Job;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    run(job.first_group + id.x, lane);
}
