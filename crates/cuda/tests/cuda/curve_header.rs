//! The headers that `kernels --header cuda` writes, in a user's kernel.

use ark_ec::short_weierstrass::SWCurveConfig;
use snarkjet_algebra::{Bls12_381, Curve, CurveId};
use snarkjet_cuda::driver::{Buffer, Grid, Priority, Stream};
use snarkjet_cuda::modules::{Source, header};
use snarkjet_layout::{Montgomery, Packed, as_bytes, as_bytes_mut};

use crate::emulated::on_emulator;

const KERNEL: &str = r#"
extern "C" __global__ void operate(snarkjet::bls12_381::Fq2 *values) {
    static_assert(sizeof(snarkjet::bn254::Fq2) == sizeof(snarkjet::bn254::PackedFq2), "");
    const auto x = values[0], y = values[1];
    if (threadIdx.x == 0 && (x + -x).is_zero() && !x.is_zero())
        values[2] = y * y - x * x * x;
}"#;

#[test]
fn both_curves_headers_go_together_and_find_a_curves_constant() {
    type G2 = <Bls12_381 as Curve>::G2;
    on_emulator(|cuda| {
        let text = CurveId::ALL.map(header).concat() + KERNEL;
        let source = Source::new("test-curve-header", &text, "entry.cuh");
        let kernel = cuda.module(&source).unwrap().kernel("operate").unwrap();

        let [x, y] = [G2::GENERATOR.x, G2::GENERATOR.y].each_ref().map(Montgomery::pack);
        let mut values = [x, y, Packed::ZERO];
        let stream = Stream::new(cuda.gpu(), Priority::default()).unwrap();
        let buffer = Buffer::new(cuda.gpu(), size_of_val(&values)).unwrap();
        stream.write(buffer.address(), as_bytes(&values)).unwrap();
        kernel.launch(&stream, Grid::covering(1, 32), &[&buffer.address()]).unwrap();
        stream.read(as_bytes_mut(&mut values), buffer.address()).unwrap();
        assert_eq!(values[2].unpack(), Some(G2::COEFF_B));
    });
}
