//! Text files as editors, shells and other provers save them.

use std::fs;

use snarkjet_testkit::{Folder, Run};

use crate::support::{Snarkjet, good_run};

/// Each text file, and a command whose output depends on all of it.
const READERS: [(&str, &str); 6] = [
    ("invoice.json", "wtns calculate invoice.wasm FILE out"),
    ("proof.json", "groth16 verify invoice.vk.json public.json FILE"),
    ("public.json", "groth16 verify invoice.vk.json FILE proof.json"),
    ("invoice.vk.json", "groth16 verify FILE public.json proof.json"),
    ("public.json", "ntt forward FILE out --field bn254"),
    ("invoice.sym", "r1cs print invoice.r1cs FILE"),
];

/// What `command` prints and writes with `file` for its FILE.
#[track_caller]
fn result(folder: &Folder, command: &str, file: &str) -> (String, Vec<u8>) {
    folder.write("out", "");
    let words = command.split(' ').map(|word| if word == "FILE" { file } else { word });
    let run = Run::of(folder.snarkjet_command("").args(words)).succeeds();
    (run.stdout, folder.read("out"))
}

/// `json` with each string of decimal digits spelt another way.
fn respelt(json: &str, spell: impl Fn(num_bigint::BigUint) -> String) -> String {
    let part = |(index, part): (usize, &str)| match (index % 2, part.parse()) {
        (0, _) => part.to_owned(),
        (_, Ok(number)) => spell(number),
        _ => format!("\"{part}\""),
    };
    json.split('"').enumerate().map(part).collect()
}

#[test]
fn every_usual_form_gives_the_clean_files_result() {
    let folder = good_run();
    fs::create_dir(folder.path("Mes données")).unwrap();
    let saved = "Mes données/copie à l'été (2).txt";
    for (name, command) in READERS {
        let (clean, text) = (result(&folder, command, name), folder.text(name));
        let windows = format!("\u{feff}{text}\n").replace('\n', "\r\n");
        let forms: [(&str, Vec<u8>); 7] = [
            ("a byte order mark", format!("\u{feff}{text}").into()),
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("PowerShell's UTF-16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("big-endian UTF-16", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            ("trailing NULs", (text.clone() + &"\0".repeat(99)).into()),
            ("hex", respelt(&text, |number| format!("\"{number:#x}\"")).into()),
            ("bare numbers", respelt(&text, |number| number.to_string()).into()),
        ];
        for (form, bytes) in forms {
            folder.write(saved, bytes);
            assert_eq!(result(&folder, command, saved), clean, "{name} with {form}");
        }
    }
}

#[test]
fn utf16_without_its_mark_is_named() {
    let folder = good_run();
    for (name, command) in READERS {
        let text = folder.text(name);
        folder.write("wide", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
        folder.refuses(&command.replace("FILE", "wide"), &["wide: ", "save it as UTF-8"]);
    }
}
