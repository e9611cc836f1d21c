//! The commands on a WebGPU adapter, which here is Mesa's lavapipe whatever else the machine has.

use snarkjet_testkit::{Folder, Run};

use crate::support::{Snarkjet, good_run, lavapipe, with_circuits};

const PROVE: &str = "groth16 prove invoice.zkey invoice.wtns p.json u.json --stage-timings";

pub fn on_lavapipe(folder: &Folder, arguments: &str) -> Run {
    Run::of(&mut lavapipe(folder.snarkjet_command(arguments)))
}

#[test]
fn a_software_adapter_proves_only_when_the_backend_is_named() {
    let folder = good_run();
    on_lavapipe(&folder, "devices").succeeds().prints("through Vulkan, software");
    on_lavapipe(&folder, &format!("{PROVE} --backend wgpu")).succeeds().says(&["on: llvmpipe"]);
    folder.snarkjs("groth16 verify invoice.vk.json u.json p.json").succeeds();
    // Numbering a device makes `auto` insist on a GPU, and still it does not take this one.
    on_lavapipe(&folder, &format!("{PROVE} --device 0")).exits(1).says(&["slower than the CPU"]);
}

#[test]
fn with_fixed_blinding_it_gives_the_cpus_proof() {
    let run = on_lavapipe(&Folder::new(), "selftest --backend webgpu --quick --only quotient");
    run.succeeds().prints("4 checks passed");
}

#[test]
fn after_an_adapter_fails_the_cpu_takes_over() {
    let run = on_lavapipe(&good_run(), &format!("{PROVE} --backend webgpu --gpu-memory 1K"));
    run.succeeds().says(&["trying again on the CPU", "on: CPU"]);
}

#[test]
fn an_absent_adapter_is_an_error_that_says_what_to_do() {
    let folder = good_run();
    let mut command = folder.snarkjet_command(&format!("{PROVE} --backend webgpu"));
    Run::of(command.env("VK_DRIVER_FILES", "absent.json")).exits(1).says(&["install the GPU's"]);
    folder.refuses(&format!("{PROVE} --backend metal"), &["Metal exists only on Apple's"]);
}

#[test]
fn transforms_and_a_ceremony_write_the_cpus_files() {
    let [ours, expected] = ["webgpu", "cpu"].map(|backend| {
        let folder = with_circuits(&["vector"]);
        folder.write("in.json", r#"["1", "2", "3", "4", "5", "6", "7", "8"]"#);
        folder.snarkjet("powersoftau new bn128 3 p0.ptau").succeeds();
        for command in [
            "ntt forward in.json out.json --field goldilocks",
            "powersoftau beacon p0.ptau p1.ptau 0102 10",
            "powersoftau prepare phase2 p1.ptau p2.ptau",
            "groth16 setup vector.r1cs p2.ptau g0.zkey",
        ] {
            on_lavapipe(&folder, &format!("{command} --backend {backend}")).succeeds();
        }
        folder.snapshot()
    });
    assert_eq!(ours, expected);
}

#[test]
fn headers_are_written_for_both_curves_in_each_language() {
    let folder = Folder::new();
    for (language, extension, sample) in [
        ("cuda", "cuh", "struct FqConstants"),
        ("wgsl", "wgsl", "fn fq2_mul("),
        ("msl", "h", "inline PackedFq2 fq2_mul("),
    ] {
        folder.snarkjet(&format!("kernels --header {language} out")).succeeds();
        for curve in ["bn254", "bls12_381"] {
            assert!(folder.text(&format!("out/snarkjet_{curve}.{extension}")).contains(sample));
        }
    }
    folder.snarkjet("kernels --header glsl out").exits(99).says(&["cuda, wgsl and msl"]);
}
