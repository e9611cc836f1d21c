// Montgomery multiplication with R = 2^32.
fn mul(a: Element, b: Element) -> Element {
    let product = full_product(a, b);
    return sub(product.y, full_product(product.x * prime.inverse, prime.modulus).y);
}
