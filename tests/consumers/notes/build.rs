//! Writes methods with random bodies and frames, each twice: once to take notes, and once to be walked whole.
//!
//! `NOTES_SEED` picks other bodies, and `NOTES_METHODS` says how many combine several statements.

use std::fmt::Write;

const PATHS: &str = "n; name; pos; cfg; cfg.tags[*]; cfg.inner.list[a % 2]; pair.0; nums; nums[a]; nums[a, b]; nums[*]; \
    nums[self.nums.len()]; nums[?]; rows; rows[a]; rows[a].flag; rows[a].cells[b]; rows[*].flag; rows[?].cells; rows[a, b]; \
    rows[a].tags[Id(b)]; deque[a]; deque[?]; deque; array[*].flag; boxed; option; map; map[Id(a)]; map[Id(a)].flag; \
    map[Id(b)].cells; map[?]; map[?, ?].flag; map[*].cells[?]; tree[a.to_string()]; tree[?]; index[a % 3]; index[*][b]; set[Id(a)]; \
    set[?]; loose[Loose(a)]; loose[?]; tagged; part; part.items[a]; other.map[b]; fake; secret[a]; shared; nums[in result]";

fn main() {
    let number = |name, default| {
        println!("cargo::rerun-if-env-changed={name}");
        std::env::var(name).map_or(default, |text| text.parse().unwrap())
    };
    println!("cargo::rerun-if-changed=statements.txt");
    let (mut random, combined) = (fastrand::Rng::with_seed(number("NOTES_SEED", 1)), number("NOTES_METHODS", 150));
    let statements: Vec<_> = include_str!("statements.txt").lines().filter(|line| !line.starts_with('#')).collect();
    let mut bodies: Vec<_> = statements.iter().map(|&statement| statement.to_owned()).collect();
    for _ in 0..combined {
        // Statements that are listed near each other work on the same part, and so meet in the notes.
        let near = random.usize(..statements.len());
        let each = |_| {
            let index = if random.u8(..4) == 0 { random.usize(..) } else { near + random.usize(..14) };
            let statement = statements[index % statements.len()];
            match random.u8(..8) {
                0 => format!("if a < b {{ {statement} }}"),
                1 => format!("for a in [a, b, 0] {{ {statement} }}"),
                2 => format!("{{ let (a, b) = (b, a); {statement} }}"),
                _ => statement.to_owned(),
            }
        };
        bodies.push((0..4).map(each).collect::<Vec<_>>().join(" "));
    }
    let (mut noted, mut walked, mut list) = (String::new(), String::new(), String::new());
    for (index, body) in bodies.iter().enumerate() {
        let is_likely = |path: &&str| body.contains(&format!("self.{}", path.split(['.', '[']).next().unwrap()));
        let paths: Vec<_> =
            PATHS.split("; ").filter(|path| random.u8(..40) < if is_likely(path) { 14 } else { 3 }).collect();
        let guard = ["", "", " if result.is_some()", " if a != b"][random.usize(..4)];
        let frame =
            if paths.is_empty() { "#[observer]".into() } else { format!("#[frame({}{guard})]", paths.join(", ")) };
        let signature = "(&mut self, a: usize, b: usize) -> Option<usize>";
        writeln!(noted, "{frame} pub fn method{index}{signature} {{ {body} Some(a) }}").unwrap();
        writeln!(walked, "{frame} pub fn method{index}{signature} {{ unchecked(|| Self::bare{index}(self, a, b)) }}")
            .unwrap();
        writeln!(walked, "fn bare{index}{signature} {{ {body} Some(a) }}").unwrap();
        writeln!(list, "({:?}, noted::State::method{index}, walked::State::method{index}),", format!("{frame} {body}"))
            .unwrap();
    }
    let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    std::fs::write(folder.join("noted.rs"), format!("impl State {{\n{noted}}}")).unwrap();
    std::fs::write(folder.join("walked.rs"), format!("impl State {{\n{walked}}}")).unwrap();
    std::fs::write(folder.join("list.rs"), format!("&[\n{list}]")).unwrap();
}
