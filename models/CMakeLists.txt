molweave_library(models
  SOURCES
    ensemble.cpp
    model_data.cpp
    network.cpp
    safetensors.cpp
    target.cpp
  PUBLIC molweave::layers
  PRIVATE molweave_xxhash nlohmann_json::nlohmann_json)
