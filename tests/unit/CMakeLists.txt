# One test program for each folder here, linked against the component of the same name.

find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

# Test bodies are long and run once; optimising them only slows the build.
add_compile_options(-O0)
allot_precompiled(test_headers <gtest/gtest.h>)
target_link_libraries(test_headers PRIVATE GTest::gtest)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE allot_${folder} GTest::gtest_main ${RAPIDCHECK})
  target_precompile_headers(${folder}_test REUSE_FROM test_headers)
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endforeach()

# These start the real supervisor.
add_dependencies(agent_test allot-supervisor)
target_compile_definitions(agent_test PRIVATE ALLOT_SUPERVISOR="$<TARGET_FILE:allot-supervisor>")

# A stand-in for NVIDIA's library, for these and the end-to-end tests.
add_library(nvidia-ml SHARED ../stand_ins/nvml.cpp)
set_target_properties(nvidia-ml PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand_ins)
# Like the real one, it shares no type's name with its caller.
target_compile_options(nvidia-ml PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
add_dependencies(agent_test nvidia-ml)
target_compile_definitions(agent_test PRIVATE ALLOT_STAND_INS="$<TARGET_FILE_DIR:nvidia-ml>")

# These look into the database itself.
target_link_libraries(store_test PRIVATE ${SQLITECPP} SQLite::SQLite3)

# These run the core on a virtual clock.
add_library(scenario STATIC ../scenario/test_cluster.cpp ../scenario/random_sites.cpp)
target_include_directories(scenario PUBLIC ../scenario)
target_link_libraries(scenario PUBLIC allot_core GTest::gtest)
target_precompile_headers(scenario REUSE_FROM test_headers)
target_link_libraries(advice_test PRIVATE scenario)
target_link_libraries(guide_test PRIVATE scenario)

# These run the example sites.
target_link_libraries(core_test PRIVATE scenario allot_site)
target_compile_definitions(core_test PRIVATE ALLOT_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
