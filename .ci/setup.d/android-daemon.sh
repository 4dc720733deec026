# shellcheck shell=bash
debian qemu-user-static busybox-static unzip
pypi zig ziglang cargo-zigbuild
conda rust-src --no-deps "rust-src=$(rustc -V | cut -d' ' -f2)"
