// Converts affine points to XYZZ coordinates.
struct Job {
    first_group: u32,
    count: u32,
    first_affine: u32,
}

@group(0) @binding(1) var<storage, read_write> points: array<Point>;
@group(0) @binding(2) var<storage, read> affine: array<Affine>;

fn run(group: u32, lane: u32) {
    let index = group * THREADS + lane;
    if index < job.count {
        let point = affine[job.first_affine + index];
        var lifted: Point;
        if !is_infinite(point) {
            lifted = of_finite(point);
        }
        points[index] = lifted;
    }
}
