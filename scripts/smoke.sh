#!/bin/sh
# Runs the main job on a binary, in a scratch folder: smoke.sh [EMULATOR...] BINARY
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
set -- env -i HOME="$scratch" HANDOFF_STORE="$scratch/store" "$@"

"$@" init --goal "Ship the video pipeline"
"$@" add decisions "State storage uses PostgreSQL"
status=0
"$@" add decisions "Use MongoDB for state" || status=$?
[ "$status" = 3 ]
"$@" resolve E-1 --accept --supersede D-1 --by smoke-test
grep MongoDB "$scratch/store/handoff.md"
"$@" verify
