//! The binary through a link named `prover`.

use snarkjet_testkit::Run;

use crate::support::{BINARY, good_run};

#[test]
fn a_link_named_prover_takes_rapidsnarks_four_arguments() {
    let folder = good_run();
    std::os::unix::fs::symlink(BINARY, folder.path("prover")).unwrap();
    let prover = |arguments| Run::of(&mut folder.command(folder.path("prover"), arguments));

    assert_eq!(prover("invoice.zkey invoice.wtns p.json -u").succeeds().is_quiet().stdout, "");
    assert_eq!(folder.text("-u"), r#"["72","12"]"#);
    let proof = folder.text("p.json");
    assert!(proof.starts_with(r#"{"pi_a":[""#) && proof.ends_with(r#""protocol":"groth16"}"#));
    folder.snarkjs("groth16 verify invoice.vk.json ./-u p.json").succeeds();

    prover("invoice.zkey invoice.wtns").exits(1).says(&["Invalid number of parameters", "Usage"]);
    prover("invoice.zkey absent.wtns p.json u.json").exits(1).says(&["Error: absent.wtns"]);
    assert_eq!(folder.text("p.json"), proof);
}
