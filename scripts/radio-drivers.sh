#!/usr/bin/env bash
# Install what Debian's GNU Radio needs to open a USB radio, and only suggests or recommends.
set -euo pipefail
source "$(dirname "$0")/common.sh"

# Each driver brings its udev rules. Those that search the network or take sound cards are left out.
mapfile -t missing < <(
  not_installed uhd-host soapysdr-tools soapysdr-module-{airspy,bladerf,hackrf,rtlsdr}
)
((${#missing[@]})) || exit 0
say "USB radios need drivers."
apt_install "${missing[@]}"
say 'Before you use one, plug it in and run `dronewatch doctor`.'
