//! The full-text index of turns.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::pack::decode;
use super::queries::signed;
use super::sql::{Transaction, sql};
use super::{Database, Key, Owner, StoreError};
use crate::conversation::Turn;
use crate::excerpt::excerpt;
use crate::protocol::{Hit, Seq};
use crate::search::{is_han, terms};

const MOST_TERMS: usize = 16;
const LONGEST_TERM: usize = 200;
const TITLE_HITS: u32 = 5;

/// What the index holds for a turn. Each Chinese character is a term too, so that one alone can be found.
pub(super) fn terms_of(turn: &Turn) -> String {
    let text = plain(&turn.text());
    let mut all: BTreeSet<_> = short_terms(&text).collect();
    all.extend(text.chars().filter(|character| is_han(*character)).map(String::from));
    Vec::from_iter(all).join(" ")
}

/// Without accents, and with full-width letters as ordinary ones.
fn plain(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfkd().filter(|it| !is_combining_mark(*it)).collect() }
}

/// PostgreSQL refuses a very long term. The start of one finds it just as well.
fn short_terms(text: &str) -> impl Iterator<Item = String> {
    terms(text).into_iter().map(|mut term| {
        term.truncate(term.floor_char_boundary(LONGEST_TERM));
        term
    })
}

pub(super) async fn index(key: &Key, turn: Seq, terms: &str, open: &mut Transaction) -> Result<(), StoreError> {
    let text = "INSERT INTO indexed_turns (owner, conversation, turn) VALUES ($1, $2, $3)
                ON CONFLICT (owner, conversation, turn) DO UPDATE SET turn = $3 RETURNING number";
    let (number,): (i64,) = key.sql(text).bind(signed(turn)).one(&mut *open).await?;
    let put = sql("INSERT OR REPLACE INTO turn_terms (rowid, terms)
         SELECT $1, $2 WHERE NOT EXISTS (SELECT 1 FROM turn_terms WHERE rowid = $1 AND terms = $2)")
    .on_postgres(
        "INSERT INTO turn_terms VALUES ($1, $2) ON CONFLICT (rowid) DO UPDATE SET terms = $2
         WHERE turn_terms.terms != $2",
    );
    put.bind(number).bind(terms).run(open).await.map(drop)
}

pub(super) async fn unindex(numbers: &[i64], open: &mut Transaction) -> Result<(), StoreError> {
    for number in numbers {
        sql("DELETE FROM turn_terms WHERE rowid = $1").bind(*number).run(&mut *open).await?;
    }
    Ok(())
}

impl Database {
    /// The numbers under which a conversation's turns are in the index.
    pub(super) async fn indexed(&self, key: &Key) -> Result<Vec<i64>, StoreError> {
        let query = key.sql("SELECT number FROM indexed_turns WHERE owner = $1 AND conversation = $2");
        Ok(query.all(self).await?.into_iter().map(|(number,)| number).collect())
    }

    /// A few conversations whose title holds `text`, then the newest turns that have all its words.
    pub(crate) async fn search(&self, owner: &Owner, text: &str, limit: u32) -> Result<Vec<Hit>, StoreError> {
        let terms: Vec<_> = short_terms(&plain(text)).take(MOST_TERMS).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        // A word finds the longer ones that begin with it, unless it is so short that most would.
        let all_terms = |quote: char, prefix: &str, and: &str| {
            let term =
                |term: &String| format!("{quote}{term}{quote}{}", if term.chars().count() > 2 { prefix } else { "" });
            terms.iter().map(term).collect::<Vec<_>>().join(and)
        };
        let pattern = format!("%{}%", text.trim().replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        let titles = sql("SELECT id, title FROM conversations WHERE owner = $1 AND deleted_at IS NULL
             AND title LIKE $2 ESCAPE '!' ORDER BY updated_at DESC LIMIT $3")
        .on_postgres(
            "SELECT id, title FROM conversations WHERE owner = $1 AND deleted_at IS NULL
             AND title ILIKE $2 ESCAPE '!' ORDER BY updated_at DESC LIMIT $3",
        );
        let titles = titles.bind(owner.as_str()).bind(pattern).bind(TITLE_HITS).all(self).await?;
        let mut rows: Vec<_> = titles.into_iter().map(|(id, title)| (id, title, None)).collect();
        let turns = sql("SELECT c.id, c.title, t.turn FROM turn_terms
             CROSS JOIN indexed_turns i ON i.number = turn_terms.rowid AND i.owner = $1
             CROSS JOIN conversations c ON c.owner = $1 AND c.id = i.conversation AND c.deleted_at IS NULL
             CROSS JOIN turns t ON t.owner = $1 AND t.conversation = c.id AND t.id = i.turn
             WHERE turn_terms MATCH $3 ORDER BY turn_terms.rowid DESC LIMIT $2")
        .on_postgres(
            "SELECT found.id, title, t.turn FROM (
                 SELECT number, c.id, title, turn FROM turn_terms
                 JOIN indexed_turns i ON i.number = rowid AND i.owner = $1
                 JOIN conversations c ON c.owner = $1 AND c.id = i.conversation AND c.deleted_at IS NULL
                 WHERE vector @@ CAST($4 AS tsquery) ORDER BY rowid DESC LIMIT $2
             ) found JOIN turns t ON t.owner = $1 AND t.conversation = found.id AND t.id = found.turn
             ORDER BY number DESC",
        );
        let turns = turns.bind(owner.as_str()).bind(limit).bind(all_terms('"', "*", " "));
        rows.extend(turns.bind(all_terms('\'', ":*", " & ")).all(self).await?);
        let hit = |(id, title, turn): (String, String, Option<Vec<u8>>)| {
            let turn: Option<Turn> = turn.as_deref().map(decode).transpose()?;
            let excerpt = turn.as_ref().map(|turn| excerpt(&turn.text(), text)).unwrap_or_default();
            Ok(Hit { id: id.try_into()?, title, turn: turn.map(|turn| turn.id), excerpt })
        };
        rows.into_iter().map(hit).collect()
    }
}
