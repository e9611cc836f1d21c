// Rows whose elements are whole words.
const LOG_PACKING = 0u;

fn unpacked(word: Element, index: u32) -> Element {
    return word;
}

@group(0) @binding(1) var<storage, read_write> rows: array<Element>;

fn load(index: u32) -> Element {
    return rows[index];
}

fn store(index: u32, value: Element) {
    rows[index] = value;
}
