//! An order service on tokio. A failed save, a timeout and a panicking callback each leave it half changed, and each is caught.

mod handle;
mod shop;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use frame_assert::{Violation, catch};
use tokio::runtime::Runtime;
use tokio::time::timeout;

use handle::{Repository, Service};
use shop::{Error, Order};

/// It refuses an order of 13, and never answers for one of 99.
struct Database;

#[async_trait]
impl Repository for Database {
    async fn save(&self, order: &Order) -> Result<(), Error> {
        tokio::task::yield_now().await;
        match order.count {
            13 => Err(Error::NotSaved),
            99 => std::future::pending().await,
            _ => Ok(()),
        }
    }
}

/// A service with tea in stock, whose callback panics on an order of 7.
async fn open() -> Service {
    let service = Service::new(Arc::new(Database), |order| assert!(order.count != 7, "no box holds 7"));
    service.restock("sesame", "tea", 100).await.unwrap();
    service
}

fn violation(scenario: impl AsyncFnOnce(Service)) -> Option<Violation> {
    catch(|| Runtime::new().unwrap().block_on(async { scenario(open().await).await })).err()
}

async fn failed_save(service: Service) {
    assert_eq!(service.place("tea", 13).await, Err(Error::NotSaved));
    assert_eq!(service.place_hastily("tea", 13).await, Err(Error::NotSaved));
}

async fn timed_out(service: Service) {
    assert!(timeout(Duration::from_millis(1), service.place("tea", 99)).await.is_err());
    assert!(timeout(Duration::from_millis(1), service.place_hastily("tea", 99)).await.is_err());
}

async fn panicking_callback(service: Service) {
    let id = service.place("tea", 7).await.unwrap();
    let handle = service.clone();
    assert!(tokio::spawn(async move { handle.ship(id).await }).await.is_err());
    assert!(service.is_open(id).await);
    service.ship_hastily(id).await.unwrap();
}

fn main() {
    std::panic::set_hook(Box::new(|_| ()));
    for violation in [violation(failed_save), violation(timed_out), violation(panicking_callback)].iter().flatten() {
        println!("{violation}\n");
    }
}
