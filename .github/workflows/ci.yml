name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An old C library, so that the binary runs on most systems.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm", binary: ashfield, asset: ashfield-linux-x86_64 }
          - { os: macos-latest, binary: ashfield, asset: ashfield-macos-arm64 }
          - { os: windows-latest, binary: ashfield.exe, asset: ashfield-windows-x86_64.exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.asset }}
      - if: runner.os != 'Linux'
        run: scripts/test-without-adapter
      - run: cargo build --release --locked
      - run: cp "target/release/${{ matrix.binary }}" "${{ matrix.asset }}"
      - name: Run the R-pentomino to its end
        run: |
          "./${{ matrix.asset }}" run r-pentomino --gens 1103 --engine cpu --json | grep '"population":116,'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.asset }}
          path: ${{ matrix.asset }}

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: binaries
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" binaries/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
