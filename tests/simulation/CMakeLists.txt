# The simulation of faults: see docs/evidence/simulation.md.

add_compile_options($<$<CONFIG:Release>:-O1>)  # compiles sooner, and runs about as fast
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(simulation ${sources})
# The product comes first, so that its optimised copies of templates are linked, and not those of `scenario`.
target_link_libraries(simulation PRIVATE allot_controller allot_agent allot_core allot_model scenario
                                         SQLite::SQLite3 spdlog::spdlog Threads::Threads)
target_precompile_headers(simulation REUSE_FROM standard_headers)
set_target_properties(simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_test(NAME simulation COMMAND simulation --seeds 150 --sweeps 2)
