molweave_library(layers
  SOURCES
    batch_norm.cpp
    convolutions.cpp
    ctc_decode.cpp
    ctc_loss.cpp
    ctc_states.cpp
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
    sampled_losses.cpp
    scheduled_sampling.cpp
    schnet.cpp
    sequences.cpp
    surroundings.cpp
    weave.cpp
  PUBLIC molweave::core
  PRIVATE molweave_xxhash)
