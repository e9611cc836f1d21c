// One addition: a digit of a scalar sends a point, or its negative, to a bucket.
struct Entry {
    @align(8) bucket: u32,
    point: u32, // a position in the table of bases, plus NEGATED
}

const NEGATED = 0x80000000u;
const NO_BUCKET = 0xffffffffu;
