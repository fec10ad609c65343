name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      # GCC 12's sanitizers cannot lay out their shadow memory with more random bits than this.
      - run: sudo sysctl vm.mmap_rnd_bits=28
      # Debian 12 has the versions of clang-format, clang-tidy and Luanti that the checks are written for.
      - run: >
          docker run --rm --shm-size=1g -e CI -v "$PWD:/checkout:ro"
          -v "$RUNNER_TEMP/bin/micromamba:/usr/local/bin/micromamba:ro" debian:12
          sh -c 'cp -r /checkout /voxelpath && bash /voxelpath/.ci/run'

  # These two install the rock as a user does, then check its paths, its threads and its command.
  macos:
    runs-on: macos-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: luarocks/gh-actions-lua@v10
        with:
          luaVersion: "5.4"
      - uses: luarocks/gh-actions-luarocks@v5
      - run: luarocks make
      - run: lua spec/hardening/golden.lua check
      - run: lua spec/hardening/golden.lua check threads
      - run: voxelpath info spec/save/version-1.vpw

  msvc:
    runs-on: windows-latest
    timeout-minutes: 15
    defaults:
      run:
        shell: cmd
    steps:
      - uses: actions/checkout@v4
      - uses: ilammy/msvc-dev-cmd@v1
      - uses: luarocks/gh-actions-lua@v10
        with:
          luaVersion: "5.4"
      - uses: luarocks/gh-actions-luarocks@v5
      - run: luarocks make
      - run: lua spec\hardening\golden.lua check
      - run: lua spec\hardening\golden.lua check threads
      - run: voxelpath info spec\save\version-1.vpw
