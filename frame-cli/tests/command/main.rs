//! Runs the command on small projects, as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

const BLANK: &str = include_str!("fixtures/blank.rs");
const PAGE: &str = include_str!("fixtures/page.rs");
const WRITTEN: &str = include_str!("fixtures/written.rs");

/// The projects share a target folder, and so take turns.
struct Project {
    root: PathBuf,
    _turn: MutexGuard<'static, ()>,
}

struct Outcome {
    code: i32,
    out: String,
    err: String,
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn manifest(name: &str) -> String {
    format!(
        "[package]\nname = \"{name}\"\nedition = \"2021\"\n\n[dependencies]\nframe-assert.path = '{}'\n",
        repository().display()
    )
}

impl Project {
    fn new(name: &str, source: &str) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let project = Self {
            root: Path::new(env!("CARGO_TARGET_TMPDIR")).join(name),
            _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner),
        };
        drop(fs::remove_dir_all(&project.root));
        project.write("Cargo.toml", &(manifest(name) + "\n[workspace]\n"));
        project.write("src/lib.rs", source);
        fs::copy(repository().join("Cargo.lock"), project.root.join("Cargo.lock")).unwrap();
        project
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.root.join(file).parent().unwrap()).unwrap();
        fs::write(self.root.join(file), text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.root.join(file)).unwrap()
    }

    fn run(&self, program: &str, arguments: &str) -> Outcome {
        let mut command = Command::new(program);
        command
            .args(arguments.split(' '))
            .current_dir(&self.root)
            .env("CARGO_NET_OFFLINE", "true")
            .env("RUST_BACKTRACE", "0");
        let output = command
            .env("CARGO_TARGET_DIR", self.root.with_file_name("target"))
            .env_remove("CLICOLOR_FORCE")
            .output()
            .unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    fn holds(&self, expected: &str) {
        let found = self.read("src/lib.rs");
        let unlike: Vec<_> =
            found.split_inclusive('\n').zip(expected.split_inclusive('\n')).filter(|(a, b)| a != b).collect();
        assert!(found == expected, "{unlike:#?}");
    }

    fn frame(&self, arguments: &str) -> Outcome {
        self.run(env!("CARGO_BIN_EXE_cargo-frame"), &format!("frame {arguments}"))
    }
}

impl Outcome {
    #[track_caller]
    fn expect(self, code: i32, words: &str) -> Self {
        assert!(
            self.code == code && (self.out.contains(words) || self.err.contains(words)),
            "exit {}\n{}\n{}",
            self.code,
            self.out,
            self.err
        );
        self
    }
}

/// A fixture with each attribute replaced by the one in its comment.
fn filled(fixture: &str) -> String {
    let lines = fixture.lines().map(|line| match line.split_once(" //= ") {
        Some((_, frame)) => format!("{}{frame} //= {frame}\n", &line[..line.find('#').unwrap()]),
        None => format!("{line}\n"),
    });
    lines.collect()
}

#[test]
fn infer_writes_what_a_person_would_and_says_why_it_leaves_the_rest() {
    let project = Project::new("page", PAGE);
    let mut printed = project.frame("infer --write");
    for words in [
        "`Page::count`, from 29 calls (likely: the body can write to `errors`, but no test saw it)",
        "`Page::unfold` is left as it is: the calls are too alike",
        "`turn` is left as it is: a `const fn` cannot be inferred",
        "`each` is left as it is: it cannot be checked",
        "`Twins::set_first` is restored: with `#[frame(0)]`, a test fails, as this changed too: 1: 0 -> 1",
        "`Term<C>` has no model here, as `C` lacks `Model`",
    ] {
        printed = printed.expect(0, words);
    }
    project.holds(&filled(PAGE));
    assert!(!project.run(env!("CARGO"), "test").expect(0, "until it is filled in").err.contains("deprecated"));
    assert!(!project.frame("audit").expect(0, "watches nothing: `Term<C>`").out.contains("too wide"));
}

#[cfg(unix)]
#[test]
fn the_users_wrapper_and_remapped_paths_are_no_obstacle() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new("wrapped", &format!("{SMALL}#[test]\nfn test() {{\n    set(&mut [1], 0);\n}}\n"));
    let wrapper = project.root.join("wrapper");
    project.write("wrapper", "#!/bin/sh\necho \"$CARGO_PKG_NAME\" >>\"$0.log\"\nexec \"$@\"\n");
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let config =
        format!("[build]\nrustc-wrapper = {wrapper:?}\nrustflags = ['--remap-path-prefix', 'src=/elsewhere']\n");
    project.write(".cargo/config.toml", &config);
    project.frame("audit").expect(0, "--> src/lib.rs:1:23");
    assert!(project.read("wrapper.log").contains("wrapped"));
}

#[test]
fn infer_writes_the_tightest_frames_and_nothing_else() {
    let as_saved_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let project = Project::new("blank", &as_saved_on_windows(BLANK));
    let printed = project
        .frame("infer")
        .expect(0, "src/lib.rs:30: `Hotel::book`, from 36 calls (sure): #[frame(rooms[room] if result.is_ok())]");
    printed
        .expect(0, "`never_called` is left as it is: no test")
        .expect(0, "`uncheckable` is left as it is: it cannot be checked");
    assert_eq!(project.read("src/lib.rs"), as_saved_on_windows(BLANK));
    project.frame("audit --deny").expect(1, "to be inferred").expect(1, "the tests support `#[observer]`");

    project.frame("infer --write").expect(0, "");
    project.holds(&as_saved_on_windows(&filled(BLANK)));
    project.run(env!("CARGO"), "test").expect(0, "1 passed").expect(0, "run `cargo frame infer --write`");
}

#[test]
fn inferred_frames_catch_the_faults_of_the_examples() {
    let project = Project::new("examples", "");
    for file in ["omok/main.rs", "omok/board.rs", "omok/game.rs", "omok/player.rs", "omok/tests.rs", "bank.rs"] {
        let blanked = |line: &str| match line.trim().strip_prefix("#[frame(") {
            Some(rest) => format!("    #[frame(_{}\n", rest.find(", view").map_or(")]", |options| &rest[options..])),
            None => format!("{line}\n"),
        };
        project.write(
            &format!("examples/{file}"),
            &fs::read_to_string(repository().join("examples").join(file))
                .unwrap()
                .lines()
                .map(blanked)
                .collect::<String>(),
        );
    }
    let features = "frame-assert.features = ['explore']\n\n[features]\ndefault = ['explore']\nexplore = []\n";
    project.write("Cargo.toml", &(manifest("examples") + features + "\n[workspace]\n"));
    let bank = project.read("examples/bank.rs");
    project.write("examples/bank.rs", &bank.replace("bank.balance(_)", "bank.transfer_hastily(\"a\", \"a\", _)"));
    project.run(env!("CARGO"), "test --examples planted").expect(101, "planted_fault_is_caught ... FAILED");
    let printed = project.frame("infer --write -- --examples -- --skip planted_fault --skip explored_game");
    printed.expect(0, "#[frame(places[(x, y)])]").expect(0, "#[frame(accounts[name].frozen if result.is_ok())]");
    project.run(env!("CARGO"), "test --examples planted").expect(0, "planted_fault_is_caught ... ok");
}

#[test]
fn audit_finds_what_is_amiss() {
    let project = Project::new("written", WRITTEN);
    let report: serde_json::Value = serde_json::from_str(&project.frame("audit --json").expect(0, "").out).unwrap();
    let brief = |finding: &serde_json::Value| {
        ["kind", "function", "line", "path", "suggestion"]
            .map(|field| finding[field].to_string().replace('"', ""))
            .join(" | ")
    };
    assert_eq!((&report["functions"], &report["checked"]), (&12.into(), &11.into()));
    assert_eq!(
        report["findings"].as_array().unwrap().iter().map(brief).collect::<Vec<_>>(),
        [
            "not compared | Hotel::open | 29 | null | null",
            "not compared | Hotel::open | 29 | null | null",
            "too wide | Hotel::book | 33 | rooms | rooms[room].guest",
            "never changed | Hotel::book | 33 | log | null",
            "too wide | Hotel::raise | 38 | rooms[*].price | rooms[room].price",
            "too wide | Hotel::rate | 43 | * | stars",
            "too wide | Hotel::note | 53 | log | log[new *]",
            "not compared | Hotel::stars | 58 | null | null",
            "never checked | unvisited | 62 | null | null",
            "watches nothing | Desk::greet | 90 | null | null",
        ]
    );
    let text = project.frame("audit --deny").expect(1, "11 of 12 functions checked; 10 findings");
    assert!(!text.out.contains('\x1b'));
    text.expect(1, "warning: never changed: `log` did not change in 12 calls of `Hotel::book`\n  --> src/lib.rs:33:20")
        .expect(1, "`Hotel.cache` is left out only because it lacks `#[model]`")
        .expect(1, "`Hotel.log` holds values of which only the presence is compared: add `compare = [[u32; 1]]`")
        .expect(1, "`Hotel.log` was locked or mutably borrowed");
    assert_eq!(
        fs::read_dir(project.root.with_file_name("target/frame"))
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().file_name().to_string_lossy().starts_with("records"))
            .count(),
        0
    );
}

const SMALL: &str =
    "#[frame_assert::frame(items[at])]\npub fn set(items: &mut [u8], at: usize) {\n    items[at] = 1;\n}\n";

#[test]
fn a_workspace_is_merged_across_its_test_processes() {
    let project = Project::new("outer", &SMALL.replace("set", "outer"));
    project.write("Cargo.toml", &(manifest("outer") + "\n[workspace]\nmembers = [\"inner\"]\n"));
    project.write("inner/Cargo.toml", &manifest("inner"));
    project.write("inner/src/lib.rs", &format!("/// ```\n/// inner::set(&mut [0], 0);\n/// ```\n{SMALL}"));
    project.write("inner/tests/idle.rs", "#[test]\nfn idle() {\n    inner::set(&mut [1], 0);\n}\n");
    project.frame("audit --deny -- -p inner").expect(0, "1 of 1 functions checked; 0 findings");
    project.frame("audit --deny -- --manifest-path inner/Cargo.toml --tests").expect(1, "--> inner/src/lib.rs:4:23");
    project.frame("audit --deny -- --workspace").expect(1, "never checked: no test checks `outer`");

    project.write("Cargo.toml", &(manifest("outer") + "inner.path = 'inner'\n\n[workspace]\n"));
    project.write("src/lib.rs", "#[test]\nfn test() {\n    inner::set(&mut [0], 0);\n}\n");
    project.frame("audit --deny").expect(0, "1 of 1 functions checked; 0 findings");
}

#[test]
fn bad_input_is_a_clear_error() {
    let project = Project::new("bad", "");
    project.frame("audit").expect(2, "there are no frames here");
    project.frame("audit -- --manifest-path none/Cargo.toml").expect(2, "does not exist");
    project.frame("inspect").expect(2, "Usage: cargo frame");
    project.write("src/lib.rs", SMALL);
    project.frame("audit").expect(2, "no check ran");
    project.write("src/lib.rs", &format!("{SMALL}fn broken() -> u8 {{}}"));
    project.frame("audit").expect(2, "mismatched types").expect(2, "the tests could not be built");

    let blank = SMALL.replace("(items[at])", "(_)")
        + "#[test]\nfn test() {\n    set(&mut [0; 2], 1);\n    set(&mut [0], 0);\n}\n";
    project.write("src/lib.rs", &blank.replace("0);", "0);\n    panic!();"));
    let failed = project.frame("infer --write").expect(2, "the tests failed");
    assert!(failed.out.is_empty() && project.read("src/lib.rs").contains("frame(_)"));

    project.write("src/lib.rs", &blank);
    let mut permissions = fs::metadata(project.root.join("src/lib.rs")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.root.join("src/lib.rs"), permissions).unwrap();
    project.frame("infer --write").expect(2, "src/lib.rs is read-only");
    assert_eq!(project.read("src/lib.rs"), blank);
}
