file(GLOB kinds RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/kinds/*.cpp)

molweave_library(models
  SOURCES
    ensemble.cpp
    model_data.cpp
    network.cpp
    pieces.cpp
    recipe.cpp
    safetensors.cpp
    schedule.cpp
    target.cpp
    ${kinds}
  PUBLIC molweave::layers
  PRIVATE molweave_xxhash nlohmann_json::nlohmann_json)
