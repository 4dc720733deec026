# shellcheck shell=bash
debian busybox-static unzip
# Debian 12's qemu lacks IP_MULTICAST_IF, without which mDNS stays silent.
conda qemu qemu-execve-aarch64=10
pypi zig ziglang cargo-zigbuild
conda rust-src --no-deps "rust-src=$(rustc -V | cut -d' ' -f2)"
