# shellcheck shell=bash
# Android's shell, which the tests of the command reader run beside sh and bash.
debian mksh
