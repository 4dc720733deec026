//! Controls that pay, erase, grant or send.
