// Montgomery arithmetic with R = 2^64, for a prime that is known at run time and may use all 64
// bits.
alias Element = vec2u;

struct Prime {
    modulus: Element,
    inverse: Element, // of the modulus, modulo R
    r_squared: Element,
}

var<private> prime: Prime;

fn wrapping_add(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn wrapping_sub(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn wrapping_mul(a: vec2u, b: vec2u) -> vec2u {
    return full_product(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x);
}

fn high_product(a: vec2u, b: vec2u) -> vec2u {
    let first = wrapping_add(full_product(a.y, b.x), vec2u(full_product(a.x, b.x).y, 0u));
    let second = wrapping_add(full_product(a.x, b.y), vec2u(first.x, 0u));
    return wrapping_add(wrapping_add(full_product(a.y, b.y), vec2u(first.y, 0u)), vec2u(second.y, 0u));
}

fn sub(a: Element, b: Element) -> Element {
    let borrows = select((a.y < b.y), (a.x < b.x), a.y == b.y);
    return wrapping_add(wrapping_sub(a, b), select(vec2u(), prime.modulus, borrows));
}

fn add(a: Element, b: Element) -> Element {
    return sub(a, wrapping_sub(prime.modulus, b));
}

fn mul(a: Element, b: Element) -> Element {
    let quotient = wrapping_mul(wrapping_mul(a, b), prime.inverse);
    return sub(high_product(a, b), high_product(quotient, prime.modulus));
}
