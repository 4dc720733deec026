//! Volatile figures: clocks and progress, which advance while the screen means the same.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

/// A clock such as `9:41` or `01:02.35`, or a gauge such as `41%`, `3.2 MB` or `5 s`.
static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"(?<clock>[0-9]+(?::[0-9]{2})+)(?:[.,][0-9]+)?";
    let units = r"%|秒|分钟|(?:[kKMG]i?B|s|secs?|seconds?|mins?|minutes?)(?-u:\b)";
    let gauge = format!(r"[0-9]+(?:[.,][0-9]+)?[ \u{{a0}}\u{{202f}}]?(?:{units})");
    Regex::new(&format!("{clock}|{gauge}")).expect("the pattern is valid")
});

static COUNT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9]+( ?/ ?| of )([0-9]+)").expect("the pattern is valid"));

/// The text without the first number of each `3/10` or `3 of 10`.
pub(super) fn without_counts(text: &str) -> String {
    COUNT.replace_all(text, "$1$2").into_owned()
}

/// The text without the figures that move by themselves.
pub(crate) fn stable_text(text: &str) -> Cow<'_, str> {
    if text.bytes().any(|byte| byte.is_ascii_digit()) {
        FIGURE.replace_all(text, "\0")
    } else {
        text.into()
    }
}

/// Whether the texts are the same but for clocks that could have ticked this far meanwhile, and
/// for gauges if those `may_move`. An alarm whose row turns from 07:00 to 08:00 has changed.
pub(crate) fn same_but_for_ticks(
    before: &str,
    after: &str,
    elapsed: Duration,
    may_move: bool,
) -> bool {
    let reading = |clock: &str| {
        let fields = clock.split(':').map(|field| field.parse().unwrap_or(0));
        fields.fold(0_u64, |sum, field| sum.saturating_mul(60).saturating_add(field))
    };
    let ticked = |was: &str, is: &str| {
        let wrapped =
            [("12:59", "1:00"), ("12:59", "01:00"), ("23:59", "00:00"), ("23:59", "0:00")];
        reading(was).abs_diff(reading(is)) <= elapsed.as_secs() + 2 || wrapped.contains(&(was, is))
    };
    before == after
        || stable_text(before) == stable_text(after)
            && FIGURE.captures_iter(before).zip(FIGURE.captures_iter(after)).all(
                |(was, is)| match (was.name("clock"), is.name("clock")) {
                    (Some(was), Some(is)) => ticked(was.as_str(), is.as_str()),
                    _ => may_move || was[0] == is[0],
                },
            )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_figure_that_moves_by_itself_counts_as_the_same() {
        let same = |before, after| same_but_for_ticks(before, after, Duration::from_secs(3), true);
        assert!(same("Call · 00:58", "Call · 01:01"));
        assert!(same("现在 9:59:59", "现在 10:00:00"));
        assert!(same("00:12.34", "00:13.90") && same("23:59", "00:00"));
        assert!(same("map.zip · 41% · 900 kB", "map.zip · 57% · 1.2 MB"));
        assert!(same("Skip in 5s", "Skip in 2s"));
        assert!(!same("Alarm 07:00", "Alarm 08:00"));
        assert!(!same("Order 17", "Order 18") && !same("Delete 2 songs", "Delete 9 songs"));
        assert!(!same_but_for_ticks("Tip 10%", "Tip 20%", Duration::ZERO, false));
    }
}
