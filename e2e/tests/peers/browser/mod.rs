//! The browser's tools against a real Chromium: directly, and through the bridge's relay.

mod asking;
mod bench;
mod block;
mod saving;
mod secure;
mod site;
mod tools;
mod trouble;

/// Declares the same tests for each back end. A test's checks share one browser.
macro_rules! suite {
    ($($module:ident: $backend:ident),+) => {
        $(mod $module {
            use super::bench::{Backend, Bench};

            #[test]
            fn the_tools_work() {
                Bench::start(Backend::$backend).run(&[super::tools::CHECKS, super::saving::CHECKS, super::secure::CHECKS].concat());
            }

            #[test]
            fn the_owner_is_asked_rarely_and_about_the_right_things() {
                Bench::start(Backend::$backend).run(super::asking::CHECKS);
            }

            #[test]
            fn trouble_gets_a_clear_result() {
                Bench::start(Backend::$backend).run(super::trouble::CHECKS);
            }

            #[test]
            fn private_addresses_are_blocked() {
                Bench::start(Backend::$backend).run(super::block::CHECKS);
            }
        })+
    };
}

suite!(chromium: Chromium, webviews: WebViews);
