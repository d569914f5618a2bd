//! `glassbox migrate-to`.

use std::time::{Duration, Instant};

use glassbox::config::Config;
use glassbox::store::{Location, Progress, move_to_postgres};

pub(crate) async fn run(config: &Config, url: &str) -> crate::Outcome {
    let (from, to, mut reported) = (config.database()?, Location::from(url), Instant::now());
    let report = |Progress { table, copied, rows, verified, .. }: Progress| {
        if verified {
            eprintln!("{table}: {rows} copied and verified");
        } else if reported.elapsed() > Duration::from_secs(1) {
            reported = Instant::now();
            eprintln!("{table}: {copied} of {rows}");
        }
    };
    move_to_postgres(&from, &to, report).await?;
    println!("Everything in {from} is now in {to} too. Set `database` to that URL, and start the server.");
    if let Location::File(path) = from
        && let secret = path.with_added_extension("secret")
        && secret.exists()
    {
        println!(
            "Stored keys need their secret: set GLASSBOX_SECRET on every node to the text of {}.",
            secret.display()
        );
    }
    Ok(())
}
