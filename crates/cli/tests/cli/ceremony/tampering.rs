//! Files that were changed on purpose.

use snarkjet_algebra::CurveId;
use snarkjet_formats::container::Extent;
use snarkjet_testkit::Folder;

use super::{run_all, sections};
use crate::support::{Snarkjet, with_circuits, with_keys};

/// Checks that `command` refuses the file `tampered` after any change to one section of `name`.
fn refuses_tampering(folder: &Folder, name: &str, command: &str, in_g2: &[u32], no_points: &[u32]) {
    let good = folder.read(name);
    for Extent { id, start, len } in sections(&good) {
        let mut changes = Vec::new();
        for offset in [0, len / 3, len - 1] {
            changes.push(good.clone());
            changes.last_mut().unwrap()[start + offset] ^= 1;
        }
        // A point that is valid but wrong, at the end, where a check is most likely to stop short.
        if !no_points.contains(&id) {
            let size = if in_g2.contains(&id) { 128 } else { 64 };
            let mut points = sections(&good).into_iter().filter(|other| {
                in_g2.contains(&other.id) == (size == 128) && !no_points.contains(&other.id)
            });
            let other = points.find_map(|other| {
                let mut each = good[other.start..][..other.len].chunks(size);
                each.find(|point| **point != good[start + len - size..][..size])
            });
            changes.push(good.clone());
            changes.last_mut().unwrap()[start + len - size..][..size]
                .copy_from_slice(other.unwrap());
        }
        for (index, changed) in changes.into_iter().enumerate() {
            folder.write("tampered", changed);
            let run = folder.snarkjet(command);
            assert!(
                run.code == Some(1) && run.stdout.is_empty(),
                "section {id}, change {index}: {run:#?}"
            );
        }
    }
}

#[test]
fn verification_refuses_any_section_that_was_tampered_with() {
    let folder = with_circuits(&["invoice"]);
    run_all(
        &folder,
        &[
            "ptn bn128 4 p0",
            "ptc p0 p1 -e=a",
            "ptb p1 p2 BEACON",
            "pt2 p2 pot.ptau",
            "ptt pot.ptau",
        ],
    );
    run_all(&folder, &["g16s invoice.r1cs pot.ptau k0", "zkc k0 k1 -e=a", "zkb k1 k2 BEACON"]);
    refuses_tampering(&folder, "pot.ptau", "ptv tampered", &[3, 6, 13], &[1, 7]);
    // No hash covers the points of a truncated file, so the equations alone must notice.
    refuses_tampering(&folder, "pot_03.ptau", "ptv tampered", &[3, 6, 13], &[1, 7]);
    refuses_tampering(&folder, "k2", "zkv invoice.r1cs pot.ptau tampered", &[7], &[1, 2, 4, 10]);
    folder.refuses("ptv p2 --max-beacon-exponent=9", &["2^10 hashes"]);
    folder.refuses("ptv p0", &["no contribution"]);
}

#[test]
fn no_secret_touches_a_point_outside_the_subgroup() {
    let folder = Folder::new();
    run_all(&folder, &["ptn bls12381 2 p0"]);
    // (0, 2) is on the curve y^2 = x^3 + 4, and has order 3.
    let q = CurveId::Bls12_381.base_modulus();
    let mut point =
        [vec![0; 48], ((num_bigint::BigUint::from(2u8) << 384u32) % q).to_bytes_le()].concat();
    point.resize(96, 0);
    let mut ptau = folder.read("p0");
    let start = sections(&ptau)[1].start;
    ptau[start + 5 * 96..][..96].copy_from_slice(&point);
    folder.write("p0", ptau);
    for command in ["ptc p0 p1 -e=a", "pt2 p0 p1"] {
        folder.refuses(command, &["section 2: point 5 is not in the prime-order subgroup"]);
    }
}

#[test]
fn a_tampered_bellman_response_never_replaces_the_key() {
    let folder = with_keys("invoice", "bn128");
    run_all(&folder, &["zkeb invoice.zkey old.mpc", "zkbc bn128 old.mpc new.mpc -e=a"]);
    let (old, new) = (folder.read("old.mpc"), folder.read("new.mpc"));
    // Behind the six single points come three of IC, seven of H and four of L, each with a count.
    let (delta, h) = (384..576, 576 + 4 + 3 * 64 + 4);
    let l = h + 7 * 64 + 4;
    let changed = |change: &dyn Fn(&mut [u8])| {
        let mut response = new.clone();
        change(&mut response);
        response
    };
    for (response, cause) in [
        (changed(&|it| it[h..][..128].rotate_left(64)), "its H points"),
        (changed(&|it| it[l..][..128].rotate_left(64)), "its L points"),
        (changed(&|it| it[delta.clone()].copy_from_slice(&old[delta.clone()])), "its delta"),
        (changed(&|it| it[..128].rotate_left(64)), "alpha, beta or gamma"),
        (changed(&|it| *it.last_mut().unwrap() ^= 1), "contribution #2"),
    ] {
        folder.write("bad.mpc", response);
        folder
            .refuses("zkey import bellman invoice.zkey bad.mpc invoice.zkey", &["bad.mpc", cause]);
    }
    run_all(
        &folder,
        &["zkib invoice.zkey new.mpc invoice.zkey", "zkv invoice.r1cs pot.ptau invoice.zkey"],
    );
}

#[test]
fn a_small_key_with_a_wrong_circuit_hash_is_not_blamed_on_the_ptau() {
    let folder = with_keys("invoice", "bn128");
    let mut key = folder.read("invoice.zkey");
    let hash = sections(&key).iter().find(|section| section.id == 10).unwrap().start;
    key[hash] ^= 1;
    folder.write("k.zkey", key);
    let run = folder.refuses("zkey verify invoice.r1cs pot.ptau k.zkey", &["another circuit hash"]);
    assert!(!run.stderr.contains("size of the ptau"), "{run:#?}");
}
