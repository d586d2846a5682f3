#!/bin/sh
# npm's `prepare`: builds the library, after `npm ci` and before packing.
set -eu
# For `npm install -g GIT_URL`, npm fetches the clone's dependencies globally too, so it has none.
if [ ! -d node_modules ]; then
  echo "handoff-steward cannot be built, since npm has not installed its dependencies." >&2
  echo "In a checkout, run: npm ci" >&2
  echo "To install globally from git, run: npm install -g \"./\$(npm pack --silent GIT_URL)\"" >&2
  exit 1
fi
exec bun scripts/build-library.ts
