//! What the page asks the server to typeset, so that it needs no grammars and no TeX converter itself.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::protocol::Problem;
use crate::ui::transport::Routed;

/// A larger code block stays plain.
pub(super) const MAX_CODE: usize = 256 << 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Snippet {
    Formula { tex: String, display: bool },
    Code { language: String, groups: Vec<String> },
}

/// For each snippet, the HTML of the formula or of each group of lines.
#[server(prefix = "/api/page", endpoint = "typeset", protocol = Routed)]
pub(super) async fn typeset(snippets: Vec<Snippet>) -> Result<Vec<Vec<String>>, Problem> {
    use crate::markdown::{highlight, mathml};

    // Runs come first: typesetting never takes more than two cores.
    static TURNS: tokio::sync::Semaphore = tokio::sync::Semaphore::const_new(2);
    let mut answers = Vec::new();
    for snippet in snippets {
        let turn = TURNS.acquire().await;
        let answer = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            match snippet {
                Snippet::Formula { tex, display } => vec![mathml(&tex, display).to_string()],
                Snippet::Code { groups, .. } if groups.iter().map(String::len).sum::<usize>() > MAX_CODE => Vec::new(),
                Snippet::Code { language, groups } => highlight(&language, &groups),
            }
        });
        answers.push(answer.await.unwrap_or_default());
    }
    Ok(answers)
}
