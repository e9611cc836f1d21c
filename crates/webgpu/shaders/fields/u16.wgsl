// Montgomery multiplication with R = 2^16. In memory, two elements of a row share a word.
const LOG_PACKING = 1u;

fn mul(a: Element, b: Element) -> Element {
    let product = a * b;
    let quotient = (product * prime.inverse) & 0xffffu;
    return sub(product >> 16u, (quotient * prime.modulus) >> 16u);
}

// Element `index`, from the word that holds it.
fn unpacked(word: Element, index: u32) -> Element {
    return (word >> (16u * (index & 1u))) & 0xffffu;
}

@group(0) @binding(1) var<storage, read_write> rows: array<atomic<u32>>;

fn load(index: u32) -> Element {
    return unpacked(atomicLoad(&rows[index >> 1u]), index);
}

// Another thread may be storing the word's other half.
fn store(index: u32, value: Element) {
    atomicXor(&rows[index >> 1u], (load(index) ^ value) << (16u * (index & 1u)));
}
