//! One schedule: a database, and the servers that live and die on it.

use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::audit::audit;
use super::dice::{one_in, pause, pick, weighted};
use super::model::{Erratic, LAST_WORDS};
use super::person;
use super::state::{come_to_rest, read_back};
use super::tools::{TOOLS, tool};
use super::world::{Check, SharedWorld, World, ensure};
use crate::agent::{Agent, Limits};
use crate::protocol::{Body, Command, RunStatus};
use crate::store::disk::Disk;

/// After this many, the servers stay up.
const MOST_CRASHES: usize = 8;

struct Schedule<'a> {
    world: SharedWorld,
    database: &'a Path,
    limits: Limits,
    max_steps: u32,
    /// Those of the default model and the fallback.
    windows: [Option<u32>; 2],
    /// The longest that the person takes over a move, in milliseconds.
    pace: u64,
}

enum Move {
    Command,
    Rest,
    FillDisk,
    Kill,
    Terminate,
}

/// Plays the schedule that a seed stands for.
pub(super) fn play(seed: u64) -> SharedWorld {
    // Commits are synced as ever, which costs nothing in memory.
    let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    fastrand::seed(seed);
    let live_runs = NonZeroU32::new(pick([1, 16, 16])).unwrap();
    let schedule = Schedule {
        world: Arc::new(World::new(pick([1, 1, 2]), pick([8, 16, 24, 48])).into()),
        database: &folder.path().join("glassbox.db"),
        // The rate limit alone reads the real clock.
        limits: Limits { runs_per_minute: NonZeroU32::MAX, live_runs, ..Limits::default() },
        max_steps: pick([2, 25]),
        windows: [(); 2].map(|()| pick([None, None, Some(2000), Some(5000)])),
        pace: pick([100, 3000, 60_000]),
    };
    let outcome = schedule.play();
    schedule.world.lock().note(outcome);
    schedule.world
}

impl Schedule<'_> {
    fn play(&self) -> Check {
        let (mut crashes, mut lifespan) = (0, pick([None, Some(30), Some(100)]));
        while self.world.lock().moves > 0 {
            let crash_after = lifespan.filter(|_| crashes < MOST_CRASHES).map(|commits| fastrand::u32(..commits));
            self.serve(crash_after, async |agent, disk| self.make_moves(agent, disk).await)?;
            crashes += 1;
            // Some crashes come one on the heels of another, in the middle of recovery.
            lifespan = if one_in(if lifespan == Some(6) { 5 } else { 2 }) { pick([None, Some(60)]) } else { Some(6) };
        }
        self.serve(None, async |agent, _| self.go_on(agent).await)?;
        self.serve(None, async |agent, _| come_to_rest(agent, &self.world).await)?;
        audit(&self.world.lock())
    }

    /// One server's life. It ends as a process does, with every task gone at once and nothing more committed.
    fn serve(&self, crash_after: Option<u32>, live: impl AsyncFnOnce(&Agent, &Disk) -> Check) -> Check {
        let disk = Disk::mount();
        *disk.crash_after.lock() = crash_after;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let life = async { live(&self.start().await?, &disk).await };
        let outcome = runtime.block_on(disk.crashed.run_until_cancelled(life));
        drop(runtime);
        disk.unmount();
        self.world.lock().met.extend(outcome.is_none().then(|| "crash in a commit".into()));
        outcome.unwrap_or(Ok(()))
    }

    async fn start(&self) -> Result<Agent, String> {
        let world = &self.world;
        let model = |name, window| Arc::new(Erratic { name, world: world.clone(), window });
        let agent = Agent::builder().model(model("one", self.windows[0])).fallback_model(model("two", self.windows[1]));
        let agent = TOOLS.into_iter().fold(agent, |agent, kind| agent.tool(tool(kind, world.clone())));
        let agent = agent.limits(self.limits).max_steps(self.max_steps).open(self.database).await;
        let agent = agent.map_err(|error| format!("the server doesn't start: {error}"))?;
        let chats = world.lock().chats.len();
        for chat in 0..chats {
            read_back(&agent, world, chat).await?;
            tokio::spawn(person::watch(agent.clone(), world.clone(), chat));
        }
        for (request, _) in world.lock().sent.iter().enumerate().filter(|(_, sent)| sent.outcome.is_none()) {
            tokio::spawn(person::send(agent.clone(), world.clone(), request));
        }
        Ok(agent)
    }

    async fn make_moves(&self, agent: &Agent, disk: &Disk) -> Check {
        use Move::*;
        while self.world.lock().moves > 0 {
            pause(self.pace).await;
            self.world.lock().moves -= 1;
            match weighted([(80, Command), (8, Rest), (3, FillDisk), (1, Kill), (1, Terminate)]) {
                Command => person::make_move(agent, &self.world).await,
                Rest => come_to_rest(agent, &self.world).await?,
                FillDisk => *disk.failures.lock() = pick([1, 3, 60]),
                Kill => return Ok(()),
                Terminate => {
                    agent.drain(Duration::from_secs(5)).await;
                    agent.close().await;
                    return Ok(());
                }
            }
        }
        if one_in(2) { come_to_rest(agent, &self.world).await } else { Ok(()) }
    }

    /// Whatever has happened to it, each conversation takes one more message and answers it.
    async fn go_on(&self, agent: &Agent) -> Check {
        come_to_rest(agent, &self.world).await?;
        self.world.lock().calm = true;
        let keys: Vec<_> = self.world.lock().chats.iter().map(|chat| chat.key.clone()).collect();
        for (chat, key) in keys.into_iter().enumerate() {
            let accepted = agent.command(key, Command::send(LAST_WORDS), None).await;
            let run_id = accepted.map_err(|problem| format!("the last message is refused: {problem}"))?.run_id;
            come_to_rest(agent, &self.world).await?;
            let world = self.world.lock();
            let mut run = world.chats[chat].seen.iter().filter(|event| Some(&event.run_id) == run_id.as_ref());
            let echoes = run.any(|it| matches!(&it.body, Body::TextDelta { content } if content.ends_with(LAST_WORDS)));
            let completes = run.any(|it| matches!(it.body, Body::Done { status: RunStatus::Completed, .. }));
            ensure!(echoes && completes, "the last message gets no answer");
        }
        Ok(())
    }
}
