#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| huahua_daemon::fuzzing::web_text(data));
