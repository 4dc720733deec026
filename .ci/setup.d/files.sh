# shellcheck shell=bash
# exFAT stands in for shared storage in tests. The rest are for the benchmarks.
debian exfat-fuse exfatprogs curl nginx-light ripgrep
