//! `completions`, in a real bash.

use snarkjet_testkit::{Folder, Run};

use crate::support::{BINARY, Snarkjet};

/// What bash offers after `snarkjet` and `line`. Where that is nothing, it offers files.
fn offered(line: &str) -> String {
    let script = r#"
        eval "$("$0" completions bash)"
        [[ $(complete -p snarkjet) =~ "-o default -F "([^ ]+) ]] || exit 1
        COMP_LINE="snarkjet $1" COMP_POINT=$((9 + ${#1}))
        "${BASH_REMATCH[1]}" "$0"
        printf %s "${COMPREPLY[*]}"
    "#;
    Run::of(Folder::new().command("bash", "-c").args([script, BINARY, line])).is_quiet().stdout
}

#[test]
fn bash_completes_commands_options_and_values() {
    for (line, words) in [
        ("gr", "groth16"),
        ("groth16 ", "dev-setup fullprove prove setup verify"),
        ("--threads 2 ZKEY export sol", "soliditycalldata solidityverifier"),
        ("zkey verify ", "init r1cs"),
        ("help wt", "wtns"),
        ("g16p key.zkey --v", "--verbose --version --vkey"),
        ("zkey contribute --n", "--name="),
        ("groth16 prove --backend c", "cpu cuda"),
        ("groth16 prove --backend=c", "cpu cuda"),
        ("groth16 prove --fallback=", "false true"),
        ("completions ", "bash fish zsh"),
        ("groth16 prove ", ""),
        ("groth16 prove --vkey ", ""),
        ("zkey verify ci", ""),
        ("serve --cpu", ""),
    ] {
        assert_eq!(offered(line), words, "{line}");
    }
}

#[test]
fn each_shell_has_a_script() {
    let folder = Folder::new();
    for shell in ["zsh", "fish"] {
        folder.snarkjet(&format!("completions {shell}")).succeeds().prints(&format!("in {shell}"));
    }
    folder.snarkjet("completions csh").exits(99).says(&["bash, zsh and fish"]);
}
