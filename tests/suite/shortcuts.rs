//! What the compiler proves needs no snapshot. Each doubt must end the proof, so in each method
//! here a change hides where a careless proof would miss it.

use std::cell::{Cell, UnsafeCell};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use frame_assert::adapt::ByDebug;
use frame_assert::{Describer, Model, frame, model, observer};

use crate::support::{changes, paths};

#[derive(Default, Model)]
struct Plain {
    a: u8,
    b: Vec<u8>,
    #[model(skip)]
    other: Other,
}

#[derive(Default)]
struct Other {
    c: u8,
}

impl Deref for Plain {
    type Target = Other;
    fn deref(&self) -> &Other {
        &self.other
    }
}

impl DerefMut for Plain {
    fn deref_mut(&mut self) -> &mut Other {
        self.b.push(1);
        &mut self.other
    }
}

macro_rules! sneak {
    ($this:ident . $field:ident) => {
        $this.b.push($this.$field)
    };
}

mod other {
    pub(super) use sneak as vec;
}

macro_rules! doubts {
    ($($name:ident($this:ident) $body:tt)*) => {
        impl Plain {$(
            #[frame(a)]
            fn $name(&mut $this) $body
        )*}
        $(#[test]
        fn $name() {
            assert_eq!(paths(|| Plain::default().$name()), ["b[0]"]);
        })*
    };
}

doubts! {
    a_named_field(self) { self.b.push(1); }
    a_raw_field(self) { self.r#b.push(1); }
    a_bare_self(self) { let Self { b, .. } = self; b.push(1); }
    a_dereferenced_self(self) { (*self).b.push(1); }
    a_method_call(self) { self.a(); }
    a_generic_method_call(self) { self.generic::<u8>(); }
    a_name_that_is_not_a_field(self) { self.c = 1; }
    an_unknown_macro(self) { sneak!(self.a); }
    a_macro_of_another_crate(self) { other::vec!(self.a); }
    a_field_inside_a_known_macro(self) { assert_eq!(self.b.push(1), ()); }
    a_closure(self) { let mut push = || self.b.push(1); push(); }
}

impl Plain {
    fn a(&mut self) {
        self.b.push(1);
    }

    fn generic<T: Default + Into<u8>>(&mut self) {
        self.b.push(T::default().into());
    }

    #[observer]
    fn unsafely(&self) {
        // SAFETY: the buffer is not behind the reference, and nothing else borrows it.
        unsafe { self.b.as_ptr().cast_mut().write(1) };
    }
}

#[test]
fn unsafe_code() {
    assert_eq!(paths(|| Plain { b: vec![0], ..Plain::default() }.unsafely()), ["b[0]"]);
}

#[derive(Debug, Default)]
struct Hidden(Cell<u8>);

#[derive(Default)]
struct ByHand(Cell<u8>);

impl Model for ByHand {
    type Shape = <u8 as Model>::Shape;
    fn describe(&self, to: Describer<'_, Self::Shape>) {
        to.value(&self.0.get());
    }
}

#[derive(Default)]
struct ByGetter(Cell<u8>);

#[model]
impl ByGetter {
    fn get(&self) -> u8 {
        self.0.get()
    }
}

#[derive(Default, Model)]
struct Deep<T>(Option<Box<T>>, T);

/// Each type gets an observer and a method that names only `a`. Both call `$edit` on `part`.
macro_rules! parts {
    ($($name:ident: $(#[$mark:meta])? $ty:ty, |$part:ident| $edit:expr, $path:literal;)*) => {$(
        #[test]
        fn $name() {
            #[derive(Default, Model)]
            struct Subject {
                a: u8,
                $(#[$mark])?
                part: $ty,
            }
            impl Subject {
                #[observer]
                fn observe(&self) {
                    let $part = &self.part;
                    $edit;
                }
            }
            assert_eq!(paths(|| Subject::default().observe()), [$path]);
        }
    )*};
}

parts! {
    a_cell: Cell<u8>, |part| part.set(1), "part";
    a_cell_far_down: Deep<Deep<Deep<Deep<Deep<Deep<Deep<Deep<Cell<u8>>>>>>>>>, |part| part.1.1.1.1.1.1.1.1.set(1), "part.1.1.1.1.1.1.1.1";
    an_adapter: #[model(as = ByDebug)] Hidden, |part| part.0.set(1), "part";
    a_getter: ByGetter, |part| part.0.set(1), "part.get";
    a_model_by_hand: ByHand, |part| part.0.set(1), "part";
}

#[test]
fn a_part_that_is_reached_by_another_way() {
    #[derive(Default, Model)]
    struct Subject {
        #[model(value = self.b / 2)]
        a: u8,
        #[model(skip)]
        b: u8,
        shared: Rc<Cell<u8>>,
    }
    impl Subject {
        #[observer]
        fn edit(&mut self, alias: &Cell<u8>) {
            self.b = 2;
            alias.set(1);
        }
    }
    let mut subject = Subject::default();
    let alias = Rc::clone(&subject.shared);
    assert_eq!(paths(|| subject.edit(&alias)), ["a", "shared"]);
    assert_eq!(subject.a, 0);
}

#[test]
fn a_raw_pointer_or_an_unsafe_cell_among_the_fields() {
    #[derive(Model)]
    struct Raw(Vec<u8>, #[model(skip)] *mut u8);
    #[derive(Model)]
    struct Celled(Vec<u8>, #[model(skip)] UnsafeCell<Poker>);
    struct Poker(usize);
    fn poke(pointer: *mut u8) {
        // SAFETY: it points into a live buffer, which nothing borrows.
        unsafe { pointer.write(1) };
    }
    impl Raw {
        #[observer]
        fn observe(&self) {
            poke(self.1);
        }
    }
    impl Celled {
        #[observer]
        fn observe(&mut self) {
            poke(std::ptr::with_exposed_provenance_mut(self.1.get_mut().0));
        }
    }
    let (mut first, mut second) = (vec![0], vec![0]);
    let pointers = (first.as_mut_ptr(), Poker(second.as_mut_ptr().expose_provenance()));
    assert_eq!(paths(|| Raw(first, pointers.0).observe()), ["0[0]"]);
    assert_eq!(paths(|| Celled(second, pointers.1.into()).observe()), ["0[0]"]);
}

#[test]
fn a_tuple_field_and_a_field_past_the_sixty_fourth() {
    macro_rules! wide {
        ($($ty:ty)*) => {
            #[derive(Default, Model)]
            struct Wide($($ty, $ty, $ty, $ty, $ty, $ty, $ty,)* (u8, u8));
        };
    }
    wide!(u8 u8 u8 u8 u8 u8 u8 u8 u8 String);
    impl Wide {
        #[frame(0, 66)]
        fn edit(&mut self) {
            (self.0, self.2, self.64, self.66, self.70.1) = (1, 1, "a".into(), "a".into(), 1);
        }
    }
    assert_eq!(paths(|| Wide::default().edit()), ["2", "64", "70.1"]);
}

#[test]
fn every_field_of_a_small_state_is_compared() {
    #[derive(Default, Model)]
    struct Small {
        free: Vec<u8>,
        #[model(as = _)]
        pair: (u8, u32),
        name: String,
        flag: Option<bool>,
    }
    impl Small {
        #[frame(free)]
        fn edit(&mut self, edit: impl FnOnce(&mut Self)) {
            self.free.push(1);
            edit(self);
        }
    }
    for len in [0, 1, 80, 89, 90, 91, 256, 300] {
        let mut small = Small { name: "a".repeat(len), ..Small::default() };
        small.edit(|_| ());
        assert_eq!(
            changes(|| small.edit(|small| (small.pair.0, small.flag) = (1, Some(true)))),
            ["pair.0: 0 -> 1", "flag: None -> Some(true)"]
        );
        assert_eq!(paths(|| small.edit(|small| small.name.push_str(&"a".repeat(256)))), ["name"]);
        assert_eq!(paths(|| small.edit(|small| small.name.truncate(len))), ["name"]);
    }
}

#[test]
fn a_raw_pointer_behind_an_alias() {
    type Cursor = *mut u8;
    #[derive(Model)]
    struct Buffer(Vec<u8>, u8, #[model(skip)] Cursor);
    fn write(cursor: Cursor) {
        // SAFETY: it points into the vector, which is alive.
        unsafe { cursor.write(1) }
    }
    impl Buffer {
        #[frame(1)]
        fn advance(&mut self) {
            write(self.2);
        }
    }
    let mut bytes = vec![0];
    let cursor = bytes.as_mut_ptr();
    assert_eq!(paths(|| Buffer(bytes, 0, cursor).advance()), ["0[0]"]);
}

#[test]
fn a_private_field_whose_name_leads_through_a_deref() {
    mod private {
        #[derive(Default, frame_assert::Model)]
        pub struct Wrapper(u8, pub (u8,));
        impl std::ops::Deref for Wrapper {
            type Target = (u8,);
            fn deref(&self) -> &(u8,) {
                &self.1
            }
        }
        impl std::ops::DerefMut for Wrapper {
            fn deref_mut(&mut self) -> &mut (u8,) {
                &mut self.1
            }
        }
    }
    impl private::Wrapper {
        #[frame_assert::observer]
        fn set(&mut self) {
            self.0 = 1;
        }
    }
    assert_eq!(paths(|| private::Wrapper::default().set()), ["1.0"]);
}
