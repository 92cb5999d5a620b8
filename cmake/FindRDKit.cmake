# Finds RDKit's headers and shared libraries, and defines RDKit::<component> for each component.
# Debian ships no CMake package for RDKit, and conda-forge's asks for one exact Boost, so this
# module serves both.

find_path(RDKit_INCLUDE_DIR GraphMol/RWMol.h PATH_SUFFIXES rdkit)
find_path(RDKit_BOOST_INCLUDE_DIR boost/graph/adjacency_list.hpp)
foreach(component IN LISTS RDKit_FIND_COMPONENTS)
  find_library(RDKit_${component}_LIBRARY RDKit${component})
  if(RDKit_${component}_LIBRARY)
    set(RDKit_${component}_FOUND TRUE)
  endif()
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(RDKit HANDLE_COMPONENTS
  REQUIRED_VARS RDKit_INCLUDE_DIR RDKit_BOOST_INCLUDE_DIR)

foreach(component IN LISTS RDKit_FIND_COMPONENTS)
  if(RDKit_FOUND AND NOT TARGET RDKit::${component})
    add_library(RDKit::${component} UNKNOWN IMPORTED)
    set_target_properties(RDKit::${component} PROPERTIES
      IMPORTED_LOCATION ${RDKit_${component}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES "${RDKit_INCLUDE_DIR};${RDKit_BOOST_INCLUDE_DIR}")
  endif()
endforeach()
