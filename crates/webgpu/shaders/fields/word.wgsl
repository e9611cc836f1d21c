// A prime of at most 32 bits, known at run time. It may fill its word.
alias Element = u32;

struct Prime {
    modulus: u32,
    inverse: u32, // of the modulus, modulo R
    r_squared: u32,
}

var<private> prime: Prime;

fn sub(a: Element, b: Element) -> Element {
    return a - b + select(0u, prime.modulus, a < b);
}

fn add(a: Element, b: Element) -> Element {
    return sub(a, prime.modulus - b);
}
