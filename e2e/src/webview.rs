//! The app's browser on the virtual phone.
