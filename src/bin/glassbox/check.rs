//! `glassbox check`.

use std::sync::atomic::{AtomicUsize, Ordering};

use glassbox::agent::{Finding, Verdict};
use glassbox::config::Config;

pub(crate) async fn run(settings: crate::Settings) -> crate::Outcome {
    let failures = AtomicUsize::new(0);
    let say = |verdict, subject: &str, detail: &str| {
        let mark = match verdict {
            Verdict::Works => "ok",
            Verdict::Lacks => "warn",
            Verdict::Fails => "FAIL",
        };
        failures.fetch_add((verdict == Verdict::Fails).into(), Ordering::Relaxed);
        // What a model or a server said must not reach the terminal as commands.
        println!("{}", format!("{mark:<4}  {subject}: {detail}").replace(char::is_control, " "));
    };
    let read = match settings.file() {
        file if file.exists() => format!("{} is valid.", file.display()),
        file => format!("There is no {}, so the defaults hold.", file.display()),
    };
    let opened =
        |config: Config| config.access().and_then(|access| Ok((access, config.database()?, config.builder()?)));
    match settings.read().and_then(opened) {
        Ok((access, database, agent)) => {
            say(Verdict::Works, "settings", &read);
            let found = |Finding { verdict, subject, detail, .. }| say(verdict, &subject, &detail);
            access.check().await.into_iter().for_each(found);
            agent.check(database, found).await;
        }
        Err(error) => say(Verdict::Fails, "settings", &format!("{error}. Nothing else was tried.")),
    }
    match failures.into_inner() {
        0 => Ok(()),
        count => Err(format!("{count} of the checks failed").into()),
    }
}
