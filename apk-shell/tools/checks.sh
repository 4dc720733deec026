# shellcheck shell=bash
# Static checks of the APK and its source. Run from apk-shell, after compile.sh.

MAX_APK_BYTES=12000000

# check_apk APK
check_apk() {
    need dexdump
    local apk=$1 badging fact defined class
    apksigner verify --min-sdk-version "$MIN_API" "$apk"
    zipalign -c -p 4 "$apk"
    (($(stat -c %s "$apk") <= MAX_APK_BYTES)) || die "the APK is over $MAX_APK_BYTES bytes"

    badging=$("$TOOLS/aapt2/aapt2" dump badging "$apk")
    for fact in "package: name='app.huahua'" "dkVersion:'$MIN_API'" "native-code: 'arm64-v8a'" \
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
