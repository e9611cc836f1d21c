use snarkjet::{Backend, Curve, ErrorKind, G1Bases, ProverOptions};
use snarkjet_algebra::{CurveId, GroupId};
use snarkjet_device::points::{Points, Reference};
use snarkjet_layout::PackedScalar;

fn multiples(curve: CurveId, logs: &[u64]) -> Vec<u8> {
    let logs: Vec<_> = logs.iter().map(|&log| PackedScalar::from(log)).collect();
    let mut points = vec![0; logs.len() * GroupId::G1(curve).point_bytes()];
    pollster::block_on(Reference.generator_multiples(GroupId::G1(curve), &logs, &mut points))
        .unwrap();
    points
}

#[test]
fn sums_are_right_and_bad_input_is_named() {
    let options = ProverOptions::new().backend(Backend::Cpu);
    for (curve, id) in [(Curve::Bn254, CurveId::Bn254), (Curve::Bls12_381, CurveId::Bls12_381)] {
        let mut points = multiples(id, &[3, 0, 1000]);
        let bases = G1Bases::new(curve, points.clone(), &options).unwrap();
        let mut order = [0; 4];
        order.copy_from_slice(&id.scalar_field().modulus().to_u64_digits());
        let minus_one = [order[0] - 1, order[1], order[2], order[3]];
        assert_eq!(bases.msm(&[minus_one, [5; 4], [7, 0, 0, 0]]).unwrap(), multiples(id, &[6997]));
        assert_eq!(bases.msm(&bases.pinned_scalars().unwrap()).unwrap(), multiples(id, &[0]));

        let refusal = |error: snarkjet::Error| {
            assert_eq!(error.kind(), ErrorKind::Input);
            error.to_string()
        };
        assert_eq!(
            refusal(bases.msm(&[[0; 4], order, order]).unwrap_err()),
            "scalar 1 is not below r"
        );
        assert_eq!(refusal(bases.msm(&[]).unwrap_err()), "0 scalars were given for 3 bases");
        assert!(
            refusal(G1Bases::new(curve, &points[1..], &options).unwrap_err())
                .contains("whole number")
        );
        *points.last_mut().unwrap() ^= 1;
        assert!(
            refusal(G1Bases::new(curve, points, &options).unwrap_err())
                .starts_with("base 2 is not")
        );
    }
}
