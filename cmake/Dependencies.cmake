# Everything comes from the system or from the active conda environment; nothing is downloaded.

if(DEFINED ENV{CONDA_PREFIX})
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

find_package(TBB CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)

# Debian's CMake package for libzip asks for its command-line tools too.
find_path(LIBZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(LIBZIP_LIBRARY zip REQUIRED)
add_library(molweave_libzip INTERFACE)
target_include_directories(molweave_libzip SYSTEM INTERFACE ${LIBZIP_INCLUDE_DIR})
target_link_libraries(molweave_libzip INTERFACE ${LIBZIP_LIBRARY})

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(molweave_xxhash INTERFACE)
target_include_directories(molweave_xxhash SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(molweave_xxhash INTERFACE XXH_INLINE_ALL)

if(MOLWEAVE_CHEM)
  find_package(RDKit MODULE REQUIRED
    COMPONENTS RDGeneral GraphMol SmilesParse CIPLabeler ChemTransforms DataStructs
      DistGeomHelpers FileParsers Fingerprints MolStandardize PartialCharges RDGeometryLib SubstructMatch)
  find_package(CLI11 CONFIG REQUIRED)
  find_library(MIMALLOC_LIBRARY mimalloc)
  if(MOLWEAVE_TESTS)
    # Measured ChEMBL compounds that RDKit ships, for the demo and the tests.
    find_path(MOLWEAVE_DEMO_DATA CHEMBL2321810.smi REQUIRED
      PATHS ${RDKit_INCLUDE_DIR}/../../share/RDKit/Contrib/FreeWilson/data)
    # Compounds of the US National Cancer Institute, for the examples.
    find_file(MOLWEAVE_NCI_SMILES first_5K.smi REQUIRED
      PATHS ${RDKit_INCLUDE_DIR}/../../share/RDKit/Data/NCI)
  endif()
endif()
