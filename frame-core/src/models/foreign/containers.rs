//! Other crates' collections and locks.

#[cfg(feature = "indexmap")]
mod ordered {
    use indexmap::{IndexMap, IndexSet};

    use crate::models::collections::collection;

    collection!(map IndexMap Ordered S);
    collection!(set IndexSet Ordered S);
}

#[cfg(feature = "hashbrown")]
mod hashed {
    use hashbrown::{HashMap, HashSet};

    use crate::models::collections::collection;

    collection!(map HashMap Hashed S);
    collection!(set HashSet Set S);
}

#[cfg(any(feature = "smallvec", feature = "bytes"))]
mod sliced {
    use crate::mask::Scope;
    use crate::model::{Adapter, Model, Own};
    use crate::schema::{ALL_FACTS, Schema};
    use crate::walk::Walk;

    /// Models a type as the slice that it derefs to.
    macro_rules! slices {
        ($(#[$cfg:meta] [$($generics:tt)*] $ty:ty, $item:ty;)*) => {$(
            #[$cfg]
            impl<A: Adapter<$item>, $($generics)*> Adapter<$ty> for [A] {
                type Shape = <Self as Adapter<[$item]>>::Shape;
                const SCHEMA: &'static Schema = <Self as Adapter<[$item]>>::SCHEMA;
                crate::__facts!(ALL_FACTS; [A as Adapter<$item>]);

                #[inline]
                fn walk(items: &$ty, walk: &mut Walk, scope: Scope) {
                    <Self as Adapter<[$item]>>::walk(items, walk, scope);
                }
            }

            #[$cfg]
            impl<$($generics)*> Model for $ty where $item: Model {
                crate::__model_as!([Own]);
            }
        )*};
    }

    slices! {
        #[cfg(feature = "smallvec")] [S: smallvec::Array] smallvec::SmallVec<S>, S::Item;
        #[cfg(feature = "bytes")] [] bytes::Bytes, u8;
        #[cfg(feature = "bytes")] [] bytes::BytesMut, u8;
    }
}

#[cfg(feature = "parking_lot")]
crate::models::cells::cells! {
    parking_lot::Mutex [?Sized] Synchronized: |lock| lock.try_lock();
    parking_lot::FairMutex [?Sized] Synchronized: |lock| lock.try_lock();
    parking_lot::ReentrantMutex [?Sized] Synchronized: |lock| lock.try_lock();
    parking_lot::RwLock [?Sized] Synchronized: |lock| lock.try_read();
}
