//! Runs the user's tests, in a build whose checks record what they see.

use std::collections::BTreeSet;
use std::io::{BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Message, MetadataCommand};

use crate::records::Functions;

/// Names the folder that tests record in.
const RECORDS: &str = "FRAME_ASSERT_RECORDS";

pub struct Run {
    /// What the paths of source files start from.
    pub root: PathBuf,
    pub functions: Functions,
}

/// If cargo has called this program in place of the compiler, calls that with what a recording needs.
/// Flags in `RUSTFLAGS` would take the place of the user's own.
pub fn as_compiler() -> Option<Result<ExitCode>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let (compiler, arguments) = arguments.split_first().filter(|(first, _)| {
        env::var_os(RECORDS).is_some() && !["frame", "audit", "infer"].iter().any(|own| first == own)
    })?;
    let is_ours =
        env::var("CARGO_PKG_NAME").is_ok_and(|name| name == "frame-assert-core" || name == "frame-assert-macros");
    let flags = if is_ours { ["--cfg", "frame_assert_audit"] } else { ["--force-warn", "deprecated"] };
    let status = Command::new(compiler).args(arguments).args(flags).status().context("cannot run the compiler");
    Some(status.map(|status| if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }))
}

/// Takes an option of cargo's, and its value, out of the arguments.
fn take(arguments: &mut Vec<String>, option: &str) -> Option<PathBuf> {
    let own = arguments.iter().take_while(|argument| *argument != "--");
    let index = own.map(|argument| argument.split('=').next()).position(|name| name == Some(option))?;
    let joined = arguments.remove(index).split_once('=').map(|(_, value)| value.into());
    joined.or_else(|| (index < arguments.len()).then(|| arguments.remove(index).into()))
}

pub fn tests(arguments: &[String]) -> Result<Run> {
    let mut arguments = arguments.to_vec();
    let (manifest, target) = (take(&mut arguments, "--manifest-path"), take(&mut arguments, "--target-dir"));
    let mut metadata = MetadataCommand::new();
    if let Some(manifest) = &manifest {
        _ = metadata.manifest_path(manifest);
    }
    let metadata = metadata.no_deps().exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => {
            anyhow::anyhow!("{}", stderr.trim().trim_start_matches("error: "))
        }
        other => other.into(),
    })?;
    // A folder of its own keeps these builds from being taken for ordinary ones.
    let target = std::path::absolute(target.unwrap_or_else(|| metadata.target_directory.into()))?.join("frame");
    fs::create_dir_all(&target).with_context(|| format!("cannot create {}", target.display()))?;
    let records = tempfile::Builder::new().prefix("records").tempdir_in(&target)?;

    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo
        .args(["test", "--message-format=json"])
        .args(manifest.iter().flat_map(|path| ["--manifest-path".as_ref(), path.as_os_str()]))
        .args(arguments);
    cargo
        .env("CARGO_TARGET_DIR", &target)
        .env("CARGO_BUILD_BUILD_DIR", &target)
        .env("RUSTC_WRAPPER", env::current_exe()?)
        .env(RECORDS, records.path());
    let mut cargo = cargo.stdout(Stdio::piped()).spawn().context("cannot run cargo")?;
    let (mut warnings, mut tested, mut is_built) = (Vec::new(), BTreeSet::new(), false);
    for line in std::io::BufRead::split(BufReader::new(cargo.stdout.take().context("cargo has no output")?), b'\n') {
        let line = line?;
        match serde_json::from_slice(&line).ok().filter(|_| !is_built) {
            Some(Message::CompilerMessage(message)) if message.message.level == DiagnosticLevel::Warning => {
                warnings.push(message);
            }
            Some(Message::CompilerMessage(message)) => eprint!("{}", message.message.rendered.unwrap_or_default()),
            Some(Message::CompilerArtifact(artifact)) if artifact.profile.test => {
                _ = tested.insert(artifact.package_id);
            }
            Some(Message::BuildFinished(build)) => is_built = build.success,
            Some(_) => {}
            None => std::io::stderr().write_all(&[&line[..], b"\n"].concat())?,
        }
    }
    if !cargo.wait()?.success() {
        bail!(if is_built {
            "the tests failed, so what they saw says nothing of the frames"
        } else {
            "the tests could not be built"
        });
    }

    let mut functions = Functions::default();
    let is_wanted = |package| {
        if tested.is_empty() { metadata.workspace_members.contains(package) } else { tested.contains(package) }
    };
    warnings
        .iter()
        .filter(|warning| is_wanted(&warning.package_id))
        .for_each(|warning| functions.announce(&warning.message));
    ensure!(
        !functions.0.is_empty(),
        "there are no frames here; if they are behind a feature, end the command with `-- --all-features`"
    );
    for file in fs::read_dir(records.path())? {
        fs::read_to_string(file?.path())?.lines().for_each(|line| functions.record(line));
    }
    ensure!(
        functions.0.values().any(|function| function.calls > 0),
        "no check ran: no test calls a function with a frame, or checks are off, as they are under `--release`"
    );
    Ok(Run { root: metadata.workspace_root.into(), functions })
}
