//! Guards, and failure atomicity: a call that fails changes nothing.

use std::collections::BTreeMap;

use frame_assert::{Model, frame};

#[derive(Model)]
struct Account {
    balance: u64,
    frozen: bool,
    #[model(secret)]
    pin: u16,
}

#[derive(Debug, PartialEq)]
enum Refusal {
    NoSuchAccount,
    Frozen,
    Overdrawn,
}

#[derive(Default, Model)]
struct Bank {
    accounts: BTreeMap<String, Account>,
    log: Vec<String>,
}

#[frame]
impl Bank {
    fn balance(&self, name: &str) -> Option<u64> {
        Some(self.accounts.get(name)?.balance)
    }

    #[frame(accounts[name] if !self.accounts.contains_key(name))]
    fn open(&mut self, name: &str, balance: u64, pin: u16) {
        self.accounts.entry(name.to_owned()).or_insert(Account { balance, frozen: false, pin });
    }

    #[frame(accounts[name].frozen if result.is_ok())]
    fn freeze(&mut self, name: &str) -> Result<(), Refusal> {
        usable(&mut self.accounts, name)?.frozen = true;
        Ok(())
    }

    #[frame(accounts[from, to].balance, log[self.log.len()] if result.is_ok())]
    fn transfer(&mut self, from: &str, to: &str, amount: u64) -> Result<(), Refusal> {
        usable(&mut self.accounts, to)?;
        let payer = usable(&mut self.accounts, from)?;
        payer.balance = payer.balance.checked_sub(amount).ok_or(Refusal::Overdrawn)?;
        usable(&mut self.accounts, to)?.balance += amount;
        self.log.push(format!("{from} paid {to} {amount}"));
        Ok(())
    }

    /// `transfer` with a fault in it: it takes the money before it looks at the payee.
    #[frame(accounts[from, to].balance if result.is_ok())]
    fn transfer_hastily(&mut self, from: &str, to: &str, amount: u64) -> Result<(), Refusal> {
        let payer = usable(&mut self.accounts, from)?;
        payer.balance = payer.balance.checked_sub(amount).ok_or(Refusal::Overdrawn)?;
        usable(&mut self.accounts, to)?.balance += amount;
        Ok(())
    }
}

fn usable<'a>(accounts: &'a mut BTreeMap<String, Account>, name: &str) -> Result<&'a mut Account, Refusal> {
    let account = accounts.get_mut(name).ok_or(Refusal::NoSuchAccount)?;
    if account.frozen { Err(Refusal::Frozen) } else { Ok(account) }
}

fn bank() -> Bank {
    let mut bank = Bank::default();
    for (name, balance, pin) in [("ann", 100, 1234), ("bob", 50, 2345), ("cy", 70, 3456), ("ann", 0, 0)] {
        bank.open(name, balance, pin);
    }
    assert_eq!(bank.freeze("cy"), Ok(()));
    bank
}

fn main() {
    let mut bank = bank();
    println!("ann pays bob 30: {:?}", bank.transfer("ann", "bob", 30));
    println!("ann pays cy 30: {:?}", bank.transfer("ann", "cy", 30));
    println!("ann has {:?}\n\nThe hasty transfer, to the frozen account:\n", bank.balance("ann"));
    match frame_assert::catch(|| bank.transfer_hastily("ann", "cy", 30)) {
        Err(violation) => println!("{violation}"),
        Ok(_) => println!("Checks are off in this build: run without `--release`."),
    }
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut bank = bank();
    assert_eq!(bank.transfer("ann", "bob", 30), Ok(()));
    assert_eq!(bank.transfer("bob", "ann", 10), Ok(()));
    assert_eq!(bank.transfer("ann", "cy", 30), Err(Refusal::Frozen));
    assert_eq!(bank.transfer("ann", "bob", 300), Err(Refusal::Overdrawn));
    assert_eq!(bank.freeze("dee"), Err(Refusal::NoSuchAccount));
    assert_eq!(bank.transfer_hastily("ann", "bob", 5), Ok(()));
    assert_eq!(bank.transfer_hastily("ann", "bob", 500), Err(Refusal::Overdrawn));
    assert_eq!((bank.balance("ann"), bank.balance("bob")), (Some(75), Some(75)));
}

#[test]
fn planted_fault_is_caught() {
    let violation = frame_assert::catch(|| bank().transfer_hastily("ann", "cy", 30)).unwrap_err();
    assert_eq!(violation.changes()[0].to_string(), r#"accounts["ann"].balance: 100 -> 70"#);
}

#[cfg(feature = "explore")]
#[test]
fn explored() {
    frame_assert::explore!(
        bank = Bank::default(),
        [bank.open(_, _, 0), bank.freeze(_), bank.transfer(_, _, _), bank.balance(_)]
    );
}
