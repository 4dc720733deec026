# shellcheck shell=bash
# Where `.ci/setup` puts the tools that are not the system's.
export HUAHUA_CACHE="${HUAHUA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/huahua}"
