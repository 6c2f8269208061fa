//! Other crates' values with no parts. Two that are equal have one model, as keys must.

use crate::impls::leaves::{array, debug, leaves};
use crate::model::Model;
use crate::model::shape::Scalar;
use crate::schema::{ALL_FACTS, Leaf, Order, Schema, leaf};

/// Models each type as one integer, which sorts as it does, and from which it is shown.
macro_rules! numbered {
    ($($ty:ty $([$($generics:tt)*])?: |$value:ident| $number:expr, |$from:ident| $back:expr;)*) => {leaves! {$(
        $ty $(where [$($generics)*])?, Scalar<$ty>, &Schema::Leaf(Leaf {
            order: Order::Signed,
            ..leaf(concat!(":", stringify!($ty)), Some(16), |bytes, out| {
                let $from = i128::from_ne_bytes(array(bytes));
                let back = || $back;
                if let Some(value) = back() {
                    debug(value, out);
                }
            })
        }), |self, walk| {
            let $value = self;
            let number: i128 = $number;
            number.walk(walk);
        };
    )*}};
}

#[cfg(feature = "uuid")]
numbered! {
    uuid::Uuid: |id| i128::MIN.wrapping_add_unsigned(id.as_u128()), |number| Some(uuid::Uuid::from_u128(number.abs_diff(i128::MIN)));
}

#[cfg(feature = "rust_decimal")]
numbered! {
    rust_decimal::Decimal: |decimal| {
        let decimal = decimal.normalize();
        decimal.mantissa() + (i128::from(decimal.scale()) << 100)
    }, |number| {
        let scale = (number + (1 << 99)) >> 100;
        rust_decimal::Decimal::try_from_i128_with_scale(number - (scale << 100), scale.try_into().ok()?).ok()
    };
}

#[cfg(feature = "chrono")]
mod of_chrono {
    use chrono::{
        DateTime, Datelike, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone, Timelike,
        Weekday,
    };

    use super::{ALL_FACTS, Leaf, Model, Order, Scalar, Schema, array, debug, leaf, leaves};

    /// The nanoseconds have the low half to themselves, for a leap second has a billion more.
    fn join(seconds: i64, nanoseconds: u32) -> i128 {
        i128::from(seconds) << 64 | i128::from(nanoseconds)
    }

    fn split<T: TryFrom<i128>>(number: i128) -> Option<(T, u32)> {
        Some(((number >> 64).try_into().ok()?, (number & i128::from(u64::MAX)).try_into().ok()?))
    }

    fn instant(number: i128) -> Option<DateTime<chrono::Utc>> {
        let (seconds, nanoseconds) = split(number)?;
        DateTime::from_timestamp(seconds, 0)?.with_nanosecond(nanoseconds)
    }

    numbered! {
        DateTime<Zone> [Zone: TimeZone]: |time| join(time.timestamp(), time.timestamp_subsec_nanos()), |number| instant(number);
        NaiveDateTime: |time| join(time.and_utc().timestamp(), time.nanosecond()), |number| Some(instant(number)?.naive_utc());
        NaiveTime: |time| join(time.num_seconds_from_midnight().into(), time.nanosecond()), |number| Some(instant(number)?.time());
        NaiveDate: |date| date.num_days_from_ce().into(), |days| NaiveDate::from_num_days_from_ce_opt(days.try_into().ok()?);
        TimeDelta: |delta| i128::from(delta.num_seconds()) * 1_000_000_000 + i128::from(delta.subsec_nanos()),
            |nanoseconds| TimeDelta::new(nanoseconds.div_euclid(1_000_000_000).try_into().ok()?, nanoseconds.rem_euclid(1_000_000_000).try_into().ok()?);
        FixedOffset: |offset| offset.local_minus_utc().into(), |seconds| FixedOffset::east_opt(seconds.try_into().ok()?);
        Weekday: |day| day.num_days_from_monday().into(), |number| Weekday::try_from(u8::try_from(number).ok()?).ok();
        Month: |month| month.number_from_month().into(), |number| Month::try_from(u8::try_from(number).ok()?).ok();
    }
}

#[cfg(feature = "time")]
mod of_time {
    use time::{Date, Duration, Month, OffsetDateTime, PrimitiveDateTime, Time, UtcDateTime, UtcOffset, Weekday};

    use super::{ALL_FACTS, Leaf, Model, Order, Scalar, Schema, array, debug, leaf, leaves};

    fn duration(nanoseconds: i128) -> Option<Duration> {
        Some(Duration::new(
            (nanoseconds / 1_000_000_000).try_into().ok()?,
            (nanoseconds % 1_000_000_000).try_into().ok()?,
        ))
    }

    numbered! {
        OffsetDateTime: |time| time.unix_timestamp_nanos(), |number| OffsetDateTime::from_unix_timestamp_nanos(number).ok();
        UtcDateTime: |time| time.unix_timestamp_nanos(), |number| UtcDateTime::from_unix_timestamp_nanos(number).ok();
        PrimitiveDateTime: |time| time.as_utc().unix_timestamp_nanos(), |number| UtcDateTime::from_unix_timestamp_nanos(number).ok().map(|time| time.date().with_time(time.time()));
        Time: |time| (*time - Time::MIDNIGHT).whole_nanoseconds(), |number| Some(Time::MIDNIGHT + duration(number)?);
        Date: |date| date.to_julian_day().into(), |day| Date::from_julian_day(day.try_into().ok()?).ok();
        Duration: |duration| duration.whole_nanoseconds(), |number| duration(number);
        UtcOffset: |offset| offset.whole_seconds().into(), |seconds| UtcOffset::from_whole_seconds(seconds.try_into().ok()?).ok();
        Weekday: |day| day.number_days_from_monday().into(), |number| Some(Weekday::Monday.nth_next(number.try_into().ok()?));
        Month: |month| u8::from(*month).into(), |number| Month::try_from(u8::try_from(number).ok()?).ok();
    }
}
