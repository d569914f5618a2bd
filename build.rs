//! With the `bundle` feature, compiles the page to WASM and packs it, with the styles, for the binary to embed.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "bundle")]
    if let Err(error) = bundle::run() {
        // Fails the build, with this as Cargo's own error.
        println!("cargo::error={}", format!("{error:#}").replace('\n', " "));
    }
}

#[cfg(feature = "bundle")]
mod bundle {
    use std::error::Error;
    use std::hash::{DefaultHasher, Hash, Hasher};
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs};

    type Result<T> = std::result::Result<T, Box<dyn Error>>;

    const TARGET: &str = "wasm32-unknown-unknown";

    pub(crate) fn run() -> Result<()> {
        for input in ["src", "style", "locales", "Cargo.toml"] {
            println!("cargo::rerun-if-changed={input}");
        }
        find_target()?;
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let release = env::var("PROFILE")? == "release";

        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(compile_page(&out, release)?)
            .web(true)?
            .omit_default_module_path(true)
            .remove_name_section(true)
            .out_name("glassbox")
            .generate(&out)?;
        fs::write(out.join("glassbox.css"), styles()?)?;

        let mut version = DefaultHasher::new();
        for name in ["glassbox.js", "glassbox_bg.wasm", "glassbox.css"] {
            let bytes = fs::read(out.join(name))?;
            bytes.hash(&mut version);
            let params =
                brotli::enc::BrotliEncoderParams { quality: if release { 11 } else { 0 }, ..Default::default() };
            let mut packed = Vec::new();
            brotli::BrotliCompress(&mut bytes.as_slice(), &mut packed, &params)?;
            fs::write(out.join(format!("{name}.br")), packed)?;
        }
        println!("cargo::rustc-env=GLASSBOX_ASSETS={:016x}", version.finish());
        Ok(())
    }

    fn find_target() -> Result<()> {
        let libraries =
            Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
        if !Path::new(String::from_utf8(libraries.stdout)?.trim()).exists() {
            return Err(format!("the page needs Rust's WASM target: run `rustup target add {TARGET}`").into());
        }
        Ok(())
    }

    fn compile_page(out: &Path, release: bool) -> Result<PathBuf> {
        // Cargo locks the outer build's folder, so the page builds in one of its own, beside the profiles.
        let folder = out.ancestors().nth(4).unwrap_or(out).join("page");
        let (profile, artifacts) = if release { ("wasm-release", "wasm-release") } else { ("dev", "debug") };
        let status = Command::new(env::var("CARGO")?)
            .args(["rustc", "--lib", "--crate-type", "cdylib", "--target", TARGET, "--profile", profile])
            .args(["--no-default-features", "--features", "page"])
            .env("CARGO_TARGET_DIR", &folder)
            .env("CARGO_BUILD_BUILD_DIR", &folder)
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .status()?;
        if !status.success() {
            return Err("the page did not compile to WASM; see the errors".into());
        }
        Ok(folder.join(TARGET).join(artifacts).join("glassbox.wasm"))
    }

    /// Every sheet in `style/`, in name order. Their rules don't depend on that order.
    fn styles() -> Result<String> {
        let mut sheets = fs::read_dir("style")?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        sheets.retain(|path| path.extension().is_some_and(|extension| extension == "css"));
        sheets.sort();
        sheets.iter().map(|path| Ok(fs::read_to_string(path)?)).collect()
    }
}
