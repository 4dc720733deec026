//! The packs for apps, notifications and the clipboard.
