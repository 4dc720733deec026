# shellcheck shell=bash
# Static checks of the APK and its source. Run from apk-shell, after compile.sh.

MAX_APK_BYTES=12000000

# check_apk APK ABI
check_apk() {
    need dexdump
    local apk=$1 badging fact defined class
    apksigner verify --min-sdk-version "$MIN_API" "$apk"
    zipalign -c -p 4 "$apk"
    (($(stat -c %s "$apk") <= MAX_APK_BYTES)) || die "the APK is over $MAX_APK_BYTES bytes"

    badging=$("$TOOLS/aapt2/aapt2" dump badging "$apk")
    for fact in "package: name='app.huahua'" "dkVersion:'$MIN_API'" "native-code: '$2'" \
        "targetSdkVersion:'$TARGET_API'" "launchable-activity:" "application-label-zh:"; do
        [[ $badging == *"$fact"* ]] || die "aapt2 does not report $fact"
    done
    [[ $badging != *application-debuggable* ]] || die "the APK is debuggable"

    unzip -q -o "$apk" classes.dex -d out
    defined=$(dexdump out/classes.dex | sed -n "s/^ *Class descriptor *: 'L\(.*\);'/\1/p" | tr / .)
    for class in $(manifest_classes "$apk"); do
        grep -qxF "${class/#./app.huahua.}" <<<"$defined" || die "the dex lacks $class"
    done

    check_references out/classes.dex
    echo "The APK is sound: $(stat -c %s "$apk") bytes."
}

manifest_classes() {
    "$TOOLS/aapt2/aapt2" dump xmltree --file AndroidManifest.xml "$1" | awk -F'"' '
        /E: / { component = /E: (application|activity|service|receiver|provider) / }
        component && /:name\(/ { print $2; found = 1 }
        END { if (!found) print "any-component" }'
}

# check_references DEX: all that it uses is in the platform, and in API 28 unless an ApiNN class
# uses it. Without the SDK, Lint's own check of this is silent.
check_references() {
    fetch r8 "api$MIN_API"
    local java8="$HUAHUA_CACHE/java8/jre/lib"
    [[ -f $java8/rt.jar ]] || die "Java 8's library is missing: run .ci/setup"
    java "${QUICK_JVM[@]}" -cp "$(jars r8)" tools/ApiCheck.java \
        "$1" "$java8" "$(jars "api$MIN_API")" "$(jars "api$TARGET_API")"
}

# check_public_api CLASSES: they use nothing that Android hides from apps. The platform jar that
# they are compiled against has the hidden APIs too, so the compiler cannot tell.
check_public_api() {
    fetch sniffer shizuku
    java "${QUICK_JVM[@]}" -cp "$(jars sniffer)" tools/HiddenApiCheck.java \
        "$TOOLS"/sniffer/*.signature "$1" "$TOOLS"/shizuku/*.jar
}

# Each check has to fail on a fault that is planted for it.
check_the_checks() {
    rm -rf out/planted
    javac_strict -cp "$(jars "api$TARGET_API")" -d out/planted tools/planted/HiddenCalls.java
    local found call
    found=$(check_public_api out/planted 2>&1) && die "the check for hidden APIs is blind"
    for call in SystemProperties getUserId; do
        [[ $found == *"$call"* ]] || die "the check for hidden APIs misses $call: $found"
    done

    # A copy of the daemon in which every segment claims an alignment of 4 KB.
    unzip -p out/huahua.apk lib/arm64-v8a/libhuahua_daemon.so >out/planted/daemon
    local segment
    for ((segment = 0; segment < $(od -An -tu2 -j56 -N2 out/planted/daemon); segment++)); do
        printf '\0\020\0\0' |
            dd of=out/planted/daemon bs=1 seek=$((64 + 56 * segment + 48)) conv=notrunc status=none
    done
    found=$(java "${QUICK_JVM[@]}" tools/ElfCheck.java out/planted/daemon aarch64 2>&1) || true
    [[ $found == *"16 KB"* ]] || die "the check of the daemon's alignment is blind"
}

lint() {
    fetch lint
    cat >out/lint-project.xml <<XML
<project>
  <root dir="$PWD" />
  <module name="huahua" android="true" library="false" compile-sdk-version="$TARGET_API"
      javaLanguage="17" desugar="full">
    <manifest file="AndroidManifest.xml" />
    $(find src -name '*.java' -printf '<src file="%p" />\n')
    $(find out/generated -name '*.java' -printf '<src file="%p" generated="true" />\n')
    $(find res -type f -printf '<resource file="%p" />\n')
    <classes dir="out/classes" />
    <classpath jar="$(platform_jar)" />
    $(printf '<classpath jar="%s" />\n' "$TOOLS"/shizuku/*.jar)
  </module>
</project>
XML
    java "${QUICK_JVM[@]}" -cp "$(jars lint)" com.android.tools.lint.Main --offline --quiet \
        --exitcode -Werror --config tools/lint.xml --project out/lint-project.xml
}
