//! `snarkjet-bindgen MODULE.wasm FOLDER NAME`: the one use that we have for wasm-bindgen's own
//! command line, in a sixth of its dependencies.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: snarkjet-bindgen MODULE.wasm FOLDER NAME".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true);
    bindgen.omit_default_module_path(true).remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}
