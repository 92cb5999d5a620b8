molweave_library(layers
  SOURCES
    batch_norm.cpp
    convolutions.cpp
    dense.cpp
    distances.cpp
    dmpnn.cpp
    dtnn.cpp
    embedding.cpp
    gat.cpp
    initializers.cpp
    losses.cpp
    message_cache.cpp
    message_plan.cpp
    neighbour_plan.cpp
    parameters.cpp
    readout.cpp
    schnet.cpp
    surroundings.cpp
    weave.cpp
  PUBLIC molweave::core
  PRIVATE molweave_xxhash)
