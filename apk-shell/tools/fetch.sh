# shellcheck shell=bash
# Google's Android tools, from Maven instead of the SDK. Run from apk-shell.

# shellcheck source=scripts/env.sh
source ../scripts/env.sh

die() {
    echo "apk-shell: $*" >&2
    exit 1
}

# need PROGRAM...
need() {
    local program
    for program; do
        command -v "$program" >/dev/null ||
            die "$program is missing: run .ci/setup, or see docs/android.md"
    done
}

TOOLS="$HUAHUA_CACHE/android-tools/$(cksum <tools/pom.xml | cut -d' ' -f1)"

# fetch PROFILE...: puts the jars of each profile of pom.xml in $TOOLS/PROFILE.
fetch() {
    local profile draft archive
    for profile; do
        [[ -d $TOOLS/$profile ]] && continue
        need mvn unzip
        mkdir -p "$TOOLS"
        draft=$(mktemp -d "$TOOLS/draft.XXXXXX")
        local copy=(mvn -q -B -f tools/pom.xml "-DoutputDirectory=$draft" -Dmdep.prependGroupId
            org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies)
        # A mirror may have everything; Maven Central lacks what only Google publishes.
        "${copy[@]}" -P "$profile" >/dev/null || "${copy[@]}" -P "$profile,google" >&2
        for archive in "$draft"/*.aar; do
            [[ -f $archive ]] && unzip -p "$archive" classes.jar >"${archive%.aar}.jar"
        done
        [[ $profile == aapt2 ]] && unzip -q "$draft"/*.jar aapt2 -d "$draft"
        mv -T "$draft" "$TOOLS/$profile" 2>/dev/null || rm -r "$draft"
    done
}

# jars PROFILE...: their jars, as a class path.
jars() {
    local profile found=()
    for profile; do
        found+=("$TOOLS/$profile"/*.jar)
    done
    (IFS=: && echo "${found[*]}")
}
