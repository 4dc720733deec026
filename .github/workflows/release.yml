# Builds the release files. On a tag it also drafts a release; it publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  host:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin-x64, runner: macos-15, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64, runner: windows-2022, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
      PLATFORM: ${{ matrix.platform }}
      CC_aarch64_unknown_linux_musl: musl-gcc
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - name: Build
        run: |
          rustup target add "$TARGET"
          cargo build --release --locked --package huahua-host --target "$TARGET"
          cp "target/$TARGET/release/huahua-host$SUFFIX" "huahua-host-$PLATFORM$SUFFIX"
      - name: Check that it runs
        if: matrix.platform != 'darwin-x64'
        run: '"./huahua-host-$PLATFORM$SUFFIX" prepare'
      - name: Make the MCPB bundle
        if: matrix.platform != 'darwin-x64'
        run: '"./huahua-host-$PLATFORM$SUFFIX" bundle "huahua-$PLATFORM.mcpb"'
      - uses: actions/upload-artifact@v4
        with:
          name: host-${{ matrix.platform }}
          path: |
            huahua-host-${{ matrix.platform }}${{ matrix.suffix }}
            huahua-${{ matrix.platform }}.mcpb
          if-no-files-found: error

  phone:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the tools
        run: |
          sudo apt-get update && sudo apt-get install -y apksigner zipalign
          rustup target add aarch64-unknown-linux-musl
          source scripts/env.sh
          python3 -m venv "$HUAHUA_CACHE/zig"
          "$HUAHUA_CACHE/zig/bin/pip" install ziglang cargo-zigbuild
      - name: Build the daemon
        run: |
          mkdir dist
          cp "$(scripts/build-daemon aarch64)" dist/huahua-daemon-android-arm64
      - name: Build the APK
        env:
          KEYSTORE_BASE64: ${{ secrets.HUAHUA_KEYSTORE_BASE64 }}
          HUAHUA_KEYSTORE_PASSWORD: ${{ secrets.HUAHUA_KEYSTORE_PASSWORD }}
          HUAHUA_ELF: dist/huahua-daemon-android-arm64
        run: |
          if [[ -n $KEYSTORE_BASE64 ]]; then
            export HUAHUA_KEYSTORE="$RUNNER_TEMP/release.p12"
            base64 --decode <<<"$KEYSTORE_BASE64" >"$HUAHUA_KEYSTORE"
          elif [[ $GITHUB_REF_TYPE == tag ]]; then
            echo "::error::Set the secret HUAHUA_KEYSTORE_BASE64: no update installs over an APK with a throwaway key"
            exit 1
          fi
          apk-shell/build
          cp apk-shell/out/huahua.apk dist/
      - uses: actions/upload-artifact@v4
        with:
          name: phone
          path: dist
          if-no-files-found: error

  release:
    needs: [host, phone]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Pack for npm
        run: |
          builds=()
          for program in dist/huahua-host-*; do
            name=$(basename "$program" .exe)
            builds+=("${name#huahua-host-}=$program")
          done
          node host-adapter/npm/pack.js --out dist "${builds[@]}"
          cd dist && sha256sum huahua* >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes --verify-tag dist/*
