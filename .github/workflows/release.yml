name: Release

on:
  push:
    tags: ["v*"]

env:
  BASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  build:
    strategy:
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-x64-musl, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - name: Compile, and on macOS sign ad hoc
        run: |
          npm run release -- --base-url "$BASE_URL" --platform "$PLATFORM"
          gzip -dc "dist/release/handoff-steward-$PLATFORM.gz" > dist/handoff-steward
          chmod +x dist/handoff-steward
      - name: Check the signature
        if: startsWith(matrix.platform, 'darwin')
        run: codesign --verify dist/handoff-steward
      - name: Smoke-test
        if: ${{ !endsWith(matrix.platform, 'musl') }}
        run: scripts/smoke.sh dist/handoff-steward
      - name: Smoke-test on Alpine
        if: endsWith(matrix.platform, 'musl')
        run: docker run --rm -v "$PWD:/src" -w /src alpine:3 sh -c 'apk add libstdc++ libgcc && scripts/smoke.sh dist/handoff-steward'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist/release/*.gz

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          path: dist/release
          merge-multiple: true
      - run: npm run release -- --base-url "$BASE_URL" --assemble
      - run: gh release create "$GITHUB_REF_NAME" dist/release/* --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
