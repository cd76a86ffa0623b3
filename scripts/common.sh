# What the set-up scripts share.

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'Error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# Print those of the named Debian packages that are not installed.
not_installed() {
  local package
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

apt_install() {
  have apt-get || fail "Install these with your package manager, then try again: $*"
  ((EUID == 0)) || have sudo ||
    fail "Run this as root, then try again: apt-get update && apt-get install $*"
  say "Installing system packages, as root, with apt-get: $*"
  as_root apt-get update -q
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
}
