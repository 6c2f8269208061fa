//! Runs the user's tests: in a build whose checks record what they see, or in an ordinary one.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{CompilerMessage, Message, MetadataCommand, PackageId};

use crate::records::Functions;

/// Names the folder that tests record in.
const RECORDS: &str = "FRAME_ASSERT_RECORDS";
/// Names the user's own wrapper of the compiler.
const WRAPPER: &str = "FRAME_ASSERT_WRAPPER";

pub struct Project {
    /// What the paths of source files start from.
    pub root: PathBuf,
    members: Vec<PackageId>,
    manifest: Option<PathBuf>,
    target: PathBuf,
    /// The rest of the arguments for `cargo test`.
    arguments: Vec<String>,
}

/// What came of one `cargo test`.
#[derive(Default)]
pub struct Outcome {
    pub has_passed: bool,
    pub errors: Vec<Diagnostic>,
    /// What the tests printed, if that was not passed on.
    pub output: String,
    is_built: bool,
    warnings: Vec<CompilerMessage>,
    tested: BTreeSet<PackageId>,
}

/// If cargo has called this program in place of the compiler, calls that with what a recording needs.
/// Flags in `RUSTFLAGS` would take the place of the user's own.
pub fn as_compiler() -> Option<Result<ExitCode>> {
    let first = env::args_os().nth(1)?;
    if env::var_os(RECORDS).is_none() || ["frame", "audit", "infer"].iter().any(|own| first == *own) {
        return None;
    }
    let (mut given, mut words) = (env::args_os().skip(1), Vec::from_iter(env::var_os(WRAPPER)));
    // Reports must name the files where they really are.
    while let Some(word) = given.next() {
        match word.to_string_lossy() {
            flag if flag == "--remap-path-prefix" => drop(given.next()),
            flag if flag.starts_with("--remap-path-prefix=") => {}
            _ => words.push(word),
        }
    }
    let is_ours =
        env::var("CARGO_PKG_NAME").is_ok_and(|name| name == "frame-assert-core" || name == "frame-assert-macros");
    words.extend(
        if is_ours { ["--cfg", "frame_assert_audit"] } else { ["--force-warn", "deprecated"] }.map(OsString::from),
    );
    let status = Command::new(&words[0]).args(&words[1..]).status().context("cannot run the compiler");
    Some(status.map(|status| if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }))
}

/// Takes an option of cargo's, and its value, out of the arguments.
fn take(arguments: &mut Vec<String>, option: &str) -> Option<PathBuf> {
    let own = arguments.iter().take_while(|argument| *argument != "--");
    let index = own.map(|argument| argument.split('=').next()).position(|name| name == Some(option))?;
    let joined = arguments.remove(index).split_once('=').map(|(_, value)| value.into());
    joined.or_else(|| (index < arguments.len()).then(|| arguments.remove(index).into()))
}

/// The place of an error, and then those of the macro calls that led to it.
fn spans(error: &Diagnostic) -> impl Iterator<Item = &DiagnosticSpan> {
    let primary = error.spans.iter().find(|span| span.is_primary);
    std::iter::successors(primary, |span| span.expansion.as_ref().map(|expansion| &expansion.span))
}

/// Of some attributes, each given by its file and line, the one that an error is most likely to come from.
pub fn culprit(error: &Diagnostic, attributes: &[(&str, usize)]) -> Option<usize> {
    spans(error).find_map(|span| {
        let is_before = |(_, (file, line)): &(usize, &(&str, usize))| {
            Path::new(&span.file_name).ends_with(file) && *line <= span.line_end
        };
        attributes.iter().enumerate().filter(is_before).max_by_key(|(_, (_, line))| line).map(|(index, _)| index)
    })
}

impl Project {
    pub fn open(arguments: &[String]) -> Result<Self> {
        let mut arguments: Vec<_> =
            arguments.iter().filter(|argument| *argument != "--no-fail-fast").cloned().collect();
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
        let target = std::path::absolute(target.unwrap_or_else(|| metadata.target_directory.into()))?;
        Ok(Self {
            root: metadata.workspace_root.into(),
            members: metadata.workspace_members,
            manifest,
            target,
            arguments,
        })
    }

    fn cargo(&self, target: &Path) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.args(["test", "--message-format=json", "--no-fail-fast"]).env("CARGO_TARGET_DIR", target);
        cargo.args(self.manifest.iter().flat_map(|path| ["--manifest-path".as_ref(), path.as_os_str()]));
        cargo.args(&self.arguments);
        cargo
    }

    /// Runs the tests as the user would, and prints nothing.
    pub fn test(&self) -> Result<Outcome> {
        let output = self.cargo(&self.target).output().context("cannot run cargo")?;
        let (mut outcome, mut printed) =
            (Outcome { has_passed: output.status.success(), ..Outcome::default() }, output.stderr);
        outcome.read(&output.stdout[..], &mut printed)?;
        Ok(Outcome { output: String::from_utf8_lossy(&printed).into(), ..outcome })
    }

    /// Runs the tests, and gathers what their checks saw.
    pub fn record(&self, is_inferring: bool) -> Result<Functions> {
        // A folder of its own keeps these builds from being taken for ordinary ones.
        let target = self.target.join("frame");
        fs::create_dir_all(&target).with_context(|| format!("cannot create {}", target.display()))?;
        let records = tempfile::Builder::new().prefix("records").tempdir_in(&target)?;
        let mut cargo = self.cargo(&target);
        cargo
            .env("CARGO_BUILD_BUILD_DIR", &target)
            .env("RUSTC_WRAPPER", env::current_exe()?)
            .env(RECORDS, records.path());
        cargo.envs(cargo_config2::Config::load()?.build.rustc_wrapper.map(|wrapper| (WRAPPER, wrapper)));
        cargo.envs(is_inferring.then_some(("FRAME_ASSERT_INFER", "1"))).stdout(Stdio::piped());
        let mut refused = BTreeSet::<String>::new();
        let outcome = loop {
            let list = refused.iter().map(|blank| &**blank).collect::<Vec<_>>().join("\n");
            let mut child = cargo.env("FRAME_ASSERT_REFUSED", list).spawn().context("cannot run cargo")?;
            let mut outcome = Outcome::default();
            outcome
                .read(BufReader::new(child.stdout.take().context("cargo has no output")?), &mut std::io::stderr())?;
            outcome.has_passed = child.wait()?.success();
            // A `#[frame(_)]` that cannot be checked shows only in this build, which is then tried without it.
            let count = refused.len();
            refused.extend(outcome.errors.iter().filter_map(|error| self.blank_behind(error)));
            if refused.len() == count {
                break outcome;
            }
        };
        outcome.errors.iter().for_each(|error| eprint!("{}", error.rendered.as_deref().unwrap_or_default()));
        match (outcome.has_passed, outcome.is_built) {
            (true, _) => self.gather(&outcome, records.path(), is_inferring),
            (_, true) => bail!("the tests failed, so what they saw says nothing of the frames"),
            _ => bail!("the tests could not be built"),
        }
    }

    /// The file and the line of the last `#[frame(_)]` before an error.
    fn blank_behind(&self, error: &Diagnostic) -> Option<String> {
        spans(error).find_map(|span| {
            let text = fs::read_to_string(self.root.join(&span.file_name)).ok()?;
            let is_blank = |line: &str| line.replace([' ', '"'], "").contains("frame(_");
            let (at, _) = text.lines().enumerate().take(span.line_end).filter(|(_, line)| is_blank(line)).last()?;
            Some(format!("{}:{}", span.file_name, at + 1))
        })
    }

    fn gather(&self, outcome: &Outcome, records: &Path, is_inferring: bool) -> Result<Functions> {
        let announced = |is_wanted: &dyn Fn(&PackageId) -> bool| {
            let mut functions = Functions::default();
            let wanted = outcome.warnings.iter().filter(|warning| is_wanted(&warning.package_id));
            wanted.for_each(|warning| functions.announce(&warning.message));
            functions
        };
        // The tests may be in one package of a workspace, and the frames in another.
        let mut functions = announced(&|package| outcome.tested.contains(package));
        if functions.0.is_empty() || is_inferring {
            functions = announced(&|package| self.members.contains(package));
        }
        ensure!(
            !functions.0.is_empty(),
            "there are no frames here; if they are behind a feature, end the command with `-- --all-features`"
        );
        for file in fs::read_dir(records)? {
            functions.record(&String::from_utf8_lossy(&fs::read(file?.path())?));
        }
        ensure!(
            functions.0.values().any(|function| function.calls() > 0 || function.is_const || function.is_refused),
            "no check ran: no test calls a function with a frame, or checks are off, as they are under `--release`"
        );
        Ok(functions)
    }
}

impl Outcome {
    /// Takes in cargo's messages, and passes on what the tests print after them.
    fn read(&mut self, output: impl BufRead, printed: &mut impl Write) -> Result<()> {
        for line in output.split(b'\n') {
            let line = line?;
            match serde_json::from_slice(&line).ok().filter(|_| !self.is_built) {
                Some(Message::CompilerMessage(message)) => match message.message.level {
                    DiagnosticLevel::Warning => self.warnings.push(message),
                    _ => self.errors.push(message.message),
                },
                Some(Message::CompilerArtifact(artifact)) if artifact.profile.test => {
                    _ = self.tested.insert(artifact.package_id);
                }
                Some(Message::BuildFinished(build)) => self.is_built = build.success,
                Some(_) => {}
                None => printed.write_all(&[&line[..], b"\n"].concat())?,
            }
        }
        Ok(())
    }
}
