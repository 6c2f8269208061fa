//! An order service, written as people write one: with its frames, without them, and with a getter for a model.

use frame_assert::Model;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Model)]
pub struct OrderId(pub u64);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Model)]
pub struct Customer(pub u32);

#[derive(Clone, PartialEq, Eq, Hash, Model)]
pub struct Sku(pub String);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Model)]
pub enum Status {
    Open,
    Shipped,
}

#[derive(Clone, PartialEq, Model)]
pub struct Line {
    pub sku: Sku,
    pub quantity: i64,
}

#[derive(Clone, PartialEq, Model)]
pub struct Order {
    pub customer: Customer,
    pub lines: Vec<Line>,
    pub status: Status,
}

#[derive(Clone, PartialEq, Model)]
pub enum Event {
    Placed(OrderId),
    Shipped(OrderId),
    Reopened(OrderId),
}

#[derive(Debug)]
pub enum Error {
    NotFound,
    WrongStatus,
}

macro_rules! shop {
    ($module:ident, $framed:meta) => {
        #[allow(dead_code, reason = "some methods are timed only with their frames")]
        pub mod $module {
            use std::collections::{BTreeSet, HashMap};

            use super::{Customer, Error, Event, Line, Model, Order, OrderId, Sku, Status};

            #[derive(Clone, Default, PartialEq, Model)]
            pub struct Inventory {
                pub on_hand: HashMap<Sku, i64>,
            }

            #[cfg_attr($framed, frame_assert::frame)]
            impl Inventory {
                #[cfg_attr($framed, frame_assert::frame(on_hand[sku]))]
                fn adjust(&mut self, sku: &Sku, by: i64) {
                    *self.on_hand.entry(sku.clone()).or_default() += by;
                }
            }

            #[derive(Clone, Default, PartialEq, Model)]
            pub struct Shop {
                pub orders: HashMap<OrderId, Order>,
                pub by_customer: HashMap<Customer, Vec<OrderId>>,
                pub by_status: HashMap<Status, BTreeSet<OrderId>>,
                pub inventory: Inventory,
                pub log: Vec<Event>,
                pub next: u64,
            }

            #[cfg_attr($framed, frame_assert::frame)]
            impl Shop {
                #[cfg_attr($framed, frame_assert::frame(
                    next, orders[result], by_customer[customer], by_status[Status::Open], log[self.log.len()]
                ))]
                pub fn place(&mut self, customer: Customer, lines: Vec<Line>) -> OrderId {
                    let id = OrderId(self.next);
                    self.next += 1;
                    self.orders.insert(id, Order { customer, lines, status: Status::Open });
                    self.by_customer.entry(customer).or_default().push(id);
                    self.by_status.entry(Status::Open).or_default().insert(id);
                    self.record(Event::Placed(id));
                    id
                }

                #[cfg_attr($framed, frame_assert::frame(
                    orders[id].status, by_status[*], inventory.on_hand[*], log[self.log.len()] if result.is_ok()
                ))]
                pub fn ship(&mut self, id: OrderId) -> Result<(), Error> {
                    let order = self.orders.get_mut(&id).ok_or(Error::NotFound)?;
                    if order.status != Status::Open {
                        return Err(Error::WrongStatus);
                    }
                    for line in &order.lines {
                        self.inventory.adjust(&line.sku, -line.quantity);
                    }
                    order.status = Status::Shipped;
                    self.reindex(id, Status::Open, Status::Shipped);
                    self.record(Event::Shipped(id));
                    Ok(())
                }

                #[cfg_attr($framed, frame_assert::frame(orders[id].status, by_status[*], log[self.log.len()] if result.is_ok()))]
                pub fn reopen(&mut self, id: OrderId) -> Result<(), Error> {
                    self.order_mut(id)?.status = Status::Open;
                    self.reindex(id, Status::Shipped, Status::Open);
                    self.record(Event::Reopened(id));
                    Ok(())
                }

                /// It touches every order, each by its key.
                #[cfg_attr($framed, frame_assert::frame(orders[*].customer))]
                pub fn reassign(&mut self, customer: Customer) {
                    for id in 0..self.next {
                        if let Some(order) = self.orders.get_mut(&OrderId(id)) {
                            order.customer = customer;
                        }
                    }
                }

                /// It does the same where no note can follow.
                #[cfg_attr($framed, frame_assert::frame(orders[*].customer))]
                pub fn reassign_unseen(&mut self, customer: Customer) {
                    let Self { orders, next, .. } = self;
                    for id in 0..*next {
                        if let Some(order) = orders.get_mut(&OrderId(id)) {
                            order.customer = customer;
                        }
                    }
                }

                #[cfg_attr($framed, frame_assert::observer)]
                fn order_mut(&mut self, id: OrderId) -> Result<&mut Order, Error> {
                    self.orders.get_mut(&id).ok_or(Error::NotFound)
                }

                #[cfg_attr($framed, frame_assert::frame(by_status[from, to]))]
                fn reindex(&mut self, id: OrderId, from: Status, to: Status) {
                    if let Some(ids) = self.by_status.get_mut(&from) {
                        ids.remove(&id);
                    }
                    self.by_status.entry(to).or_default().insert(id);
                }

                #[cfg_attr($framed, frame_assert::frame(log[self.log.len()]))]
                fn record(&mut self, event: Event) {
                    self.log.push(event);
                }
            }

            impl Shop {
                pub fn filled(orders: u32) -> Self {
                    let mut shop = Self::default();
                    frame_assert::unchecked(|| (0..orders).for_each(|nth| _ = shop.place(Customer(nth / 4), super::lines(nth))));
                    shop
                }
            }
        }
    };
}

shop!(framed, all());
shop!(bare, any());

pub fn lines(nth: u32) -> Vec<Line> {
    [nth, nth + 1].map(|item| Line { sku: Sku(format!("sku-{}", item % 500)), quantity: 2 }).into()
}

/// The same service, seen through a getter and under an invariant that reads everything.
#[derive(Default)]
pub struct Sampled(pub bare::Shop);

#[frame_assert::model]
impl Sampled {
    #[model(as = frame_assert::adapt::AsMap)]
    fn orders(&self) -> impl Iterator<Item = (&OrderId, &Order)> {
        self.0.orders.iter()
    }
}

#[frame_assert::invariant(self.0.orders.iter().all(|(id, order)| self.0.by_status[&order.status].contains(id)), check = sampled)]
impl Sampled {
    #[frame_assert::frame(orders[result], check = sampled)]
    pub fn place(&mut self, customer: Customer, lines: Vec<Line>) -> OrderId {
        self.0.place(customer, lines)
    }

    #[frame_assert::frame(orders[id].status, check = sampled)]
    pub fn ship(&mut self, id: OrderId) -> Result<(), Error> {
        self.0.ship(id)
    }
}
