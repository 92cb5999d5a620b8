molweave_library(core
  SOURCES
    adam_step.cpp
    checks.cpp
    elementwise.cpp
    gather_sum.cpp
    gradient_check.cpp
    graph_batch.cpp
    kernels/kernels.cpp
    matmul.cpp
    memory.cpp
    random.cpp
    reduce.cpp
    row_ops.cpp
    segment_ops.cpp
    segments.cpp
    shaping.cpp
    tape.cpp
    tensor.cpp
    threads.cpp
    version.cpp
  PRIVATE hwy::hwy TBB::tbb)
set_source_files_properties(src/version.cpp PROPERTIES
  COMPILE_DEFINITIONS MOLWEAVE_VERSION="${PROJECT_VERSION}")
