# shellcheck shell=bash
debian chromium fonts-noto-cjk iproute2 libfaketime nftables shellcheck
conda node22 nodejs=22 actionlint
npm ci --ignore-scripts --silent
