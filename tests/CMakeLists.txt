find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Tests spend their time in the library, so optimizing them would only lengthen the build.
add_compile_options(-O0)

add_library(test_support STATIC support/files.cpp support/tensors.cpp)
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PRIVATE MOLWEAVE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_link_libraries(test_support PUBLIC molweave::io molweave::train fmt::fmt GTest::gmock)
molweave_compile_settings(test_support)

function(molweave_tests name)
  molweave_program(${name} ${ARGN} test_support)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

molweave_tests(numeric_tests
  SOURCES
    support/every_instruction_set.cpp
    core/arithmetic_test.cpp
    core/graph_ops_test.cpp
    core/primitives_test.cpp
    core/segments_test.cpp
    core/shaping_test.cpp
    core/tensor_test.cpp
    core/views_test.cpp
    layers/layers_test.cpp
    layers/message_cache_test.cpp
    layers/sequences_test.cpp
    train/train_test.cpp
  LINK Eigen3::Eigen)

molweave_program(conformance
  SOURCES
    conformance/main.cpp
    conformance/molecules.cpp
    conformance/optimizers.cpp
    conformance/primitives.cpp
    conformance/sequences.cpp
  LINK molweave::train fmt::fmt nlohmann_json::nlohmann_json)
add_test(NAME Conformance COMMAND conformance ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/conformance)

molweave_tests(io_tests SOURCES io/io_test.cpp LINK GTest::gmock_main)

if(MOLWEAVE_CHEM)
  molweave_tests(molecule_tests
    SOURCES
      support/molecules.cpp
      chem/against_rdkit_test.cpp
      chem/chem_test.cpp
      chem/shared_messages_test.cpp
      cli/program_test.cpp
      fuzz/replay_test.cpp
      fuzz/targets.cpp
      models/every_model_test.cpp
      pipeline/chemprop_test.cpp
      pipeline/embed_test.cpp
      pipeline/model_file_test.cpp
      pipeline/predict_test.cpp
      pipeline/real_tables_test.cpp
      pipeline/structures_test.cpp
      pipeline/train_test.cpp
    LINK molweave::molweave RDKit::SmilesParse RDKit::GraphMol RDKit::RDGeneral molweave_libzip
         nlohmann_json::nlohmann_json GTest::gmock_main)
  target_include_directories(molecule_tests PRIVATE ../chem/src ../pipeline/src)
  target_compile_definitions(molecule_tests PRIVATE
    MOLWEAVE_PROGRAM="$<TARGET_FILE:molweave>"
    MOLWEAVE_CHEMBL_SMILES="${MOLWEAVE_DEMO_DATA}/CHEMBL2321810.smi")
  add_dependencies(molecule_tests molweave)

  # scripts/fuzz builds this with libFuzzer, which brings main(). Elsewhere it is only compiled.
  add_library(fuzz_entry OBJECT fuzz/main.cpp)
  target_include_directories(fuzz_entry PRIVATE .)
  if(MOLWEAVE_SANITIZE MATCHES fuzzer-no-link)
    molweave_program(fuzz SOURCES fuzz/targets.cpp LINK fuzz_entry molweave::molweave test_support)
    target_include_directories(fuzz PRIVATE ../pipeline/src)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  endif()
endif()
