//! Numbers as people read them.

use std::time::Duration;

/// `1234567` as `1,234,567`.
pub(crate) fn count(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// A time in microseconds or milliseconds, in ASCII, which is all that the window's font has.
pub(crate) fn time(time: Duration) -> String {
    match time.as_secs_f64() * 1e6 {
        micros @ ..1000.0 => format!("{micros:.1} us"),
        micros => format!("{:.2} ms", micros / 1000.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_by_thousands() {
        assert_eq!([0, 999, 1000, 20_004_050].map(count), ["0", "999", "1,000", "20,004,050"]);
    }

    #[test]
    fn times_change_unit_at_a_millisecond() {
        assert_eq!([12_340, 16_700_000].map(Duration::from_nanos).map(time), ["12.3 us", "16.70 ms"]);
    }
}
