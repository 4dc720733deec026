//! The `clipboard` pack.

super::tools! {
    /// The text on the phone's clipboard, unless it is marked sensitive.
    ClipboardGet("clipboard_get", CLIPBOARD, Reads) {
        /// Characters to skip
        offset: Option<usize>,
    }

    /// Put text on the phone's clipboard. Empty text clears it.
    ClipboardSet("clipboard_set", CLIPBOARD, Alters) {
        #[schemars(length(max = 100000))]
        text: String,
    }
}
