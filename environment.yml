# The whole toolchain from conda-forge, for machines without apt or without root:
#   micromamba create -f environment.yml && micromamba activate molweave && scripts/demo
name: molweave
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - rdkit =2025.09  # For its data, which the demo and the tests use.
  - librdkit-dev =2025.09
  - libboost-headers
  - eigen
  - tbb-devel
  - libhwy
  - cli11
  - fmt
  - nlohmann_json
  - xxhash
  - zlib
  - libzip
  - mimalloc
  - gtest
  - gmock
