# shellcheck shell=bash
# Shared by the scripts: moves to the checkout's root, and defines how to install and to build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(
  g++ cmake ninja-build librdkit-dev rdkit-data libboost-dev libeigen3-dev libtbb-dev libhwy-dev
  libcli11-dev libfmt-dev nlohmann-json3-dev libxxhash-dev zlib1g-dev libmimalloc-dev
  libzip-dev libgtest-dev libgmock-dev
)

# Prints the active conda environment, if it is one that has RDKit's headers.
conda_toolchain() {
  if [[ -d ${CONDA_PREFIX:-/nonexistent}/include/rdkit ]]; then echo "$CONDA_PREFIX"; fi
}

# Installs those of the named Debian packages that are missing.
apt_install() {
  local package missing=() sudo=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then return; fi
  echo "Installing ${missing[*]}" >&2
  if ((EUID != 0)); then sudo=(sudo); fi
  if ! { "${sudo[@]}" apt-get update -qq &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null; }; then
    echo "Could not install them. Without root, use the conda environment in environment.yml." >&2
    return 1
  fi
}

# Installs what is missing and configures build/. Arguments go to CMake.
configure() {
  local toolchain
  toolchain=$(conda_toolchain)
  if [[ -z $toolchain ]] && command -v apt-get >/dev/null; then
    apt_install "${build_packages[@]}"
  fi
  # CMake remembers its compiler and libraries, which a change of toolchain makes wrong.
  if [[ $(cat build/toolchain 2>/dev/null) != "$toolchain" ]]; then
    rm -rf build/CMakeCache.txt build/CMakeFiles
  fi
  mkdir -p build
  echo "$toolchain" >build/toolchain
  if ! cmake --preset release "$@" >build/configure.log; then
    cat >&2 <<EOF

molweave needs a C++20 compiler, CMake 3.22, Ninja, RDKit (headers, libraries and data), Boost's
headers, Eigen, oneTBB, Highway, CLI11, fmt, nlohmann-json, xxHash, zlib, libzip and GoogleTest.
Install them with your package manager, or all at once from conda-forge:

  micromamba create -f environment.yml && micromamba activate molweave
EOF
    return 1
  fi
}
