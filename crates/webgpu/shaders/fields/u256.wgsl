// A curve's scalar field, with R = 2^256. Its arithmetic is generated, with the modulus written in.
alias Element = PackedFr;

struct Prime {
    modulus: Element,
    inverse: Element,
    r_squared: Element,
}

var<private> prime: Prime;

fn add(a: Element, b: Element) -> Element {
    return fr_add(a, b);
}

fn sub(a: Element, b: Element) -> Element {
    return fr_sub(a, b);
}

fn mul(a: Element, b: Element) -> Element {
    return fr_mul(a, b);
}
