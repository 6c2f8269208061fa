//! `cargo frame`: runs the tests (`run`), gathers what their checks saw (`records`), finds the
//! tightest frames that cover it (`tighten`), and reports (`audit`) or writes them (`infer`).

mod audit;
mod infer;
mod records;
mod run;
mod tighten;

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
    /// Runs the tests, and prints the tightest frame for each `#[frame(_)]`.
    Infer {
        /// Writes the frames into the source.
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
                run::tests(&cargo_test).and_then(|run| audit::report(&run, deny, json))
            }
            Command::Infer { write, cargo_test } => run::tests(&cargo_test).and_then(|run| infer::report(&run, write)),
        }
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
