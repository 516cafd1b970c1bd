# shellcheck shell=bash

# headless_chromium ARGUMENT...: with a new profile in the current folder, and none of its own network traffic.
headless_chromium() {
  local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --user-data-dir="$(mktemp -d -p "$PWD")")
  # As root, it starts no other way.
  ((EUID != 0)) || options+=(--no-sandbox)
  timeout -s KILL 120 chromium "${options[@]}" "$@"
}
