//! Does `wasm-bindgen --target web WASM --out-dir FOLDER`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, wasm, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("give a wasm file and a folder".into());
    };
    Ok(wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .omit_default_module_path(false)
        .generate(folder)?)
}
