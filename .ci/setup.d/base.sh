# shellcheck shell=bash
debian chromium fonts-noto-cjk iproute2 libfaketime nftables shellcheck
conda node22 nodejs=22 actionlint
# Not `npm ci`: the lock file lacks one peer's programs for other platforms, which that insists on.
npm install --no-save --ignore-scripts --loglevel error
