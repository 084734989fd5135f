name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The tests use Debian's Chromium and servers.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    env:
      HUSHGATE_BUILD_CACHE: /var/cache/hushgate-build
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: /var/cache/hushgate-build
          key: linux-${{ hashFiles('Cargo.lock') }}
          restore-keys: linux-
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  macos:
    strategy:
      fail-fast: false
      matrix:
        # The oldest that Hushgate supports, and the newest.
        system: [macos-14, macos-26]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/hushgate-build
          key: ${{ matrix.system }}-${{ hashFiles('Cargo.lock') }}
          restore-keys: ${{ matrix.system }}-
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: make lint
      - run: make test
      - run: make dist
      - uses: actions/upload-artifact@v4
        with:
          name: hushgate-${{ matrix.system }}
          path: dist/*.tar.gz
