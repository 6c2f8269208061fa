//! Small helpers around a body and its conditions.

/// Runs a body, or a key that may `return`, as a closure that is called once.
#[inline(always)]
pub fn run<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// Whether checks are on by default in the crate that this is expanded in.
#[doc(hidden)]
#[macro_export]
macro_rules! __enabled {
    () => {
        (::core::cfg!(debug_assertions) || $crate::private::ALWAYS)
    };
}

/// A value for code that is only type-checked. Unlike `panic!()`, it leaves what follows reachable.
///
/// # Panics
///
/// Always.
#[must_use]
pub const fn never<T>() -> T {
    panic!("this code is never run")
}

/// A `bool`, or a borrowed `result` that is one.
#[diagnostic::on_unimplemented(message = "a condition must be a `bool`, not `{Self}`", label = "expected `bool`")]
pub trait Truth {
    fn holds(self) -> bool;
}

impl Truth for bool {
    #[inline(always)]
    fn holds(self) -> bool {
        self
    }
}

impl Truth for &bool {
    #[inline(always)]
    fn holds(self) -> bool {
        *self
    }
}

/// The value of an `old(..)`, in code that runs only if that was evaluated.
///
/// # Panics
///
/// If it was not.
#[inline(always)]
pub fn saved<T>(old: Option<T>) -> T {
    old.expect("it was saved before the body")
}

/// The type whose function holds a closure, or nothing in a free function.
#[must_use]
pub fn enclosing<F>(_: F) -> &'static str {
    let mut path = core::any::type_name::<F>();
    while let Some((outer, _)) = path.rsplit_once("::").filter(|(_, last)| last.starts_with('{')) {
        path = outer;
    }
    let path =
        path.split_once("<impl ").map_or(path, |(_, block)| block.split_once(" for ").map_or(block, |(_, ty)| ty));
    let is_method_of_trait = path.starts_with('<');
    let path = path.trim_start_matches('<');
    let end = path.find(['<', '>', ' ']).unwrap_or(path.len());
    let mut segments = path[..end].rsplit("::");
    let is_type = |segment: &&str| segment.starts_with(char::is_uppercase);
    segments.by_ref().take(2).find(|segment| is_method_of_trait || is_type(segment)).unwrap_or_default()
}
