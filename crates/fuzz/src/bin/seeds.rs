//! Writes the seeds of every target into the folder that is its argument.

fn main() {
    let folder = std::env::args_os().nth(1).expect("a folder for the seeds");
    snarkjet_fuzz::write_seeds(folder.as_ref());
}
