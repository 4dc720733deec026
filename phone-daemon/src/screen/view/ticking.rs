//! Tells a clock that has moved on from a text that has changed.

use std::ops::Range;
use std::time::Duration;

/// The text with every time of day or timer taken out.
pub(super) fn without_clocks(text: &str) -> String {
    let (mut rest, mut end) = (String::with_capacity(text.len()), 0);
    for clock in clocks(text) {
        rest += &text[end..clock.start];
        rest.push(':');
        end = clock.end;
    }
    rest + &text[end..]
}

/// Whether the texts are the same but for clocks that could have ticked this far meanwhile.
/// An alarm list whose row turns from 07:00 to 08:00 has changed; a running timer has not.
pub(crate) fn same_but_for_ticks(before: &str, after: &str, elapsed: Duration) -> bool {
    let reading = |clock: &str| {
        let fields = clock.split(':').map(|field| field.parse().unwrap_or(0));
        fields.fold(0_u64, |sum, field| sum.saturating_mul(60).saturating_add(field))
    };
    without_clocks(before) == without_clocks(after)
        && clocks(before).zip(clocks(after)).all(|(was, is)| {
            reading(&before[was]).abs_diff(reading(&after[is])) <= elapsed.as_secs() + 2
        })
}

/// The runs of digits and colons that read like `9:41` or `01:02:03`.
fn clocks(text: &str) -> impl Iterator<Item = Range<usize>> {
    let runs =
        text.split(|c: char| !c.is_ascii_digit() && c != ':').map(|run| run.trim_matches(':'));
    runs.filter(|run| run.contains(':') && run.split(':').skip(1).all(|field| field.len() == 2))
        .map(|run| {
            let start = run.as_ptr().addr() - text.as_ptr().addr();
            start..start + run.len()
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clock_within_reach_counts_as_the_same() {
        let same = |before, after| same_but_for_ticks(before, after, Duration::from_secs(3));
        assert!(same("Call · 00:58", "Call · 01:01"));
        assert!(same("现在 9:59:59", "现在 10:00:00"));
        assert!(!same("Alarm 07:00", "Alarm 08:00"));
        assert!(!same("Order 17", "Order 18"));
    }
}
