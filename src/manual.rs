//! Runs the examples of the manual as doctests.

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme "README.md"
    models "docs/models.md"
    frames "docs/frames.md"
    functions "docs/functions.md"
    cost "docs/cost.md"
    reports "docs/reports.md"
    contracts "docs/contracts.md"
    command "docs/cargo-frame.md"
    guarantees "docs/guarantees.md"
}

#[cfg(feature = "spec")]
pages!(specifications "docs/specifications.md");

#[cfg(feature = "tokio")]
pages!(services "docs/services.md");

#[cfg(feature = "explore")]
pages!(guide "docs/guide.md" exploring "docs/exploring.md");
