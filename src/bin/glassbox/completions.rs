//! `glassbox completions`.

use std::io::Write;

use clap::CommandFactory;

pub(crate) fn run(shell: clap_complete::Shell) -> crate::Outcome {
    // Gathered first, since `generate` panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Arguments::command(), "glassbox", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
