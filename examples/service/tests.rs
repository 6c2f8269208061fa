use frame_assert::cancel_everywhere;

use super::*;

#[track_caller]
fn caught(scenario: impl AsyncFnOnce(Service), function: &str, words: &str) -> Vec<String> {
    let violation = violation(scenario).unwrap();
    let report = violation.to_string();
    assert!(
        report.starts_with(&format!("frame violation in `Service::{function}`")) && report.contains(words),
        "{report}"
    );
    violation.changes().iter().map(|change| change.path().to_string()).collect()
}

const PLACED: [&str; 3] = ["shop.stock[\"tea\"].reserved", "shop.orders[OrderId(0)]", "shop.log[1]"];

#[test]
fn a_failed_save_is_caught() {
    assert_eq!(caught(failed_save, "place_hastily", "may change: nothing"), PLACED);
}

#[test]
fn a_timeout_is_caught() {
    assert_eq!(caught(timed_out, "place_hastily", "cancelled at the `.await` at examples"), PLACED);
}

#[test]
fn a_panicking_callback_is_caught() {
    assert_eq!(
        caught(panicking_callback, "ship_hastily", "panicked"),
        ["shop.stock[\"tea\"].on_hand", "shop.stock[\"tea\"].reserved", "shop.orders[OrderId(0)].is_shipped"]
    );
}

#[tokio::test]
async fn placing_is_safe_at_every_stop() {
    assert_eq!(cancel_everywhere(|| async { open().await.place("tea", 1).await.unwrap() }).await, 3);
}

#[test]
fn hasty_placing_is_not() {
    let scenario =
        async |service: Service| drop(cancel_everywhere(|| service.place_hastily("tea", 1)).await.to_string());
    assert_eq!(caught(scenario, "place_hastily", "cancelled"), PLACED);
}

#[cfg(feature = "explore")]
#[test]
fn explored() {
    frame_assert::explore!(
        shop = shop::Shop::default(),
        [shop.restock(_, _), shop.place(Order { item: _, count: _, is_shipped: false }), shop.ship(_)]
    );
}

#[tokio::test]
async fn all_is_well_when_nothing_goes_wrong() {
    let service = open().await;
    let (first, second) = (service.place("tea", 1).await.unwrap(), service.place_hastily("tea", 2).await.unwrap());
    assert_eq!((service.ship(first).await, service.ship_hastily(second).await), (Ok(()), Ok(())));
    assert_eq!(service.restock("open up", "tea", 1).await, Err(Error::WrongPassword));
}
