# What the set-up scripts share.

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'Error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

apt_install() {
  have apt-get || fail "Install these with your package manager, then try again: $*"
  local sudo=
  if ((EUID != 0)); then
    have sudo || fail "Run this as root, then try again: apt-get update && apt-get install $*"
    sudo=sudo
  fi
  say "Installing system packages with ${sudo:+sudo }apt-get: $*"
  $sudo apt-get update -q
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
}
