// What the sort hands to the accumulation.
#pragma once

constexpr unsigned NO_BUCKET = ~0u;

// One addition: a digit of a scalar sends a point, or its negative, to a bucket.
struct alignas(8) Entry {
    static constexpr unsigned NEGATED = 1u << 31;

    unsigned bucket;
    unsigned point;  // a position in the table of bases, plus NEGATED
};
