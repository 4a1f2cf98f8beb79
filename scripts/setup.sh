# shellcheck shell=bash
# Installs packages and builds targets, for the other scripts. Its messages go to standard error,
# so that standard output is left to the command that a script runs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
  printf '%s\n' "$*" >&2
}

# Prints the packages of the named groups.
packages_of() {
  awk -v groups=" $* " '$1 !~ /^#/ && NF == 2 && index(groups, " " $1 " ") && !seen[$2]++ { print $2 }' \
    "$root/packages.txt"
}

is_debian_12() {
  local release=${LIMN_OS_RELEASE:-/etc/os-release}
  grep -qsx 'ID=debian' "$release" && grep -qsx 'VERSION_ID="12"' "$release"
}

is_installed() {
  # Debian's npm conflicts with the Node.js packages of others, which bring their own.
  if [[ $1 == npm ]] && command -v npm >/dev/null; then
    return
  fi
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

as_root() {
  if [[ $(id -u) == 0 ]]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    say "There is no sudo here. Install those packages as root, then run this again."
    exit 1
  fi
}

# Installs what is missing from the named groups.
install_groups() {
  local wanted package missing=()
  mapfile -t wanted < <(packages_of "$@")
  if ! is_debian_12; then
    say "This is not Debian 12, so nothing is installed. There, this step needs: ${wanted[*]}"
    return
  fi
  for package in "${wanted[@]}"; do
    is_installed "$package" || missing+=("$package")
  done
  if ((${#missing[@]} > 0)); then
    say "Installing: ${missing[*]}"
    as_root apt-get update -qq >&2 </dev/null || say "Some package lists could not be updated."
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
  fi
}

# Installs what tests and checks the viewer's page, into web/node_modules.
install_page_tools() {
  if [[ $root/web/package-lock.json -nt $root/web/node_modules/.package-lock.json ]]; then
    (cd "$root/web" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2 </dev/null)
  fi
}

# Zig has macOS's headers, so the code for macOS can be compiled. Debian lacks it, and conda-forge has
# it. Without it that test is skipped.
install_zig() {
  local folder=$root/build/zig
  if ! command -v zig >/dev/null && command -v micromamba >/dev/null; then
    [[ -x $folder/bin/zig ]] ||
      micromamba create --quiet --yes --prefix "$folder" --channel conda-forge zig=0.15 >&2 ||
      say "Zig could not be installed."
    mkdir -p "$folder/alone"
    ln -sf ../bin/zig "$folder/alone/zig"
    PATH=$PATH:$folder/alone
  fi
}

# Usage: configure PRESET [CMAKE_OPTION...]. It is silent unless it fails.
configure() {
  local log
  if ! log=$(cd "$root" && cmake --preset "$@" 2>&1); then
    say "$log"
    exit 1
  fi
}

# Usage: build PRESET [TARGET...]. It is silent if nothing is out of date.
build() {
  local folder=$root/build/$1
  [[ -f $folder/build.ninja ]] || configure "$1"
  shift
  if ! ninja -C "$folder" -n "$@" | grep -q 'no work to do'; then
    ninja -C "$folder" -j "$(nproc)" "$@" >&2 </dev/null
  fi
}
