# The targets are built everywhere, for the test that replays their kept inputs. The fuzzer needs clang's libFuzzer.

find_package(GTest REQUIRED)
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
add_library(fuzz_targets STATIC target.cpp ${sources})
target_include_directories(fuzz_targets PUBLIC .)
target_link_libraries(fuzz_targets PUBLIC allot_cli allot_controller scenario)
target_precompile_headers(fuzz_targets REUSE_FROM test_headers)

add_executable(fuzz_test replay_test.cpp)
target_link_libraries(fuzz_test PRIVATE fuzz_targets GTest::gtest_main)
target_compile_definitions(fuzz_test PRIVATE ALLOT_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
target_precompile_headers(fuzz_test REUSE_FROM test_headers)
add_test(NAME fuzz COMMAND fuzz_test --gtest_brief=1)

add_library(fuzz_driver OBJECT driver.cpp)
target_link_libraries(fuzz_driver PUBLIC fuzz_targets)
target_precompile_headers(fuzz_driver REUSE_FROM test_headers)
if(ALLOT_FUZZ)
  add_executable(fuzzer $<TARGET_OBJECTS:fuzz_driver>)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
