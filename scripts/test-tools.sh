#!/usr/bin/env bash
# Install the programs that the tests run, where they are missing.
#
#   test-tools.sh ENVIRONMENT
set -euo pipefail
source "$(dirname "$0")/common.sh"

venv=$1

# The tests start brokers of their own. Installing Debian's package would also start one, now and at
# every boot. So only its libraries are installed, and its programs go into the environment.
unpack_mosquitto() {
  local libraries folder=$venv/mosquitto
  apt-cache show mosquitto &>/dev/null || as_root apt-get update -q
  mapfile -t libraries < <(apt-cache depends mosquitto | awk '$1 == "Depends:" && $2 ~ /^lib/ { print $2 }')
  # Those that are there already stay as they are, because an upgrade can restart services.
  apt_install --no-upgrade "${libraries[@]}"
  say "Unpacking Mosquitto into $folder"
  rm -rf "$folder" && mkdir "$folder"
  (cd "$folder" && apt-get download -q mosquitto && dpkg-deb --extract mosquitto_*.deb .)
  ln -sf "$folder"/usr/{sbin/mosquitto,bin/mosquitto_passwd} "$venv/bin"
}

missing=()
have cmake || missing+=(cmake)
have chromium || ! apt-cache show chromium &>/dev/null || missing+=(chromium)
have git || missing+=(git)
! have apt-get || missing+=($(not_installed libsoapysdr-dev))
((${#missing[@]} == 0)) || apt_install "${missing[@]}"

if PATH=$venv/bin:$PATH:/usr/sbin have mosquitto; then
  exit
elif have apt-get; then
  unpack_mosquitto
else
  say "Mosquitto is not installed, so the tests that need a broker will be skipped."
fi
