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
    timeout-minutes: 60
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
        env:
          ASHFIELD_SHADER_FOLDER: ${{ runner.temp }}/shaders
      - name: Compile every shader with Apple's compiler
        if: runner.os == 'macOS'
        run: |
          xcrun -sdk macosx metal --version || xcodebuild -downloadComponent MetalToolchain
          for shader in "$RUNNER_TEMP"/shaders/*.metal; do
            echo "$shader"
            xcrun -sdk macosx metal -std=metal3.1 -w -c "$shader" -o "$RUNNER_TEMP/shader.air"
          done
      - run: cargo build --release --locked
      - run: mkdir assets && cp "target/release/${{ matrix.binary }}" "assets/${{ matrix.asset }}"
      - name: Run the R-pentomino to its end
        run: |
          "assets/${{ matrix.asset }}" run r-pentomino --gens 1103 --engine cpu --json | grep '"population":116,'
      - name: Pack the program with Microsoft's shader compiler, DXC
        if: runner.os == 'Windows'
        run: |
          curl -fsSL --retry 5 -o dxc.zip \
            https://github.com/microsoft/DirectXShaderCompiler/releases/download/v1.8.2505.1/dxc_2025_07_14.zip
          echo "9ad895a6b039e3a8f8c22a1009f866800b840a74b50db9218d13319e215ea8a4  dxc.zip" | sha256sum --check
          mkdir ashfield
          cp target/release/ashfield.exe LICENSE-APACHE LICENSE-MIT ashfield
          7z e dxc.zip -oashfield bin/x64/dxcompiler.dll
          7z e dxc.zip -oashfield/dxc-licenses 'LICENSE*'
          7z a assets/ashfield-windows-x86_64.zip ashfield
      - name: Run on DirectX 12's software adapter, with DXC and with FXC
        if: runner.os == 'Windows'
        run: |
          WGPU_BACKEND=dx12 scripts/test-binary ashfield/ashfield.exe
          WGPU_BACKEND=dx12 scripts/test-binary target/release/ashfield.exe --with-fxc
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.asset }}
          path: assets

  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          manylinux: 2_28
          args: --release --out wheels
      - name: Install the wheel, and compare its batches with NumPy
        run: |
          pip install wheels/*.whl pytest
          pytest tests/python/test_batches.py
          ashfield run r-pentomino --gens 1103 --json | grep '"population":116,'
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheels

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, build, wheel]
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
