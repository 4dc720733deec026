# shellcheck shell=bash
# The steps that `build` and `test` share. Run from apk-shell.

# shellcheck source=apk-shell/tools/fetch.sh
source tools/fetch.sh

export MIN_API=28
TARGET_API=35
# These runs are short, and the optimising compiler would cost more than it saves.
QUICK_JVM=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)

# The SDK's jar is preferred because it lacks the hidden APIs, which Maven's has.
platform_jar() {
    local sdk="${ANDROID_HOME:-}/platforms/android-$TARGET_API/android.jar"
    if [[ -f $sdk ]]; then echo "$sdk"; else jars "api$TARGET_API"; fi
}

# javac_strict ARGUMENT...: with every warning an error, but for those about others' class files.
javac_strict() {
    javac "${QUICK_JVM[@]/#/-J}" --release 17 -encoding UTF-8 -proc:none \
        -Xlint:all,-classfile -Werror "$@"
}

# Makes out/resources.apk and out/classes.
compile_app() {
    need java javac
    fetch aapt2 "api$TARGET_API" shizuku
    rm -rf out/generated out/classes
    mkdir -p out/generated out/classes

    local version major minor patch sources
    version=$(sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)
    IFS=.- read -r major minor patch _ <<<"$version"
    "$TOOLS/aapt2/aapt2" compile --dir res -o out/resources.zip
    "$TOOLS/aapt2/aapt2" link -I "$(platform_jar)" --manifest AndroidManifest.xml \
        --version-name "$version" --version-code $((major * 1000000 + minor * 1000 + patch)) \
        --java out/generated -o out/resources.apk out/resources.zip

    mapfile -t sources < <(find src out/generated -name '*.java')
    javac_strict -cp "$(platform_jar):$(jars shizuku)" -d out/classes "${sources[@]}"
}
