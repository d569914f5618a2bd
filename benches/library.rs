//! Times an [`Agent`]'s own methods, at a usual size and at ten times that: `cargo bench --bench library [-- DATABASE]`.

use std::error::Error;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Instant;

use futures::{StreamExt, stream};
use glassbox::agent::{Agent, Export, Limits};
use glassbox::model::{Chunk, Ending, Model, ModelError, Reply, Request, async_trait};
use glassbox::protocol::{Command, ConversationId};
use glassbox::store::{Key, Location, Owner};
use serde_json::json;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Writes 400 tokens, as fast as they are taken.
struct Scripted;

#[async_trait]
impl Model for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    async fn reply(&self, _: Request<'_>) -> std::result::Result<Reply, ModelError> {
        let end = Chunk::End { ending: Ending::Complete, usage: None, replay: None };
        Ok(stream::iter((0..400).map(|_| Chunk::Text(words(1))).chain([end])).map(Ok).boxed())
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    fastrand::seed(1);
    let folder = tempfile::tempdir()?;
    let named = std::env::args().skip(1).find(|word| word != "--bench");
    let database = named.map_or_else(|| Location::from(folder.path().join("bench.db")), Location::from);
    let limits = Limits { runs_per_minute: NonZeroU32::MAX, ..Limits::default() };
    let agent = Agent::builder().model(Arc::new(Scripted)).limits(limits).open(database).await?;
    for scale in [1, 10] {
        println!("At {scale} times the usual size, the median of five in ms");
        measure(&agent, scale).await?;
    }
    agent.close().await;
    Ok(())
}

async fn measure(agent: &Agent, scale: u64) -> Result<()> {
    let owner = Owner::local();
    for _ in 0..100 * scale {
        agent.import(&owner, transcript(2)?).await?;
    }
    time("list 100 conversations", async || Ok(agent.listings(&owner, false, None, 50).await?)).await?;

    let mut key = Key { owner: owner.clone(), id: ConversationId::random() };
    answer(agent, &key).await?;
    time("answer a first message", async || answer(agent, &Key { id: ConversationId::random(), ..key.clone() }).await)
        .await?;
    let mut exports = (0..5).map(|_| transcript(500 * scale)).collect::<Result<Vec<_>>>()?;
    let import = async || Ok(agent.import(&owner, exports.pop().ok_or("too few exports")?).await?);
    key.id = time("import 1,000 messages", import).await?;
    time("answer one more", async || answer(agent, &key).await).await?;
    time("snapshot", async || Ok(agent.snapshot(&key).await?)).await?;
    let early = agent.snapshot(&key).await?.turns[0].id - 400 * scale;
    time("a page near the start", async || Ok(agent.page(&key, early, 10).await?)).await?;
    time("search", async || Ok(agent.search(&owner, &words(1)).await?)).await?;
    time("export as Markdown", async || Ok(agent.export(&key).await?.to_markdown())).await?;
    let notes = words(60_000 * scale);
    time("upload 400 KB", async || Ok(agent.upload(&key, "a.txt", (words(1) + &notes).into()).await?)).await.map(drop)
}

/// Sends a message, and waits until its answer is committed.
async fn answer(agent: &Agent, key: &Key) -> Result<()> {
    agent.command(key.clone(), Command::send(words(15)), None).await?;
    while agent.snapshot(key).await?.head.run.is_some() {
        tokio::time::sleep(std::time::Duration::from_millis(1)).await;
    }
    Ok(())
}

/// Prints the median time, and gives the last outcome.
async fn time<T>(name: &str, mut work: impl AsyncFnMut() -> Result<T>) -> Result<T> {
    let mut times = Vec::new();
    loop {
        let started = Instant::now();
        let outcome = work().await?;
        times.push(started.elapsed());
        if times.len() == 5 {
            times.sort();
            println!("{:>9.1}  {name}", times[2].as_secs_f64() * 1000.0);
            return Ok(outcome);
        }
    }
}

fn transcript(count: u64) -> Result<Export> {
    let turn = |id: u64| {
        let (parent, parts) = ((id > 1).then(|| id - 1), json!([{ "text": { "text": words(120) } }]));
        let (input, ending) = (json!({ "message": words(15) }), json!({ "status": "completed" }));
        json!({ "id": id, "parent": parent, "input": input, "parts": parts, "ending": ending })
    };
    let turns: Vec<_> = (1..=count).map(turn).collect();
    Ok(serde_json::from_value(json!({ "format": "glassbox/1", "title": words(4), "tip": count, "turns": turns }))?)
}

/// Drawn by Zipf's law from 50,000.
fn words(count: u64) -> String {
    (0..count).map(|_| format!("w{:04x} ", 50_000_f64.powf(fastrand::f64()) as u32)).collect()
}
