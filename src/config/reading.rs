//! Reads the settings file, and says how to mend one that is wrong.

use std::path::Path;

use super::{Config, ConfigError};
use crate::saved::{self, TypedPath};

impl Config {
    /// Reads a settings file.
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        let text = saved::read(path).map_err(|error| ConfigError::Read(path.to_owned(), error))?;
        // The line's number and not its text, which may hold a key that was pasted in by mistake.
        let config: Self = toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let number = before.split(|byte| *byte == b'\n').count();
            let line = text.lines().nth(number - 1).unwrap_or_default();
            let mend = match text.parse::<toml::Table>() {
                Ok(_) => of_setting(error.message(), line),
                Err(_) => of_syntax(line).unwrap_or(error.message()).into(),
            };
            ConfigError::Invalid(path.to_owned(), number, mend)
        })?;
        let folder = path.parent().unwrap_or(path).to_owned();
        Ok(Self { model: config.model.map(|model| model.in_folder(&folder)), folder, ..config })
    }
}

/// The slips of pasting and of Windows, which the parser's own words don't point to.
fn of_syntax(line: &str) -> Option<&'static str> {
    Some(match line {
        _ if line.starts_with("```") => "remove the ``` lines, which were copied with the settings",
        _ if line.contains(['\u{a0}', '\u{3000}']) => "replace its no-break or wide spaces with plain ones",
        _ if line.contains(['“', '”', '‘', '’']) => "replace its curly quotes with straight ones",
        _ if line.contains(":\\") || line.contains(".\\") => TypedPath::QUOTING,
        _ => return None,
    })
}

/// Serde's message, without the names of Rust's types.
fn of_setting(message: &str, line: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.into() };
    let is_header = line.trim_start().starts_with('[');
    let expected = match expected {
        _ if found.starts_with("unknown field") && !is_header && toml::from_str::<Config>(line).is_ok() => {
            return format!("{found} in this table: move the line above the first [table]");
        }
        "a sequence" if is_header => "a list of tables: double the brackets around its name",
        "a sequence" => "a list, in square brackets",
        "u32" | "u64" | "usize" | "i64" => "a whole number",
        "f64" => "a number",
        _ if expected.starts_with("a nonzero") => "a whole number above 0",
        _ if expected.starts_with("struct ") || expected == "a map" => "a table: put its keys under a [heading]",
        _ => expected,
    };
    format!("{found}, expected {expected}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> Result<Config, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Config::read(file.path()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_file_reads_the_same_however_it_was_saved() {
        for bytes in saved::spellings("\nsystem_prompt = '''\nAt the café.\n请简短。'''\n") {
            assert_eq!(read(bytes).unwrap().system_prompt.unwrap(), "At the café.\n请简短。");
        }
        assert!(read(b"system_prompt = 'caf\xe9'").unwrap_err().contains("Save it as UTF-8"));
    }

    #[test]
    fn a_slip_is_named_with_its_line_and_its_mend() {
        for (text, said) in [
            ("```toml\nmax_steps = 5\n```", "line 1: remove the ```"),
            ("\nmax_steps\u{a0}= 5", "line 2: replace its no-break"),
            ("[model]\nname = “qwen3”", "line 2: replace its curly quotes"),
            ("[knowledge]\nfolder = \"C:\\Users\\kim\"", "line 2: write a Windows path in single quotes"),
            ("[knowledge]\nfolder = \"C:\\notes\"", "line 2: write a Windows path in single quotes"),
            ("database = \"sqlite://data\\team.db\"", "line 1: write a Windows path in single quotes"),
            ("[model]\nname = 'a'\nmax_steps = 5", "line 3: unknown field `max_steps` in this table: move"),
            ("[model]\nnmae = 'a'", "line 2: unknown field `nmae`, expected one of `provider`"),
            ("max_steps = '5'", "expected a whole number above 0"),
            ("model = 'qwen3'", "expected a table"),
            ("[http_tools]\nname = 'a'", "double the brackets"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.contains(said), "{text}: {error}");
        }
    }

    #[cfg(feature = "full")]
    #[test]
    fn each_example_in_the_manual_is_valid() {
        let pages = std::fs::read_dir("docs").unwrap().map(|page| page.unwrap().path()).chain(["README.md".into()]);
        // The library's page has a Cargo manifest.
        let pages = pages.filter(|page| page.extension() == Some("md".as_ref()) && !page.ends_with("library.md"));
        let manual: String = pages.map(|page| std::fs::read_to_string(page).unwrap()).collect();
        let examples: Vec<_> = manual.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()).collect();
        assert!(examples.len() > 15);
        for example in examples {
            assert_eq!(read(example).err(), None, "{example}");
        }
    }

    #[test]
    fn a_path_may_start_from_the_home_folder() {
        let config = read("database = 'sqlite://~/a.db'\n[knowledge]\nfolder = '~notes'").unwrap();
        let file = std::env::home_dir().unwrap().join("a.db");
        assert!(matches!(config.database().unwrap(), crate::store::Location::File(path) if path == file));
        assert_eq!(config.knowledge.unwrap().folder.0, Path::new("~notes"));
    }
}
