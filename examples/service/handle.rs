//! The handle that tasks share. Each of its two operations has a faulty twin, which the checks catch.

use std::sync::Arc;

use async_trait::async_trait;
use frame_assert::{Model, adapt::Identity, cancel_safe, frame, panic_safe};
use tokio::sync::RwLock;

use crate::shop::{Error, Order, OrderId, Shop};

#[async_trait]
pub trait Repository: Send + Sync {
    async fn save(&self, order: &Order) -> Result<(), Error>;
}

#[derive(Clone, Model)]
pub struct Service {
    shop: Arc<RwLock<Shop>>,
    #[model(as = Identity)]
    repository: Arc<dyn Repository>,
    #[model(skip)]
    on_shipped: Arc<dyn Fn(&Order) + Send + Sync>,
    #[model(secret)]
    password: String,
}

#[frame]
impl Service {
    pub fn new(repository: Arc<dyn Repository>, on_shipped: impl Fn(&Order) + Send + Sync + 'static) -> Self {
        Self { shop: Arc::default(), repository, on_shipped: Arc::new(on_shipped), password: "sesame".into() }
    }

    #[frame(shop.{stock[item], log[new *]} if result.is_ok())]
    pub async fn restock(&self, #[secret] password: &str, item: &str, count: u32) -> Result<(), Error> {
        if password != self.password {
            return Err(Error::WrongPassword);
        }
        self.shop.write().await.restock(item, count);
        Ok(())
    }

    pub async fn is_open(&self, id: OrderId) -> bool {
        self.shop.read().await.order(id).is_some()
    }

    /// It changes the shop only after its last `.await`.
    #[cancel_safe]
    #[frame(shop.{orders[new id], stock[item].reserved, log[new *]} if let Ok(id) = result)]
    pub async fn place(&self, item: &str, count: u32) -> Result<OrderId, Error> {
        let order = Order { item: item.to_owned(), count, is_shipped: false };
        let mut shop = self.shop.write().await;
        if !shop.can_sell(&order) {
            return Err(Error::OutOfStock);
        }
        self.repository.save(&order).await?;
        shop.place(order)
    }

    /// It leaves the order in the shop if the save fails, or if the caller stops waiting for it.
    #[cancel_safe]
    #[frame(shop.{orders[new id], stock[item].reserved, log[new *]} if let Ok(id) = result)]
    pub async fn place_hastily(&self, item: &str, count: u32) -> Result<OrderId, Error> {
        let order = Order { item: item.to_owned(), count, is_shipped: false };
        let id = self.shop.write().await.place(order.clone())?;
        self.repository.save(&order).await?;
        Ok(id)
    }

    /// It calls back before it changes anything.
    #[panic_safe]
    #[frame(shop.{orders[id].is_shipped, stock[?]} if result.is_ok())]
    pub async fn ship(&self, id: OrderId) -> Result<(), Error> {
        let mut shop = self.shop.write().await;
        (self.on_shipped)(shop.order(id).ok_or(Error::NoSuchOrder)?);
        shop.ship(id)
    }

    /// It leaves the order shipped if the callback panics.
    #[panic_safe]
    #[frame(shop.{orders[id].is_shipped, stock[?]} if result.is_ok())]
    pub async fn ship_hastily(&self, id: OrderId) -> Result<(), Error> {
        let mut shop = self.shop.write().await;
        let order = shop.order(id).ok_or(Error::NoSuchOrder)?.clone();
        shop.ship(id)?;
        (self.on_shipped)(&order);
        Ok(())
    }
}
