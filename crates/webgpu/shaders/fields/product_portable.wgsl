// The low and the high word of a * b, from 16-bit halves: standard WGSL has no 64-bit integers.
fn full_product(a: u32, b: u32) -> vec2u {
    let x = vec2u(a & 0xffffu, a >> 16u);
    let y = vec2u(b & 0xffffu, b >> 16u);
    let first = x.y * y.x + ((x.x * y.x) >> 16u);
    let second = x.x * y.y + (first & 0xffffu);
    return vec2u(a * b, x.y * y.y + (first >> 16u) + (second >> 16u));
}
