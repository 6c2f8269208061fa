//! `cargo frame`: runs the tests (`run`), gathers what their checks saw (`records`) and what the bodies can write
//! (`source`), and finds the `frames` that cover both. It then reports on those that are written (`audit`), or proposes
//! new ones (`infer`) and writes them (`edit`).

mod audit;
mod edit;
mod frames;
mod infer;
mod records;
mod run;
mod source;

use std::process::ExitCode;

use clap::Parser;

/// Infers frames from the tests, and audits those that are written.
#[derive(Parser)]
#[command(name = "cargo-frame", bin_name = "cargo frame", version)]
enum Command {
    /// Runs the tests, and lists the frames that are never checked, never used or too wide.
    Audit {
        /// Exits with 1 on any finding but `not compared`.
        #[arg(long)]
        deny: bool,
        /// Prints one JSON object in place of the diagnostics.
        #[arg(long)]
        json: bool,
        /// Arguments for `cargo test`.
        #[arg(last = true)]
        cargo_test: Vec<String>,
    },
    /// Runs the tests, and prints a frame for each `#[frame(_)]`.
    Infer {
        /// Writes the frames into the source, tests them, and restores each that fails.
        #[arg(long)]
        write: bool,
        /// Arguments for `cargo test`.
        #[arg(last = true)]
        cargo_test: Vec<String>,
    },
}

fn main() -> ExitCode {
    let outcome = run::as_compiler().unwrap_or_else(|| {
        // Cargo passes the name of the subcommand first.
        match Command::parse_from(
            std::env::args_os()
                .enumerate()
                .filter(|(index, argument)| *index != 1 || argument != "frame")
                .map(|(_, argument)| argument),
        ) {
            Command::Audit { deny, json, cargo_test } => {
                let project = run::Project::open(&cargo_test)?;
                audit::report(&project, &project.record(false)?, deny, json)
            }
            Command::Infer { write, cargo_test } => {
                let project = run::Project::open(&cargo_test)?;
                infer::report(&project, &project.record(true)?, write)
            }
        }
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
