cmake_minimum_required(VERSION 3.25)
project(allot VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(ALLOT_TESTS "Build the unit tests" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)

add_subdirectory(web)
add_subdirectory(src)
add_subdirectory(systemd)

add_executable(stand-in-agents EXCLUDE_FROM_ALL bench/stand_in_agents.cpp)
target_link_libraries(stand-in-agents PRIVATE allot_cluster spdlog::spdlog)
add_executable(core-scale EXCLUDE_FROM_ALL bench/core_scale.cpp)
target_link_libraries(core-scale PRIVATE allot_core)
add_executable(fit-replay EXCLUDE_FROM_ALL bench/fit_replay.cpp)
target_link_libraries(fit-replay PRIVATE allot_advice allot_sim)
add_executable(submit-many EXCLUDE_FROM_ALL bench/submit_many.cpp)
target_link_libraries(submit-many PRIVATE allot_cli)
set(benchmarks stand-in-agents core-scale fit-replay submit-many)
set_target_properties(${benchmarks} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

if(ALLOT_TESTS)
  set_target_properties(${benchmarks} PROPERTIES EXCLUDE_FROM_ALL OFF)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
