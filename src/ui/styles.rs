//! The style sheet.

macro_rules! sheets {
    ($($name:literal)*) => {
        concat!($(include_str!(concat!("../../style/", $name, ".css"))),*)
    };
}

/// The CSS of every view. The agent's router serves it as `/glassbox.css`; with no router, put it in a `<style>`.
///
/// It styles only elements with a class that begins with `gb`, and what is inside them.
pub const STYLES: &str = sheets!(
    "app" "attachments" "call" "chat" "components-chart" "components-form" "components-steps" "components-table"
    "components" "content" "controls" "image" "inspector" "keeping" "markdown" "models" "passages" "sign-in" "thread" "tokens"
    "tools" "typeset"
);

#[cfg(all(test, feature = "ssr"))]
mod tests {
    use super::STYLES;

    #[test]
    fn every_sheet_is_listed() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/style")).unwrap() {
            let path = entry.unwrap().path();
            assert!(STYLES.contains(&std::fs::read_to_string(&path).unwrap()), "add {} to STYLES", path.display());
        }
    }
}
