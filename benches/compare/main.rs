//! Times this crate's checks beside the best that can be written without it. Start it with `benches/run`.

mod changes;
mod conditions;
mod interfaces;
mod scaling;
mod shop;
mod specs;
mod states;
mod timing;
mod variants;

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        if !timing::is_expecting_a_panic() {
            eprintln!("{panic}");
        }
    }));
    println!(
        "\n## {}",
        if cfg!(debug_assertions) { "Unoptimised (dev)" } else { "Optimised (release, with `always`)" }
    );
    changes::table();
    states::table();
    variants::table();
    conditions::table();
    interfaces::table();
    scaling::table();
    specs::table();
}
