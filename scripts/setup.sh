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

# The environment of environment.yml has its own compilers and LLVM.
is_in_conda_environment() {
  [[ -n ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/llvm-config && -x $CONDA_PREFIX/bin/g++ ]]
}

is_installed() {
  # Debian's npm conflicts with the Node.js packages of others, which bring their own.
  if [[ $1 == npm ]] && command -v npm >/dev/null; then
    return
  fi
  dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# Prints those of the packages that apt can install, in their order.
on_offer() {
  LC_ALL=C apt-cache policy "$@" | awk -v wanted=" $* " '
    /^[^ ]/ { name = substr($1, 1, length($1) - 1) }
    $1 == "Candidate:" && $2 != "(none)" && index(wanted, " " name " ") { print name }'
}

# Prints the package that an entry of packages.txt stands for on this system.
package_for() {
  local choices gcc offered
  if [[ $1 == *@GCC@* ]]; then
    gcc=$(LC_ALL=C apt-cache depends gcc 2>/dev/null | sed -En 's/^ *Depends: gcc-([0-9]+)$/\1/p' || true)
  fi
  IFS='|' read -ra choices <<<"${1/@GCC@/${gcc:-}}"
  if ((${#choices[@]} > 1)); then
    offered=$(on_offer "${choices[@]}" | sed -n 1p)
  fi
  echo "${offered:-${choices[0]}}"
}

# Prints the packages of the named groups that are not installed.
missing_from() {
  local entry package
  for entry in $(packages_of "$@"); do
    package=$(package_for "$entry")
    is_installed "$package" || echo "$package"
  done
}

can_be_root() {
  [[ $(id -u) == 0 ]] || command -v sudo >/dev/null
}

as_root() {
  if [[ $(id -u) == 0 ]]; then
    "$@"
  else
    sudo "$@"
  fi
}

# Installs what is missing from the named groups. Another system than Debian may lack some packages,
# and the build then says which parts it leaves out.
install_groups() {
  local missing offered package
  if is_in_conda_environment; then
    return
  fi
  if ! command -v apt-get >/dev/null; then
    say "There is no apt here, so nothing is installed. docs/installing.md tells how conda gives what Limn needs."
    return
  fi
  mapfile -t missing < <(missing_from "$@")
  if ((${#missing[@]} == 0)); then
    return
  fi
  if ! can_be_root; then
    say "There is no sudo here, so these are not installed: ${missing[*]}"
    say "docs/installing.md has a way that needs no root."
    return
  fi
  # Packages that apt's lists do not have are not worth asking for a password on every run.
  if [[ -n $(on_offer "${missing[@]}") || -z $(apt-get indextargets) ]]; then
    as_root apt-get update -qq >&2 </dev/null || say "Some package lists could not be updated."
    mapfile -t missing < <(missing_from "$@")
  fi
  mapfile -t offered < <(on_offer "${missing[@]}")
  for package in "${missing[@]}"; do
    [[ " ${offered[*]} " == *" $package "* ]] || say "apt does not have $package, so it is left out."
  done
  if ((${#offered[@]} > 0)); then
    say "Installing: ${offered[*]}"
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${offered[@]}" >&2 </dev/null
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

# Usage: require_micromamba REASON
require_micromamba() {
  if ! command -v micromamba >/dev/null; then
    say "$1, and there is no micromamba."
    exit 1
  fi
}

# Usage: install_from_conda FOLDER PACKAGE.... Makes that folder of build/ an environment with the
# packages, unless it is there. Without `micromamba` it does nothing, and what needs them is skipped.
install_from_conda() {
  local folder=$root/build/$1
  if [[ ! -f $folder/.complete ]] && command -v micromamba >/dev/null; then
    rm -rf "$folder"
    say "Installing from conda-forge: ${*:2}"
    micromamba create --quiet --yes --no-pyc --prefix "$folder" --channel conda-forge \
      "${@:2}" >&2 </dev/null || { rm -rf "$folder" && return 1; }
    touch "$folder/.complete"
  fi
}

# Zig has macOS's headers, so the code for macOS can be compiled. Debian lacks it.
install_zig() {
  command -v zig >/dev/null || install_from_conda zig zig=0.15 || say "Zig could not be installed."
}

# Debian has neither pyarrow nor DuckDB. The package is tested with them in conda-forge's Python.
install_newer_python() {
  install_from_conda python python=3.13 numpy pyarrow-core=25 libparquet=25 python-duckdb=1.5 pytest
}

# Usage: install_triton FOLDER VERSION
# Debian lacks Triton. It needs no GPU, and gets PyTorch's build for the CPU. Its interpreter, which
# the benchmark runs, needs a NumPy before 2.4.
install_triton() {
  install_from_conda "$1" python=3.13 "triton=$2" 'pytorch=*=cpu_generic*' 'numpy<2.4' pytest
}

install_newest_triton() {
  install_triton triton 3.6
}

# Usage: install_compiler gcc-VERSION|clang-VERSION
# Installs one of conda-forge's compilers in build/compilers, with the headers that its plugin needs.
install_compiler() {
  local version=${1#*-}
  if [[ $1 == gcc-* ]]; then
    install_from_conda "compilers/$1" {gcc,gxx,gfortran}="$version" gmp
  else
    install_from_conda "compilers/$1" {clangxx,clangdev,llvmdev,lld}="$version"
  fi
}

install_newest_gcc() {
  install_compiler gcc-16
}

# Debian's main archive lacks nvcc. This package of it uses the system's GCC, and needs no GPU. A
# machine with a GPU keeps its own nvcc, which suits its driver.
install_nvcc() {
  if ! command -v nvcc >/dev/null || ! nvidia-smi -L &>/dev/null; then
    install_from_conda cuda cuda-nvcc-impl=13.2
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

# Usage: configure PRESET [CMAKE_OPTION...]. It shows only errors, and parts that lack something.
configure() {
  local log
  if ! log=$(cd "$root" && cmake --preset "$@" 2>&1); then
    say "$log"
    exit 1
  fi
  sed -n '/ is off\.$/!s/^-- \(Limn leaves out .*\)/\1/p' <<<"$log" >&2
}

# Returns whether the part of that group lacked something when build/release was last configured.
is_left_out() {
  [[ -v part_options[$1] ]] &&
    grep -qs "^${part_options[$1]}_LACKS:INTERNAL=." "$root/build/release/CMakeCache.txt"
}

# Configures build/release with the parts among the named groups, and those that it has already.
# The other parts are turned off, so their packages need not be installed.
configure_parts() {
  local folder=$root/build/release part option choice options=() is_current=true
  [[ -f $folder/build.ninja ]] || is_current=false
  for part in "${!part_options[@]}"; do
    option=${part_options[$part]}
    choice=OFF
    if [[ -f $folder/build.ninja ]]; then
      choice=$(sed -n "s/^$option:[A-Z]*=//p" "$folder/CMakeCache.txt")
    fi
    if [[ " $* " == *" $part "* && ${choice:-OFF} == OFF ]]; then
      choice=AUTO
      is_current=false
    elif [[ " $* " == *" $part "* ]] && is_left_out "$part"; then
      is_current=false
    fi
    options+=("-D$option=${choice:-OFF}")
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
