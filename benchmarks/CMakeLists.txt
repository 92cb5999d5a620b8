# The programs that the Python scripts here run. docs/performance.md says how.

molweave_program(primitive_times SOURCES primitive_times.cpp LINK molweave::core fmt::fmt)

molweave_program(ctc_times SOURCES ctc_times.cpp LINK molweave::layers fmt::fmt)

find_library(OPENBLAS_LIBRARY openblas)
find_library(DNNL_LIBRARY dnnl)
include(CheckIncludeFileCXX)
unset(MOLWEAVE_HAS_DNNL_H CACHE)  # It may have been installed since.
check_include_file_cxx(dnnl.h MOLWEAVE_HAS_DNNL_H)
if(OPENBLAS_LIBRARY AND DNNL_LIBRARY AND MOLWEAVE_HAS_DNNL_H)
  molweave_program(product_times SOURCES product_times.cpp
    LINK molweave::core fmt::fmt ${OPENBLAS_LIBRARY} ${DNNL_LIBRARY})
endif()

if(MOLWEAVE_CHEM)
  molweave_program(parse_times SOURCES parse_times.cpp
    LINK molweave::molweave fmt::fmt RDKit::SmilesParse RDKit::GraphMol RDKit::RDGeneral)
  molweave_program(sharing_times SOURCES sharing_times.cpp LINK molweave::molweave fmt::fmt)
endif()
