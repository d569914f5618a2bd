//! Exporting a conversation, and importing one so that nothing in it can run or be answered.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write as _;

use serde::{Deserialize, Serialize};

use super::Agent;
use super::filing::{LONGEST_TITLE, one_line};
use crate::conversation::{Ending, Marks, Origin, Part, Step, Turn};
use crate::protocol::{
    Body, CallStatus, ComponentKind, ComponentState, ConversationId, Filing, Fit, Problem, RunId, RunStatus, Seq,
    StageStatus,
};
use crate::store::{Entry, Key, Owner, Write};

const FORMAT: &str = "glassbox/1";
const MOST_TURNS: usize = 20_000;

/// A conversation with all its branches, as clients see it: masked, and without its files.
#[derive(Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Export {
    #[schemars(extend("const" = FORMAT))]
    format: String,
    title: String,
    /// The newest turn of the branch on show.
    tip: Seq,
    #[schemars(length(min = 1))]
    turns: Vec<Turn>,
}

impl Agent {
    /// A conversation, to keep or to [`import`](Self::import).
    pub async fn export(&self, key: &Key) -> Result<Export, Problem> {
        let _turn = self.0.limits.heavy_work(&key.owner).await;
        let log = self.0.store.log(key).await?;
        let tip =
            log.read(|state| state.newest()).ok_or_else(|| Problem::new(404, "There is no such conversation."))?;
        Ok(Export {
            format: FORMAT.into(),
            title: self.0.store.database().title(key).await?,
            tip,
            turns: log.tree().await?,
        })
    }

    /// Stores an export as a new conversation.
    pub async fn import(&self, owner: &Owner, export: Export) -> Result<ConversationId, Problem> {
        self.count_run(owner).await?;
        let _turn = self.0.limits.heavy_work(owner).await;
        let title: String = one_line(&export.title).chars().take(LONGEST_TITLE).collect();
        let title = if title.is_empty() { "Imported".into() } else { title };
        let (run_id, mut bodies) = (RunId::random(), export.into_events()?);
        bodies.push(Body::Filed { change: Filing { title: Some(title.clone()), ..Filing::default() } });
        let log = self.0.store.log(&Key { owner: owner.clone(), id: ConversationId::random() }).await?;
        log.claim().await?;
        log.commit(bodies.into_iter().map(|body| Entry::new(&run_id, body)).collect(), vec![Write::Listing { title }])
            .await?;
        Ok(log.key.id.clone())
    }
}

impl Export {
    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    /// The branch on show, for people to read.
    pub fn to_markdown(&self) -> String {
        let find = |id: Seq| self.turns.binary_search_by_key(&id, |turn| turn.id).ok().map(|index| &self.turns[index]);
        let path: Vec<_> =
            std::iter::successors(find(self.tip), |turn| find(turn.parent.filter(|id| *id < turn.id)?)).collect();
        let mut text = format!("# {}\n", self.title.replace('<', "\\<"));
        for turn in path.into_iter().rev() {
            let _ = writeln!(text, "\n## You\n\n{}", turn.input.text());
            for file in &turn.attachments {
                let _ = writeln!(text, "\nA file:\n\n    {}\n    {}", one_line(&file.name), one_line(&file.url));
            }
            text.push_str("\n## Assistant\n");
            for part in &turn.parts {
                // Indented, JSON stays code whatever it holds.
                let code = |value: serde_json::Value| format!("{value:#}").replace('\n', "\n    ");
                let _ = match part {
                    Part::Text(prose) if !prose.abandoned => writeln!(text, "\n{}", prose.text.trim()),
                    Part::Call(call) if !call.is_ui() && !call.set_aside => {
                        let outcome = call.result.as_deref().cloned().or(call.message.clone().map(Into::into));
                        let call = serde_json::json!({ "tool": call.name, "arguments": call.arguments, "status": call.status, "outcome": outcome });
                        writeln!(text, "\nA tool call:\n\n    {}", code(call))
                    }
                    Part::Component(shown) => {
                        writeln!(text, "\nA component:\n\n    {}", code(serde_json::json!(shown.component.kind)))
                    }
                    _ => Ok(()),
                };
            }
        }
        text
    }

    /// Each branch in turn, depth first, so that the fold only ever steps back along its path.
    fn into_events(self) -> Result<Vec<Body>, Problem> {
        let invalid = |fault: &str| Problem::new(422, format!("This isn't a whole Glassbox export: {fault}."));
        if self.format != FORMAT {
            return Err(invalid(&format!("its `format` isn't \"{FORMAT}\"")));
        }
        if self.turns.len() > MOST_TURNS {
            return Err(Problem::too_large(format!("An import has at most {MOST_TURNS} turns.")));
        }
        let (count, mut children) = (self.turns.len(), HashMap::<_, Vec<Turn>>::new());
        self.turns.into_iter().rev().for_each(|turn| children.entry(turn.parent).or_default().push(turn));
        let branched = |tip, beside| Body::Branched { tip, beside, doubted: BTreeSet::new(), fit: Fit::default() };
        let (mut bodies, mut new_ids, mut first_children) = (Vec::new(), HashMap::new(), HashMap::new());
        let mut waiting = children.remove(&None).unwrap_or_default();
        while let Some(mut turn) = waiting.pop() {
            waiting.extend(children.remove(&Some(turn.id)).unwrap_or_default());
            turn.parent = turn.parent.and_then(|parent| new_ids.get(&parent).copied());
            bodies.extend(first_children.get(&turn.parent).map(|first| branched(turn.parent, Some(*first))));
            let id = bodies.len() as Seq + 1;
            first_children.entry(turn.parent).or_insert(id);
            new_ids.insert(turn.id, id);
            bodies.push(Body::TurnImported { turn: Box::new(inert(turn).map_err(|fault| invalid(&fault))?) });
        }
        let tip =
            new_ids.get(&self.tip).filter(|tip| new_ids.len() == count && !first_children.contains_key(&Some(**tip)));
        bodies
            .push(branched(Some(*tip.ok_or_else(|| invalid("its turns don't form a tree that ends at `tip`"))?), None));
        Ok(bodies)
    }
}

/// The turn with all that was open closed, and with no way to resume, retry or answer it.
pub(super) fn inert(mut turn: Turn) -> Result<Turn, String> {
    for attachment in &mut turn.attachments {
        (attachment.id, attachment.url) = Default::default();
    }
    for part in &mut turn.parts {
        match part {
            Part::Step(step) => *step = Step { end: Some(0), ..step.clone() },
            Part::Text(prose) | Part::Reasoning(prose) => {
                (prose.open, prose.started_at, prose.ended_at) = (false, prose.started_at.max(0), prose.ended_at.max(0))
            }
            Part::Call(call) => {
                if !call.status.is_final() {
                    (call.status, call.message) =
                        (CallStatus::Cancelled, Some("Not finished when it was exported.".into()));
                }
                (call.tool, call.marks, call.running_since, call.in_browser) =
                    (String::new(), Marks::default(), None, false);
            }
            Part::Component(shown) => {
                match &shown.component.kind {
                    ComponentKind::Unknown(unknown) if shown.component.kind.fallback().is_none() => {
                        unknown.malformation().map_or(Ok(()), Err)?
                    }
                    known => known.check().map_err(|faults| faults.join("; "))?,
                }
                if shown.state == ComponentState::Open {
                    shown.state = ComponentState::Closed;
                }
                if matches!(shown.origin, Origin::Call(_)) {
                    shown.origin = Origin::Model;
                }
            }
            Part::Stage(stage) if stage.status == StageStatus::Running => stage.status = StageStatus::Failed,
            _ => {}
        }
    }
    turn.flow.iter_mut().for_each(|flow| (flow.done, flow.position, flow.from) = (true, None, 0));
    let stopped = Ending { status: RunStatus::Cancelled, error: None, resumable: None };
    turn.ending = Some(Ending { resumable: None, ..turn.ending.unwrap_or(stopped) });
    Ok(turn)
}
