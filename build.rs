//! With the `bundle` feature, compiles the page to WASM, splits it and packs it, with the styles, for the binary to embed.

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
        let (site, release) = (out.join("site"), env::var("PROFILE")? == "release");
        let _ = fs::remove_dir_all(&site);

        let (page, main) = (fs::read(compile_page(&out, release)?)?, out.join("main.wasm"));
        let mut options = wasm_split_cli_support::Options::new(&page);
        (options.output_dir, options.main_out_path) = (&site, &main);
        (options.link_name, options.main_module) = ("./modules.js", "./glassbox.js");
        let mut modules = Vec::from_iter(wasm_split_cli_support::transform(options)?.prefetch_map);
        modules.sort();

        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(main)
            .web(true)?
            .keep_lld_exports(true)
            .demangle(false)
            .omit_default_module_path(true)
            .remove_name_section(true)
            .out_name("glassbox")
            .generate(&site)?;
        fs::write(site.join("glassbox.css"), styles()?)?;

        let (mut version, mut assets) = (DefaultHasher::new(), String::new());
        for path in files(&site)? {
            let (name, bytes) = (path.file_name().unwrap_or_default(), fs::read(&path)?);
            bytes.hash(&mut version);
            let (packed, quality) = (path.with_added_extension("br"), if release { 11 } else { 0 });
            let params = brotli::enc::BrotliEncoderParams { quality, ..Default::default() };
            brotli::BrotliCompress(&mut bytes.as_slice(), &mut fs::File::create(&packed)?, &params)?;
            assets += &format!(
                "Asset {{ name: {name:?}, plain: include_bytes!({path:?}), brotli: include_bytes!({packed:?}) }},"
            );
        }
        let modules: String = modules.iter().map(|(module, files)| format!("({module:?}, &{files:?}),")).collect();
        let version = format!("{:016x}", version.finish());
        let site = format!("Site {{ version: {version:?}, assets: &[{assets}], modules: &[{modules}] }}");
        Ok(fs::write(out.join("site.rs"), site)?)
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
        // Cargo locks the outer build's folder, so the page builds in one of its own, inside the profile's.
        let folder = out.ancestors().nth(4).unwrap_or(out).join("page");
        let (profile, artifacts) = if release { ("wasm-release", "wasm-release") } else { ("dev", "debug") };
        let status = Command::new(env::var("CARGO")?)
            .args(["rustc", "--lib", "--crate-type", "cdylib", "--target", TARGET, "--profile", profile])
            .args(["--no-default-features", "--features", "page", "--", "-Clink-arg=--emit-relocs"])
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
        files(Path::new("style"))?.iter().map(|path| Ok(fs::read_to_string(path)?)).collect()
    }

    /// In name order.
    fn files(folder: &Path) -> Result<Vec<PathBuf>> {
        let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|path| path.extension().is_some_and(|it| it == "css" || it == "js" || it == "wasm"));
        files.sort();
        Ok(files)
    }
}
