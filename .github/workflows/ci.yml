name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  platform:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo test --workspace --locked --no-fail-fast
      - name: Build the archive, and try the binary in it
        if: ${{ !cancelled() }}
        run: python -m tools.packaging.installs --only archive
      - uses: actions/upload-artifact@v4
        with:
          name: tracer-${{ matrix.os }}
          path: target/dist/

  everything:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: .ci/run
      - run: cargo build --release --locked
      - run: TRACER="$PWD/target/release/tracer" tests/faults/run
