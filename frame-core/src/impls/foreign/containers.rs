//! Other crates' collections and locks.

#[cfg(feature = "indexmap")]
mod ordered {
    use indexmap::{IndexMap, IndexSet};

    use crate::impls::collections::collection;

    collection!(map IndexMap Ordered S);
    collection!(set IndexSet Ordered S);
}

#[cfg(feature = "hashbrown")]
mod hashed {
    use hashbrown::{HashMap, HashSet};

    use crate::impls::collections::collection;

    collection!(map HashMap Hashed S);
    collection!(set HashSet Set S);
}

#[cfg(any(feature = "smallvec", feature = "bytes"))]
mod sliced {
    use crate::model::{Adapter, Model, Own, define_walk};
    use crate::schema::{ALL_FACTS, Schema};

    /// Models a type as the slice that it derefs to.
    macro_rules! slices {
        ($(#[$cfg:meta] [$($generics:tt)*] $ty:ty, $item:ty;)*) => {$(
            #[$cfg]
            impl<A: Adapter<$item>, $($generics)*> Adapter<$ty> for [A] {
                type Shape = <Self as Adapter<[$item]>>::Shape;
                const SCHEMA: &'static Schema = <Self as Adapter<[$item]>>::SCHEMA;
                crate::__facts!(ALL_FACTS; [A as Adapter<$item>]);

                define_walk!(#[inline] |items: $ty, walk| <Self as Adapter<[$item]>>::walk(items, walk));
            }

            #[$cfg]
            impl<$($generics)*> Model for $ty where $item: Model {
                type Shape = <[Own] as Adapter<Self>>::Shape;
                crate::__model_as!([Own]);
            }
        )*};
    }

    slices! {
        #[cfg(feature = "smallvec")] [T, const N: usize] smallvec::SmallVec<T, N>, T;
        #[cfg(feature = "bytes")] [] bytes::Bytes, u8;
        #[cfg(feature = "bytes")] [] bytes::BytesMut, u8;
    }
}

#[cfg(feature = "parking_lot")]
crate::impls::cells::locks! {
    parking_lot::Mutex, AnyThread: |lock| lock.try_lock(), lock.try_lock();
    parking_lot::FairMutex, AnyThread: |lock| lock.try_lock(), lock.try_lock();
    parking_lot::ReentrantMutex, AnyThread: |lock| lock.try_lock(), lock.try_lock();
    parking_lot::RwLock, AnyThread: |lock| lock.try_read(), lock.try_write();
}

#[cfg(feature = "tokio")]
crate::impls::cells::locks! {
    tokio::sync::Mutex, AnyThread: |lock| lock.try_lock().ok(), lock.try_lock().ok();
    tokio::sync::RwLock, AnyThread: |lock| lock.try_read().ok(), lock.try_write().ok();
}
