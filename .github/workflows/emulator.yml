# Runs scripts/check-phone on Android emulators.
name: Emulator

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the tools
        run: |
          sudo apt-get update && sudo apt-get install -y apksigner zipalign
          rustup target add x86_64-unknown-linux-musl
          source scripts/env.sh
          python3 -m venv "$HUAHUA_CACHE/zig"
          "$HUAHUA_CACHE/zig/bin/pip" install ziglang cargo-zigbuild
      - name: Build the APK and the host
        run: |
          apk-shell/build x86_64
          cargo build --locked --package huahua-host
          mkdir dist
          cp apk-shell/out/huahua-x86_64.apk target/debug/huahua-host dist/
      - uses: actions/upload-artifact@v4
        with:
          name: emulator-build
          path: dist
          if-no-files-found: error

  check:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        api: [28, 30, 33, 35]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: emulator-build
          path: dist
      - name: Prepare
        run: |
          chmod +x dist/huahua-host
          sudo chmod a+rw /dev/kvm
          mkdir phone-check
      - uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api }}
          arch: x86_64
          target: google_apis
          # With animations, as on a phone: waiting for the screen to settle is part of the check.
          disable-animations: false
          script: scripts/check-phone dist/huahua-x86_64.apk --host dist/huahua-host >phone-check/report.md
      - name: Show the report
        if: ${{ !cancelled() }}
        run: tee -a "$GITHUB_STEP_SUMMARY" <phone-check/report.md
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report-api-${{ matrix.api }}
          path: phone-check
