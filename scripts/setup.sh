# shellcheck shell=bash
# Installs packages and builds targets, for the other scripts. Its messages go to standard error,
# so that standard output is left to the command that a script runs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# These groups of packages.txt are each for one part of Limn, which a CMake option turns on.
declare -A part_options=(
  [gcc]=LIMN_BUILD_GCC_PLUGIN
  [clang]=LIMN_BUILD_CLANG_PLUGIN
  [mlir]=LIMN_BUILD_MLIR
  [viewer]=LIMN_BUILD_VIEWER
)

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

# Installs what all of Limn is built with, and the named groups too.
install_all_parts_and() {
  install_groups build "${!part_options[@]}" "$@"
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
  fi
}

# Debian has neither pyarrow nor DuckDB. conda-forge has them, with a newer Python than Debian's, and
# the package is tested there too. Without `micromamba` those tests are skipped.
install_newer_python() {
  local folder=$root/build/python
  if [[ ! -x $folder/bin/python ]] && command -v micromamba >/dev/null; then
    say "Installing from conda-forge: Python, pyarrow and DuckDB"
    micromamba create --quiet --yes --no-pyc --prefix "$folder" --channel conda-forge \
      python=3.13 numpy pyarrow-core=25 libparquet=25 python-duckdb=1.5 pytest >&2 </dev/null ||
      { rm -rf "$folder" && return 1; }
  fi
}

# Usage: install_triton FOLDER VERSION
# Debian lacks Triton. It needs no GPU, and gets PyTorch's build for the CPU. Its interpreter, which
# the benchmark runs, needs a NumPy before 2.4. Without `micromamba` its tests are skipped.
install_triton() {
  local folder=$1 version=$2
  if [[ ! -x $folder/bin/python ]] && command -v micromamba >/dev/null; then
    say "Installing from conda-forge: Triton $version and PyTorch"
    micromamba create --quiet --yes --no-pyc --prefix "$folder" --channel conda-forge python=3.13 \
      "triton=$version" 'pytorch=*=cpu_generic*' 'numpy<2.4' pytest >&2 </dev/null ||
      { rm -rf "$folder" && return 1; }
  fi
}

install_newest_triton() {
  install_triton "$root/build/triton" 3.6
}

# Usage: install_compiler gcc-VERSION|clang-VERSION
# Installs one of conda-forge's compilers in build/compilers, with the headers that its plugin needs.
# Without `micromamba` it does nothing.
install_compiler() {
  local folder=$root/build/compilers/$1 version=${1#*-} packages
  if [[ $1 == gcc-* ]]; then
    packages=("gcc=$version" "gxx=$version" "gfortran=$version" gmp)
  else
    packages=("clangxx=$version" "clangdev=$version" "llvmdev=$version" "lld=$version")
  fi
  if [[ ! -d $folder/bin ]] && command -v micromamba >/dev/null; then
    say "Installing from conda-forge: ${packages[*]}"
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge \
      "${packages[@]}" >&2 </dev/null || { rm -rf "$folder" && return 1; }
  fi
}

install_newest_gcc() {
  install_compiler gcc-16
}

# Debian's main archive lacks nvcc. This package of it uses the system's GCC, and needs no GPU. A
# machine with a GPU keeps its own nvcc, which suits its driver.
install_nvcc() {
  local folder=$root/build/cuda
  if command -v nvcc >/dev/null && nvidia-smi -L &>/dev/null; then
    return
  fi
  if [[ ! -x $folder/bin/nvcc ]] && command -v micromamba >/dev/null; then
    say "Installing from conda-forge: nvcc"
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge \
      cuda-nvcc-impl=13.2 >&2 </dev/null || { rm -rf "$folder" && return 1; }
  fi
}

# Zig's folder has other programs too, so PATH gets a folder that has only Zig.
put_zig_on_path() {
  local folder=$root/build/zig
  if [[ -x $folder/bin/zig ]]; then
    mkdir -p "$folder/alone"
    [[ -L $folder/alone/zig ]] || ln -s ../bin/zig "$folder/alone/zig"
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

# Configures build/release with the parts among the named groups, and those that it has already.
# The other parts are turned off, so their packages need not be installed.
configure_parts() {
  local folder=$root/build/release part options=() is_current=true
  [[ -f $folder/build.ninja ]] || is_current=false
  for part in "${!part_options[@]}"; do
    local option=${part_options[$part]}
    if [[ -f $folder/build.ninja ]] && grep -qsx "$option:BOOL=ON" "$folder/CMakeCache.txt"; then
      continue
    elif [[ " $* " == *" $part "* ]]; then
      is_current=false
    else
      options+=("-D$option=OFF")
    fi
  done
  $is_current || configure release "${options[@]}"
}

# Runs a command whose compilers or linters keep their heaps in huge pages, which saves over a tenth
# of Clang's time. Tests do not get this, since they must see programs as users run them.
with_huge_pages() {
  GLIBC_TUNABLES=${GLIBC_TUNABLES:+$GLIBC_TUNABLES:}glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432 "$@"
}

# Usage: build PRESET [TARGET...]. It is silent if nothing is out of date.
build() {
  local folder=$root/build/$1
  [[ -f $folder/build.ninja ]] || configure "$1"
  shift
  if ! ninja -C "$folder" -n "$@" | grep -q 'no work to do'; then
    with_huge_pages ninja -C "$folder" -j "$(nproc)" -k 0 "$@" >&2 </dev/null
  fi
}
