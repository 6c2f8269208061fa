//! What a check costs when a method changes little of a large state.

use std::hint::black_box;
use std::time::Instant;

use crate::shop::{Customer, OrderId, Sampled, bare, framed, lines};
use crate::timing::{is_wanted, race, repeat, spelt};

/// Ships an order and reopens it. The same thousand orders take turns, so that the sizes differ only in what they hold.
macro_rules! cycle {
    ($shop:ident, $orders:expr) => {
        repeat(|call| {
            let id = OrderId(call as u64 % 1000 * u64::from($orders / 1000));
            black_box($shop.ship(id).and($shop.reopen(id))).unwrap();
            $shop.log.truncate($orders as usize);
        })
    };
}

/// Checks a call by hand: it makes one clone, copies into it what may change, and compares.
fn by_hand(shop: &mut bare::Shop, id: OrderId, call: impl FnOnce(&mut bare::Shop)) {
    let mut old = shop.clone();
    call(shop);
    old.orders.get_mut(&id).unwrap().status = shop.orders[&id].status;
    old.log.extend(shop.log.last().cloned());
    assert!(
        old.orders == shop.orders
            && old.by_customer == shop.by_customer
            && old.log == shop.log
            && old.next == shop.next
    );
}

fn row(name: &str, time: f64, other: f64) {
    println!("| {name} | {} | {} | {:.2} |", spelt(time), spelt(other), time / other);
}

/// The time that a test of so many orders takes, on a thread with a budget of its own.
fn test(orders: u32, run: impl FnOnce(u32) + Send) -> f64 {
    let start = Instant::now();
    std::thread::scope(|scope| drop(scope.spawn(|| run(orders))));
    start.elapsed().as_secs_f64() * 1e9
}

pub fn table() {
    if !is_wanted("changes") {
        return;
    }
    println!("\n| What is timed | Its time | The other's | Ratio |\n|---|--:|--:|--:|");
    let [mut small, mut middle, mut large] = [1000, 10_000, 1_000_000].map(framed::Shop::filled);
    let [mut plain, mut cloned] = [10_000; 2].map(bare::Shop::filled);
    let mut hand = repeat(|_| {
        by_hand(&mut cloned, OrderId(7), |shop| shop.ship(OrderId(7)).unwrap());
        by_hand(&mut cloned, OrderId(7), |shop| shop.reopen(OrderId(7)).unwrap());
    });
    let [small, checked, large, unchecked, hand] = race([
        &mut cycle!(small, 1000_u32),
        &mut cycle!(middle, 10_000_u32),
        &mut cycle!(large, 1_000_000_u32),
        &mut cycle!(plain, 10_000_u32),
        &mut hand,
    ]);
    row("Two calls on 1,000,000 orders, and on 1,000", large, small);
    row("Two calls on 10,000 orders, with frames and with no attribute", checked, unchecked);
    row("The same checked by hand with a clone, and with frames", hand, checked);

    let [mut noted, mut walked] = [10_000; 2].map(framed::Shop::filled);
    for shop in [&mut noted, &mut walked] {
        (shop.by_customer, shop.by_status, shop.log) = Default::default();
    }
    let customer = |call: usize| Customer(u32::from(call.is_multiple_of(2)));
    let [noted, walked] = race([
        &mut repeat(|call| noted.reassign(customer(call))),
        &mut repeat(|call| walked.reassign_unseen(customer(call))),
    ]);
    row("A loop that changes all 10,000 orders, with notes and with one whole walk", noted, walked);

    macro_rules! service {
        ($shop:expr) => {
            |orders| {
                let mut shop = $shop;
                for nth in 0..orders {
                    let id = shop.place(Customer(nth / 4), lines(nth));
                    shop.ship(id).unwrap();
                }
            }
        };
    }
    let orders = if cfg!(debug_assertions) { 100_000 } else { 1_000_000 };
    let round = || {
        [
            test(orders, service!(bare::Shop::default())),
            test(orders, service!(framed::Shop::default())),
            test(orders, service!(Sampled::default())),
        ]
    };
    let rounds = [round(), round(), round()];
    let [own, framed, sampled] = [0, 1, 2].map(|nth| rounds.iter().map(|times| times[nth]).fold(f64::MAX, f64::min));
    row("A large test, with frames and with no attribute", framed, own);
    row("The same with a getter and an invariant under `check = sampled`", sampled, own);
}
