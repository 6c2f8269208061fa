//! A failed condition shows only what cannot hold a secret.

use frame_assert::{Model, contract, ensures, model, requires};

use crate::support::report;

const PIN: u32 = 918_273;

#[derive(Debug, Clone, PartialEq, Model)]
struct Card {
    holder: u8,
    #[model(secret)]
    pin: u32,
}

const CARD: Card = Card { holder: 5, pin: PIN };

impl Card {
    #[requires(pin < 10_000)]
    fn reset(&mut self, pin: u32) {
        self.pin = pin;
    }

    #[ensures(*result == 0)]
    fn recall(&self) -> u32 {
        self.pin
    }

    #[requires(self.holder == 0)]
    fn claim(&self) {}
}

/// It has no model.
#[derive(Debug, PartialEq)]
struct Wallet(Card);

impl Wallet {
    #[requires(self.0.pin == guess)]
    fn pay(&self, guess: u32) {}
}

#[requires(*wallet != *wallet)]
fn lose(wallet: &Wallet) {}

struct Reader(Card);

#[model]
impl Reader {
    fn card(&self) -> &Card {
        &self.0
    }
}

impl Reader {
    #[requires(self.card().pin == guess)]
    fn unlock(&self, guess: u32) {}
}

#[contract]
trait Guarded {
    #[model(secret)]
    fn code(&self) -> u32;

    #[ensures(self.code() == old(self.code()))]
    fn rattle(&mut self);
}

#[contract]
impl Guarded for u32 {
    fn code(&self) -> u32 {
        *self
    }

    fn rattle(&mut self) {
        *self = 0;
    }
}

#[contract]
trait Source {
    #[ensures(*result == 0)]
    fn draw(&self) -> u32;
}

#[contract]
impl Source for Card {
    fn draw(&self) -> u32 {
        self.pin
    }
}

#[derive(Model)]
struct Tagged<T>(#[model(secret)] u32, T);

impl<T> Tagged<T> {
    #[requires(self.0 == 0)]
    fn open(&self) {}
}

#[requires(pin == 0)]
fn issue(pin: u32) -> std::io::Result<Card> {
    Ok(Card { holder: u8::try_from(pin).map_err(std::io::Error::other)?, pin })
}

#[derive(Model)]
struct Hiding(#[model(skip)] Card);

#[derive(Model)]
struct Pointing(#[model(as = frame_assert::adapt::Identity)] Box<Card>);

#[ensures(result == "")]
fn spell<T>(holder: &T, pin: fn(&T) -> u32) -> String {
    pin(holder).to_string()
}

macro_rules! spelling {
    ($($ty:ty),*) => {$(
        impl $ty {
            #[ensures(result == "")]
            fn spell(&self) -> String {
                self.0.pin.to_string()
            }
        }
    )*};
}
spelling!(Wallet, Hiding, Pointing);

#[requires(a != b)]
fn differ<T: std::fmt::Debug + PartialEq>(a: T, b: T) {}

#[test]
fn no_way_leads_from_a_condition_to_a_secret() {
    let reports = [
        report(|| Card { holder: 1, pin: 1 }.reset(PIN)),
        report(|| CARD.recall()),
        report(|| Wallet(CARD).pay(1)),
        report(|| lose(&Wallet(CARD))),
        report(|| Reader(CARD).unlock(1)),
        report(|| { PIN }.rattle()),
        report(|| differ(CARD, CARD)),
        report(|| (&CARD as &dyn Source).draw()),
        report(|| Tagged(PIN, ()).open()),
        report(|| issue(PIN)),
        report(|| spell(&CARD, |card| card.pin)),
        report(|| Wallet(CARD).spell()),
        report(|| Hiding(CARD).spell()),
        report(|| Pointing(CARD.into()).spell()),
    ];
    for text in reports {
        assert!(!text.contains(&PIN.to_string()), "{text}");
    }
}

#[test]
fn what_is_safe_is_shown_and_what_is_unknown_is_named() {
    assert!(report(|| CARD.claim()).contains("left:  5"));
    assert!(report(|| differ(7, 7)).contains("left:  7"));
    let text = report(|| lose(&Wallet(CARD)));
    assert!(text.contains("Wallet") && text.contains("Model"), "{text}");
}
