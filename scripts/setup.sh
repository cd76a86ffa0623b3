#!/usr/bin/env bash
# Bring an environment up to date. The Makefile calls this.
#
#   setup.sh FOLDER apt|conda|none|"" sensor|tests|full
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

venv=$1 gnuradio=$2 profile=$3
python=$venv/bin/python
state=$venv/.dronewatch
recipe=$({ pwd; cat pyproject.toml scripts/{setup,radio-drivers}.sh; } | cksum)

recall() { cat "$state/$1" 2>/dev/null || true; }

pip_install() { "$python" -m pip install --quiet --disable-pip-version-check "$@"; }

conda_forge() {
  local tool
  for tool in micromamba mamba conda; do
    if have $tool; then
      say "Installing from conda-forge with $tool: ${*:2}"
      $tool "$1" --yes --quiet --prefix "$venv" --override-channels --channel conda-forge "${@:2}"
      return
    fi
  done
  fail "GNU Radio from conda-forge needs micromamba, mamba or conda. Install one and try again."
}

choose_gnuradio() {
  local found
  if found=$(bash scripts/find-python.sh) && [[ ! $found -ef /usr/bin/python3 ]]; then
    echo existing
  elif have apt-get; then
    echo apt
  elif [[ $found ]]; then
    echo existing
  else
    echo conda
  fi
}

create_venv_over() {
  "$1" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
  say "Creating $venv over the GNU Radio of $1"
  "$1" -m venv --system-site-packages "$venv"
}

# The Python that .python-version names, if it is there.
create_plain_venv() {
  local wanted=python$(<.python-version) found
  if ! found=$("$wanted" -c 'import sys; print(sys.executable)' 2>/dev/null); then
    say "There is no $wanted, so python3 will have to do."
    found=$(cd .. && python3 -c 'import sys; print(sys.executable)')
  fi
  "$found" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
  say "Creating $venv with $found, without GNU Radio"
  "$found" -m venv "$venv"
}

create() {
  if [[ -d $state ]]; then
    say "Replacing $venv"
    rm -rf "$venv"
  elif [[ -e $venv ]]; then
    rmdir "$venv" || fail "$venv was not made by make. Remove it, or choose another with VENV=FOLDER."
  fi
  # Marked as ours even after a failure, so that the next try may clear it away.
  trap '[[ ! -d $venv ]] || mkdir -p "$state"' EXIT
  case $gnuradio in
    existing) create_venv_over "$(bash scripts/find-python.sh)" ;;
    none) create_plain_venv ;;
    conda) conda_forge create gnuradio-{core,grc,qtgui,soapy,uhd,zeromq} pip ;;
    apt)
      # GRC needs GTK, and a terminal for flowgraphs without a window.
      /usr/bin/python3 -c 'import gnuradio.gr' 2>/dev/null ||
        apt_install gnuradio gir1.2-gtk-3.0 xterm python3-venv
      create_venv_over /usr/bin/python3
      ;;
  esac
  mkdir -p "$state"
  numpy_requirement >"$state/numpy"
  echo "$gnuradio" >"$state/gnuradio"
}

# Flowgraphs run from GRC load GNU Radio's own NumPy, so our packages should suit that very one.
# Before 1.24 it is too old for them, and only its major version is kept.
numpy_requirement() {
  [[ $gnuradio != none ]] || { echo numpy; return; }
  "$python" -c '
import numpy
major, minor = map(int, numpy.__version__.split(".")[:2])
print(f"numpy=={major}.{minor}.*" if (major, minor) >= (1, 24) else "numpy<2")'
}

install_pytorch() {
  local for_cpu
  # The environment sees the system's packages, and Debian 12's PyTorch is too old.
  if "$python" -c 'import torch; assert torch.__version__ >= "2.9"' 2>/dev/null; then
    return
  elif [[ $gnuradio == conda ]]; then
    conda_forge install 'pytorch-cpu>=2.9' "$(recall numpy)"
  elif for_cpu=$("$python" -m pip index versions torch 2>/dev/null | grep -oE '[0-9.]+\+cpu'); then
    for_cpu=$(sort -V <<<"$for_cpu" | tail -n 1)
    say "Installing PyTorch $for_cpu"
    pip_install "torch==$for_cpu" "$(recall numpy)"
  else
    say "pip knows no CPU-only PyTorch, so it takes the usual one: on Linux, several GB with CUDA."
    say "To avoid that, press Ctrl-C and see docs/install.md."
  fi
}

case $gnuradio in
  apt | conda | none) ;;
  "") gnuradio=$(recall gnuradio); gnuradio=${gnuradio:-$(choose_gnuradio)} ;;
  *) fail "GNURADIO must be apt, conda or none, not '$gnuradio'." ;;
esac

[[ $(recall gnuradio) == "$gnuradio" && -x $python ]] || create
[[ $(recall "$profile") == "$recipe" || $(recall full) == "$recipe" ]] && exit

if [[ $gnuradio == apt ]]; then
  bash scripts/radio-drivers.sh || say "Going on without them. Recordings and the demo need no radio."
fi

project='.[console]'
if [[ $profile == full ]]; then
  install_pytorch
  project='.[console,train,dev]'
elif [[ $profile == tests ]]; then
  project='.[console,dev]'
fi
say "Installing gr-dronewatch and its Python packages into $venv (about a minute)"
pip_install --editable "$project" "$(recall numpy)"
say "Compiling the inner loops (under a minute)"
"$python" -c 'import dronewatch; dronewatch.Detector()'
echo "$recipe" >"$state/$profile"
