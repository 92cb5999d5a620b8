# Compiler settings, and the functions that declare a library or a program with them.

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  find_program(MOLWEAVE_CCACHE ccache)
  if(MOLWEAVE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${MOLWEAVE_CCACHE})
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

function(molweave_compile_settings target)
  # Most of the time to compile or to lint a file goes to its headers.
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(count GREATER 1)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${MOLWEAVE_UNITY} UNITY_BUILD_BATCH_SIZE 16)
  endif()
  # Without contraction, a multiply-add is fused only where a kernel says so, which keeps a value's
  # bits independent of the loop that happened to compute it.
  target_compile_options(${target} PRIVATE -ffp-contract=off
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
    $<$<BOOL:${MOLWEAVE_WERROR}>:-Werror>)
  if(MOLWEAVE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${MOLWEAVE_SANITIZE}
      -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_compile_definitions(${target} PRIVATE MOLWEAVE_SANITIZED _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=${MOLWEAVE_SANITIZE})
  endif()
endfunction()

# The library molweave::<name>, from this folder's include/ and src/.
function(molweave_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  list(TRANSFORM arg_SOURCES PREPEND src/)
  add_library(molweave_${name} STATIC ${arg_SOURCES})
  add_library(molweave::${name} ALIAS molweave_${name})
  set_target_properties(molweave_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(molweave_${name} PRIVATE -fno-semantic-interposition)
  target_compile_features(molweave_${name} PUBLIC cxx_std_20)
  target_include_directories(molweave_${name} PUBLIC include PRIVATE src)
  target_link_libraries(molweave_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE} fmt::fmt)
  molweave_compile_settings(molweave_${name})
endfunction()

function(molweave_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  molweave_compile_settings(${name})
endfunction()
