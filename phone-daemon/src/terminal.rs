//! The owner's terminal.
