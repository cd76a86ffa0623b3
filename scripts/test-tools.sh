#!/usr/bin/env bash
# Install the programs that the tests run, where they are missing.
set -euo pipefail
source "$(dirname "$0")/common.sh"

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

missing=()
have cmake || missing+=(cmake)
have chromium || ! apt-cache show chromium &>/dev/null || missing+=(chromium)
have git || missing+=(git)
((${#missing[@]} == 0)) || apt_install "${missing[@]}"

# The tests start brokers of their own. Debian's package would also start one, now and at every
# boot, unless its service is masked first.
if ! PATH=$PATH:/usr/sbin have mosquitto; then
  if have apt-get && have systemctl; then
    say "Masking mosquitto.service. To use it later: systemctl unmask mosquitto"
    as_root systemctl mask mosquitto.service
  fi
  apt_install mosquitto
  as_root update-rc.d mosquitto disable
  as_root invoke-rc.d mosquitto stop || true
fi
