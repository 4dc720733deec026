//! Keeps the trash within its quota, by evicting items that are old enough.

use std::path::Path;

use huahua_protocol::tools::files::{TOO_LARGE, TRASH_FULL};
use huahua_protocol::{Failure, now_ms, say};

use super::{KEPT_MS, TrashItem};
use crate::files::Files;
use crate::files::history::Recorder;
use crate::text::{from_root, shown, size};

const MAX_ITEMS: u64 = 50_000;

impl Files {
    /// The old items that have to go for `count` more of `bytes` in all to fit. Fails if they
    /// cannot fit. `path` names them in that failure.
    pub(in crate::files) fn room_in_trash(
        &self,
        path: &Path,
        bytes: u64,
        count: u64,
    ) -> Result<Vec<TrashItem>, Failure> {
        let settings = self.settings()?;
        if !settings.trash {
            return Ok(Vec::new());
        }
        let quota = settings.trash_quota();
        let (path, needed, limit) = (shown(path), size(bytes), size(quota));
        if bytes > quota {
            let detail = say!(
                "{path} has {needed}, and the trash holds {limit}. Delete it with permanent set, or \
                 have the owner raise the quota.",
                "{path} 有 {needed}，而回收站只能容纳 {limit}。请调大回收站的容量，或将它永久删除。"
            );
            return Err(Failure::new(TOO_LARGE, detail));
        }
        let (held_items, held_bytes): (i64, i64) = self.store.read(|db| {
            db.prepare_cached("SELECT items, bytes FROM trash_totals")?
                .query_row([], |row| row.try_into())
        })?;
        let mut excess_items = (held_items.unsigned_abs() + count).saturating_sub(MAX_ITEMS);
        let mut excess_bytes = (held_bytes.unsigned_abs() + bytes).saturating_sub(quota);
        let mut leaving = Vec::new();
        self.store.read(|db| {
            let sql =
                "SELECT * FROM trash WHERE at_ms <= ? AND reason != 'replacing' ORDER BY rowid";
            let mut query = db.prepare_cached(sql)?;
            let mut old = query.query_map([now_ms() - KEPT_MS], TrashItem::from_row)?;
            while excess_items + excess_bytes > 0
                && let Some(item) = old.next().transpose()?
            {
                excess_items = excess_items.saturating_sub(1);
                excess_bytes = excess_bytes.saturating_sub(item.bytes);
                leaving.push(item);
            }
            Ok(())
        })?;
        if excess_items + excess_bytes == 0 {
            return Ok(leaving);
        }
        let held = size(held_bytes.unsigned_abs());
        let detail = say!(
            "The trash has no room for {path} ({needed}), so nothing was changed. It holds {held} of \
             {limit} in {held_items} items, and keeps each for 7 days. Have the owner empty it or raise \
             the quota, or delete with permanent set.",
            "回收站放不下 {path}（{needed}），因此没有改动。回收站已用 {held}（上限 {limit}），共 \
             {held_items} 项，每项至少保留 7 天。请清空回收站或调大它的容量。"
        );
        Err(Failure::new(TRASH_FULL, detail))
    }

    pub(super) fn evict(&self, item: &TrashItem, recorder: &Recorder) -> Result<(), Failure> {
        let (path, bytes) = (from_root(&item.path, self.first_root().as_deref()), size(item.bytes));
        let summary = say!(
            "The trash was full, so {path} ({bytes}) was deleted for good after more than 7 days",
            "回收站已满，存放超过 7 天的 {path}（{bytes}）已被永久删除"
        );
        let record = recorder.journal_record()?.journal().begin_for_owner("evict", summary);
        record.enter()?;
        let purged = self.purge(item);
        record.finish(purged.as_ref().err().map(|failure| &failure.code));
        purged
    }
}
