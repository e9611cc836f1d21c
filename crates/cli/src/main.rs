//! The snarkjet command.

fn main() -> std::process::ExitCode {
    snarkjet_cli::main(std::env::args_os()).into()
}
