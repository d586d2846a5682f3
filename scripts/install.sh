#!/bin/sh
# Installs or upgrades handoff-steward in ~/.local/bin, or in HANDOFF_STEWARD_INSTALL_DIR. It needs no sudo.
# Nothing runs before the last line, so a download of this script that was cut off does nothing.
set -eu

BASE_URL='@BASE_URL@'

fail() {
  echo "install.sh: $1 Nothing was changed." >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

platform() {
  case $(uname -m) in
    x86_64 | amd64) arch=x64 ;;
    aarch64 | arm64) arch=arm64 ;;
    *) fail "There is no binary for $(uname -m) processors." ;;
  esac
  case $(uname -s) in
    Darwin)
      # Under Rosetta, uname says x86_64.
      if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then arch=arm64; fi
      echo "darwin-$arch"
      ;;
    Linux) if ldd --version 2>&1 | grep -qi musl; then echo "linux-$arch-musl"; else echo "linux-$arch"; fi ;;
    *) fail "There is no binary for $(uname -s). On Windows, use WSL." ;;
  esac
}

download() {
  if has curl; then
    curl -fsSL -o "$work/$1" "$BASE_URL/$1"
  else
    wget -q -O "$work/$1" "$BASE_URL/$1"
  fi || fail "Could not download $BASE_URL/$1."
}

check_hash() {
  if has sha256sum; then actual=$(sha256sum <"$work/$1"); else actual=$(shasum -a 256 <"$work/$1"); fi
  grep -qxF "${actual%% *}  $1" "$work/SHA256SUMS" || fail "$1 does not match its hash in SHA256SUMS."
}

advise() {
  case :$PATH: in
    *:"$folder":*) ;;
    *) printf '%s is not on your PATH. Add this to your shell profile:\n  export PATH="%s:%s"\n' "$folder" "$folder" "\$PATH" ;;
  esac
  echo "Next, set up your coding agents: handoff-steward install"
}

main() {
  archive=handoff-steward-$(platform).gz
  folder=${HANDOFF_STEWARD_INSTALL_DIR:-$HOME/.local/bin}
  mkdir -p -- "$folder" || fail "Could not make $folder."
  folder=$(CDPATH='' cd -- "$folder" && pwd)
  # Beside the target, so that the last step is one rename. A running watchdog keeps the file that it has open.
  work=$(mktemp -d "$folder/.handoff-steward.XXXXXX") || fail "Could not write in $folder."
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM

  download SHA256SUMS
  download "$archive"
  check_hash "$archive"
  gzip -dc "$work/$archive" >"$work/handoff-steward" || fail "Could not unpack $archive."
  chmod 755 "$work/handoff-steward"
  version=$("$work/handoff-steward" --version </dev/null) ||
    fail "The binary does not start here. On Alpine it needs: apk add libstdc++ libgcc."
  mv -f "$work/handoff-steward" "$folder/handoff-steward"
  ln -sf handoff-steward "$folder/handoff-steward-mcp"
  echo "Installed $version in $folder."
  advise
}

{ main; }
