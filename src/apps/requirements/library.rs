//! The team's requirements, and what a model wrote about them.

use std::collections::HashSet;

use glassbox::agent::flow::{FlowContext, FlowError, Records, search_terms};
use serde::{Deserialize, Serialize};

use super::requirement::{Draft, Requirement, Status};

/// The rows in one reply's list.
pub(super) const PAGE: u32 = 200;
const MATCHES: u32 = 50;
const MOST_SIMILAR: usize = 10;
/// The least share of the shorter requirement's words that the other must have too.
const SIMILAR: f64 = 0.4;

/// Words that any two requirements have in common.
const COMMON_WORDS: &str = "a able all allow allows an and any are as at be by can for from has have i in into is it its \
    let lets must need needs of on or our shall should so system that the their them they this to user users want \
    wants we when will with";
const COMMON_CHINESE: [&str; 12] =
    ["用户", "希望", "能够", "可以", "支持", "系统", "需要", "需求", "功能", "应该", "一个", "的"];

pub(super) struct Library<'a>(pub(super) &'a FlowContext);

/// What a model can write about a requirement.
#[derive(Clone, Copy)]
pub(super) enum Writing {
    Analysis,
    Stories,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Written {
    /// The revision that the model read.
    pub(super) revision: u32,
    pub(super) markdown: String,
}

impl<'a> Library<'a> {
    pub(super) async fn add(&self, draft: Draft) -> Result<String, FlowError> {
        let date = jiff::ZonedDateTime::now().date();
        let day = format!("REQ-{}", date.strftime("%Y%m%d"));
        let id = format!("{day}-{:03}", self.0.next_shared_number(&day).await?);
        let (submitter, status) = (self.0.profile().await?.name, Status::Submitted);
        self.put(&Requirement { id: id.clone(), draft, submitter, date, revision: 0, status, issue: None })?;
        Ok(id)
    }

    pub(super) async fn get(&self, id: &str) -> Result<Option<Requirement>, FlowError> {
        self.requirements().get(id).await
    }

    pub(super) async fn may_change(&self, id: &str) -> Result<bool, FlowError> {
        self.requirements().may_change(id).await
    }

    pub(super) fn put(&self, requirement: &Requirement) -> Result<(), FlowError> {
        self.requirements().put(&requirement.id, requirement, &requirement.draft.all_text())
    }

    pub(super) fn delete(&self, id: &str) {
        [self.requirements(), self.writings(Writing::Analysis), self.writings(Writing::Stories)]
            .iter()
            .for_each(|records| records.delete(id));
    }

    /// One page of them, newest first, and how many there are in all.
    pub(super) async fn page(&self, page: u32) -> Result<(Vec<Requirement>, u32), FlowError> {
        Ok((self.requirements().list(page * PAGE..(page + 1) * PAGE).await?, self.requirements().count().await?))
    }

    /// Those that have some of these words, best first.
    pub(super) async fn find(&self, words: &str) -> Result<Vec<Requirement>, FlowError> {
        let telling = telling_terms(words).join(" ");
        self.requirements().search(if telling.is_empty() { words } else { &telling }, MATCHES).await
    }

    /// The others whose title and description share enough words with this one's, each with that share.
    pub(super) async fn similar(&self, to: &Requirement) -> Result<Vec<(Requirement, f64)>, FlowError> {
        let own = stems(&to.draft.gist());
        let scored = |other: Requirement| {
            let theirs = stems(&other.draft.gist());
            let share = own.intersection(&theirs).count() as f64 / own.len().min(theirs.len()).max(1) as f64;
            (other.id != to.id && share >= SIMILAR).then_some((other, share))
        };
        let mut similar: Vec<_> = self.find(&to.draft.gist()).await?.into_iter().filter_map(scored).collect();
        similar.sort_by(|a, b| b.1.total_cmp(&a.1));
        similar.truncate(MOST_SIMILAR);
        Ok(similar)
    }

    pub(super) async fn written(&self, writing: Writing, id: &str) -> Result<Option<Written>, FlowError> {
        self.writings(writing).get(id).await
    }

    /// Keeps what a model wrote. That takes a while, in which the requirement may have been edited or deleted.
    pub(super) async fn keep(&self, writing: Writing, id: &str, written: Written) -> Result<(), FlowError> {
        let Some(current) = self.get(id).await? else { return Ok(()) };
        if matches!(writing, Writing::Analysis) && current.revision == written.revision {
            self.put(&Requirement { status: Status::Analysed, ..current })?;
        }
        let author = self.requirements().author(id).await?.unwrap_or_else(|| self.0.user().into());
        self.writings(writing).by(author).put(id, &written, "")
    }

    fn requirements(&self) -> Records<'a> {
        self.0.shared_records("requirements")
    }

    fn writings(&self, writing: Writing) -> Records<'a> {
        self.0.shared_records(match writing {
            Writing::Analysis => "requirement_analyses",
            Writing::Stories => "requirement_stories",
        })
    }
}

fn telling_terms(text: &str) -> Vec<String> {
    let mut terms = search_terms(&COMMON_CHINESE.iter().fold(text.to_owned(), |text, word| text.replace(word, " ")));
    let common: HashSet<_> = COMMON_WORDS.split(' ').collect();
    terms.retain(|term| !common.contains(term.as_str()));
    terms
}

/// Five letters are enough to make "imports" and "importing" one word.
fn stems(text: &str) -> HashSet<String> {
    telling_terms(text).iter().map(|term| term.trim_end_matches('s').chars().take(5).collect()).collect()
}
