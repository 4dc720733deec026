//! Files on real mounts, which takes root, and hosted pages in Chromium.

#[allow(dead_code, reason = "the product's tests use all of it")]
#[path = "../../product/files/fixture.rs"]
mod fixture;
mod mounts;
mod pages;
