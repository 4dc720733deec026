//! What a real phone does that an ideal one does not.
