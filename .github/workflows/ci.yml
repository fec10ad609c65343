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
