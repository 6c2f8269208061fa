//! The state of the service: plain data, which knows nothing of tasks or locks.

use std::collections::BTreeMap;

use frame_assert::{Model, frame, invariant};

#[derive(Clone, Copy, Debug, Model, PartialEq, Eq, PartialOrd, Ord)]
pub struct OrderId(pub usize);

#[derive(Clone, Debug, Model)]
pub struct Order {
    pub item: String,
    pub count: u32,
    pub is_shipped: bool,
}

#[derive(Default, Model)]
#[invariant(self.reserved <= self.on_hand)]
struct Stock {
    on_hand: u32,
    reserved: u32,
}

#[derive(Debug, PartialEq)]
pub enum Error {
    OutOfStock,
    NoSuchOrder,
    NotSaved,
    WrongPassword,
}

#[derive(Default, Model)]
pub struct Shop {
    stock: BTreeMap<String, Stock>,
    orders: BTreeMap<OrderId, Order>,
    log: Vec<String>,
}

// Every method may add to the log, and none may rewrite it.
#[frame(log[new *])]
impl Shop {
    #[frame(stock[item])]
    pub fn restock(&mut self, item: &str, count: u32) {
        self.stock.entry(item.to_owned()).or_default().on_hand += count;
        self.log.push(format!("{count} {item} came in"));
    }

    pub fn order(&self, id: OrderId) -> Option<&Order> {
        self.orders.get(&id).filter(|order| !order.is_shipped)
    }

    pub fn can_sell(&self, order: &Order) -> bool {
        self.stock.get(&order.item).is_some_and(|stock| stock.on_hand - stock.reserved >= order.count)
    }

    #[frame(orders[new id], stock[order.item].reserved if let Ok(id) = result)]
    pub fn place(&mut self, order: Order) -> Result<OrderId, Error> {
        if !self.can_sell(&order) {
            return Err(Error::OutOfStock);
        }
        let id = OrderId(self.orders.len());
        self.stock.entry(order.item.clone()).or_default().reserved += order.count;
        self.orders.insert(id, order);
        self.log.push(format!("{id:?} was placed"));
        Ok(id)
    }

    #[frame(orders[id].is_shipped, stock[&self.orders.get(&id)?.item].{on_hand, reserved} if result.is_ok())]
    pub fn ship(&mut self, id: OrderId) -> Result<(), Error> {
        let order = self.orders.get_mut(&id).filter(|order| !order.is_shipped).ok_or(Error::NoSuchOrder)?;
        let stock = self.stock.get_mut(&order.item).ok_or(Error::OutOfStock)?;
        stock.on_hand -= order.count;
        stock.reserved -= order.count;
        order.is_shipped = true;
        Ok(())
    }
}
