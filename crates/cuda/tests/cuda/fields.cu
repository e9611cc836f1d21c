// Applies every operation of `Element` to pairs of operands, for fields.rs to check.
struct Results {
    Element::Stored sum, difference, product, square, cross, inverse, there_and_back;
};

extern "C" __global__ void operate(Results* out, const Element::Stored* operands, unsigned count) {
    const unsigned i =
        min((blockIdx.x * blockDim.x + threadIdx.x) / Element::LANES, count * count - 1);
    const Element a = operands[i / count].load(), b = operands[i % count].load();
    out[i].sum.store(a + b);
    out[i].difference.store(a - b);
    out[i].product.store(a * b);
    out[i].square.store(a.square());
#ifdef WIDE_MODULUS
    out[i].cross.store(a * b - b.negated_if(true) * b);
#else
    out[i].cross.store(Element::cross(a, b, b.negated_if(true), b));
#endif
    out[i].inverse.store(a.inverse());
    out[i].there_and_back.store({a.part.from_montgomery().to_montgomery()});
}
