//! Usage: rust-api RUSTDOC.json

fn main() -> Result<(), public_api::Error> {
    let json = std::env::args_os().nth(1).expect("the path of rustdoc's JSON");
    print!("{}", public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?);
    Ok(())
}
