//! `#[invariant]` on a type.

use std::collections::BTreeMap;

use frame_assert::{Model, ViolationKind, catch, frame, invariant, panic_safe};

use crate::support::{NONE, block_on, paths, pause, report};

#[invariant(self.reserved <= self.on_hand, "oversold")]
#[derive(Clone, Copy, Model)]
#[invariant(self.on_hand < 100)]
pub struct Stock {
    on_hand: u32,
    reserved: u32,
}

#[derive(Model)]
#[frame_assert::invariant(!matches!(self, Self::Many(items) if items.is_empty()))]
enum Batch<T> {
    Many(Vec<T>),
}

#[derive(Model)]
#[invariant(self.spares.len() <= self.room)]
struct Shop {
    stock: BTreeMap<&'static str, Stock>,
    spares: Vec<Stock>,
    room: usize,
    batch: Option<Box<Batch<u8>>>,
    #[model(secret)]
    hidden: Vec<Stock>,
}

const BROKEN: Stock = Stock { on_hand: 1, reserved: 77 };

fn shop() -> Shop {
    let stock = [("old", BROKEN), ("tea", Stock { on_hand: 3, reserved: 0 })].into();
    Shop { stock, spares: Vec::new(), room: 1, batch: None, hidden: Vec::new() }
}

#[frame]
impl Shop {
    #[frame(stock[item].reserved)]
    pub fn reserve(&mut self, item: &'static str, count: u32) {
        self.stock.get_mut(item).unwrap().reserved += count;
    }

    #[frame(stock)]
    pub fn reserve_and_restock(&mut self, count: u32) {
        self.reserve("tea", count);
        self.stock.get_mut("tea").unwrap().on_hand += count;
    }

    #[frame(stock)]
    fn privately(&mut self) {
        self.stock.insert("new", BROKEN);
    }

    #[frame(stock, spares, batch, hidden)]
    pub fn edit(&mut self, edit: impl FnOnce(&mut Self)) {
        edit(self);
    }

    #[frame(spares)]
    pub fn add_spare(&mut self, spare: Stock) {
        self.spares.push(spare);
    }

    #[frame(stock)]
    pub async fn later(&mut self, count: u32) {
        self.reserve("tea", 9);
        pause().await;
        self.stock.get_mut("tea").unwrap().on_hand += count;
    }

    #[frame(*)]
    #[panic_safe(stock)]
    pub fn fail(&mut self) {
        self.stock.insert("new", BROKEN);
        std::panic::resume_unwind(Box::new("failed"));
    }
}

/// The line of a report that says where an invariant is broken.
fn broken_at<T>(action: impl FnOnce() -> T) -> String {
    let violation = catch(action).err().unwrap();
    assert_eq!(violation.kind(), ViolationKind::Invariant);
    violation.to_string().lines().find_map(|line| line.strip_prefix("  at: ")).unwrap().into()
}

#[test]
fn the_report_gives_the_path_and_the_values() {
    assert_eq!(paths(|| shop().reserve("tea", 3)), NONE);
    assert_eq!(
        report(|| shop().reserve("tea", 4)),
        r#"invariant violated on exit from `Shop::reserve`: oversold
  at: stock["tea"]
  self.reserved <= self.on_hand
  left:  4
  right: 3"#
    );
}

#[test]
fn only_a_value_that_is_new_or_has_changed_answers() {
    assert_eq!(paths(|| (shop().reserve("old", 0), shop().edit(|shop| _ = shop.stock.remove("tea")))), NONE);
    assert_eq!(broken_at(|| shop().reserve("old", 1)), r#"stock["old"]"#);
    assert_eq!(broken_at(|| shop().add_spare(BROKEN)), "spares[0]");
    assert_eq!(broken_at(|| shop().edit(|shop| shop.batch = Some(Batch::Many(Vec::new()).into()))), "batch");
    assert_eq!(broken_at(|| shop().reserve_and_restock(97)), r#"stock["tea"]"#);
}

#[test]
fn the_watched_object_answers_too() {
    let (mut shop, spare) = (shop(), Stock { on_hand: 0, reserved: 0 });
    shop.add_spare(spare);
    assert_eq!(broken_at(|| shop.add_spare(spare)), "self");
    assert_eq!(broken_at(|| shop.edit(|shop| shop.spares.push(spare))), "self");
}

#[test]
fn an_object_that_is_midway_is_not_asked() {
    assert_eq!(paths(|| (shop().reserve_and_restock(9), shop().privately(), block_on(shop().later(9)))), NONE);
    assert_eq!(broken_at(|| block_on(shop().later(1))), r#"stock["tea"]"#);
}

#[test]
fn it_is_checked_after_a_panic() {
    assert_eq!(broken_at(|| shop().fail()), r#"stock["new"]"#);
}

#[test]
fn a_value_in_a_secret_part_is_not_shown() {
    let text = report(|| shop().edit(|shop| shop.hidden.push(BROKEN)));
    assert!(text.ends_with("`Shop::edit`\n  at: hidden\n  self.reserved <= self.on_hand"), "{text}");
}

impl Stock {
    #[panic_safe(*)]
    pub fn sell(&mut self, count: u32) {
        self.on_hand -= count;
        panic!("the till is shut");
    }
}

#[test]
fn the_basic_guarantee_asks_them_though_anything_may_change() {
    let stock = || Stock { on_hand: 3, reserved: 2 };
    assert_eq!(catch(|| stock().sell(2)).unwrap_err().kind(), ViolationKind::Invariant);
    assert_eq!(crate::support::panic_message(|| stock().sell(1)), "the till is shut");
}
