# Compiled in every build, so that it is linted, and linked only in those with sanitizers.
add_library(sanitizer_defaults OBJECT defaults.cpp)
target_compile_definitions(sanitizer_defaults PRIVATE ALLOT_REPORTS="${PROJECT_BINARY_DIR}/reports"
                                                      ALLOT_SYMBOLIZER="/usr/bin/llvm-symbolizer-22")
if(ALLOT_SANITIZE)
  target_link_libraries(allot_base INTERFACE $<TARGET_OBJECTS:sanitizer_defaults>)
  add_dependencies(allot_base sanitizer_defaults)
endif()
