//! Reads MCPBox's `stats.json`.

use std::collections::BTreeMap;

use huahua_protocol::Failure;
use jiff::civil::Date;
use serde::Deserialize;

use crate::stats::Totals;

pub(crate) fn read_totals(json: &str) -> Result<Totals, Failure> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct StatsFile {
        first_at: i64,
        server_starts: u64,
        server_millis: u64,
        requests_total: u64,
        requests: BTreeMap<String, u64>,
    }
    let file: StatsFile = serde_json::from_str(json)
        .map_err(|error| Failure::invalid(format!("This is not MCPBox's stats.json: {error}.")))?;
    let is_day = |day: &str| day.parse::<Date>().is_ok_and(|date| date.to_string() == day);
    Ok(Totals {
        first_at_ms: (file.first_at > 0).then_some(file.first_at),
        starts: file.server_starts,
        running_ms: file.server_millis,
        requests: file.requests_total,
        days: file.requests.into_iter().filter(|(day, _)| is_day(day)).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_by_the_larger_value_and_only_once() {
        let theirs = read_totals(
            r#"{"_type":"mcpbox.stats","firstAt":5,"serverStarts":2,"serverMillis":900,
                "requestsTotal":7,"requests":{"2026-01-01":3,"2026-01-02":4,"soon":9}}"#,
        )
        .unwrap();
        let days = |counts: &[(&str, u64)]| counts.iter().map(|&(d, n)| (d.into(), n)).collect();
        let mut ours = Totals {
            first_at_ms: Some(8),
            starts: 6,
            running_ms: 100,
            requests: 6,
            days: days(&[("2026-01-02", 5), ("2026-01-03", 1)]),
        };
        let merged = Totals {
            first_at_ms: Some(5),
            starts: 6,
            running_ms: 900,
            requests: 9,
            days: days(&[("2026-01-01", 3), ("2026-01-02", 5), ("2026-01-03", 1)]),
        };
        for _ in 0..2 {
            ours.merge(theirs.clone());
            assert_eq!(ours, merged);
        }
    }
}
