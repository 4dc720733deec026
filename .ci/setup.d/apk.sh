# shellcheck shell=bash
debian apksigner dexdump unzip zip zipalign
command -v mvn >/dev/null || debian default-jdk-headless maven
# Its class library stands for that of Android 9, in the check for calls that are too new.
conda java8 --no-deps openjdk=8
apk-shell/test --fetch
