molweave_library(core
  SOURCES
    adam_step.cpp
    array_ops.cpp
    atom_pairs.cpp
    cbow_steps.cpp
    checks.cpp
    decompositions.cpp
    elementwise.cpp
    gather_product.cpp
    gather_scatter.cpp
    gather_sum.cpp
    gradient_check.cpp
    graph_batch.cpp
    hash_table.cpp
    indices.cpp
    kernels/kernels.cpp
    matmul.cpp
    memory.cpp
    neighbours.cpp
    partition.cpp
    random.cpp
    reduce.cpp
    row_ops.cpp
    segment_ids.cpp
    segment_ops.cpp
    segment_reduction.cpp
    segment_softmax.cpp
    segments.cpp
    sets.cpp
    shaping.cpp
    spans.cpp
    sparse.cpp
    tape.cpp
    tensor.cpp
    threads.cpp
    version.cpp
  PRIVATE Eigen3::Eigen hwy::hwy TBB::tbb)
set_source_files_properties(src/version.cpp PROPERTIES
  COMPILE_DEFINITIONS MOLWEAVE_VERSION="${PROJECT_VERSION}")
# Highway has the first include itself once for each instruction set; the second is all Eigen.
set_source_files_properties(src/kernels/kernels.cpp src/decompositions.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
