# Builds the packages for a version's tag, and keeps them as the run's artifacts. It has never been run.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: scripts/package
      - name: Try the archive
        run: |
          mkdir unpacked
          tar --extract --file target/package/cardioid-*.tar.gz --directory unpacked --strip-components 1
          unpacked/bin/cardioid doctor
          unpacked/bin/cardioid render starfish --device native --size 320x180 -o archive.png
      - name: Try the .deb
        run: |
          apt-get update
          apt-get install --yes ./target/package/cardioid_*.deb
          cardioid doctor
          cardioid render starfish --device native --size 320x180 -o deb.png
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: target/package/cardioid*

  other:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, name: x86_64-windows, program: cardioid.exe, archive: zip }
          - { os: macos-latest, name: aarch64-macos, program: cardioid, archive: tar.gz }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      PROGRAM: ${{ matrix.program }}
      PLATFORM: ${{ matrix.name }}
      ARCHIVE: ${{ matrix.archive }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo install --locked cargo-bundle-licenses@5.0.0
      - run: cargo build --release --locked --package cardioid
      - name: Pack it, and try what was packed
        run: |
          name=cardioid-$("target/release/$PROGRAM" --version | cut -d' ' -f2)-$PLATFORM
          mkdir -p "$name/kernels" packages unpacked
          cp -R "target/release/$PROGRAM" README.md LICENSE-* docs examples lab "$name"
          cp -R kernels/gallery "$name/kernels"
          cargo bundle-licenses --format yaml --output "$name/third-party-licenses.yaml"
          scripts/font-licenses >"$name/font-licenses.txt"
          if [[ $ARCHIVE == zip ]]; then
            7z a "packages/$name.zip" "$name"
            7z x -ounpacked "packages/$name.zip"
          else
            tar -czf "packages/$name.tar.gz" "$name"
            tar -xzf "packages/$name.tar.gz" -C unpacked
          fi
          "unpacked/$name/$PROGRAM" doctor
          "unpacked/$name/$PROGRAM" render starfish --device native --size 320x180 -o native.png
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: packages/
