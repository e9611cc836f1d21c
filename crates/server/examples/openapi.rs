//! Prints what `GET /openapi.json` gives.

fn main() {
    println!("{:#}", snarkjet_server::openapi());
}
