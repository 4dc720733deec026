//! Tells which controls pay, erase, grant or send.
