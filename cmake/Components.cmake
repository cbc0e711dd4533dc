# How the folders under src/ become libraries and programs.
#
# The build tree has the layout of an installation, bin/ and libexec/allot/, so that programs find each
# other in the same way in both.

# allot_precompiled(NAME [header...])
#
# Makes a target whose precompiled header others reuse. Nearly every file includes the standard headers below,
# and parsing them once saves a quarter of the build.
function(allot_precompiled name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE <algorithm> <array> <chrono> <functional> <map> <memory> <optional> <set>
                            <span> <string> <tl/expected.hpp> <variant> <vector> ${ARGN})
endfunction()

# allot_component(FOLDER [USES folder...] [LINKS library...])
#
# Makes the library allot_FOLDER from the folder's sources, less any main.cpp. Only the folder's own headers
# and those of the folders that it USES can be included, so the compiler enforces the layering.
function(allot_component folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  set(root ${PROJECT_BINARY_DIR}/include/allot_${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${folder} ${root}/${folder} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND allot_)
  add_library(allot_${folder} STATIC ${sources})
  set_target_properties(allot_${folder} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(allot_${folder} PUBLIC ${root})
  target_link_libraries(allot_${folder} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
  target_precompile_headers(allot_${folder} REUSE_FROM standard_headers)
  if(ALLOT_FUZZ)
    # Unlike -fsanitize=fuzzer-no-link, these need no precompiled header of their own.
    target_compile_options(allot_${folder} PRIVATE -fsanitize-coverage=inline-8bit-counters,trace-cmp,pc-table
                           -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tests/fuzz/guiding_functions.txt)
  endif()
endfunction()

# allot_embed(FOLDER TEMPLATE VARIABLE GLOB)
#
# Makes the header FOLDER_VARIABLE.h from the template, in which @VARIABLE@ is the files' text in order of name.
function(allot_embed folder template variable glob)
  file(GLOB files CONFIGURE_DEPENDS ${glob})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(name IN LISTS files)
    file(READ ${name} text)
    string(APPEND ${variable} "${text}")
  endforeach()
  configure_file(${template} ${PROJECT_BINARY_DIR}/include/allot_${folder}/${folder}_${variable}.h @ONLY)
endfunction()

# allot_program(NAME MAIN file USES folder DESTINATION dir [QUICK_START | PORTABLE])
#
# QUICK_START links the C++ runtime statically: loading it takes longer than most commands run.
# PORTABLE links everything statically, so that the one file runs on a host with an older C library.
function(allot_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "QUICK_START;PORTABLE" "MAIN;USES;DESTINATION" "")
  add_executable(${name} ${arg_MAIN})
  target_link_libraries(${name} PRIVATE allot_${arg_USES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${arg_DESTINATION})
  if(arg_QUICK_START AND NOT ALLOT_SANITIZE)
    target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
  if(arg_PORTABLE AND NOT ALLOT_SANITIZE)
    target_link_libraries(${name} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,allot_portable>)
    target_link_options(${name} PRIVATE -static-pie)
  endif()
  install(TARGETS ${name} DESTINATION ${arg_DESTINATION})
endfunction()

# allot_aliases(PROGRAM name...) gives a program in libexec/allot/ these names in bin/.
function(allot_aliases program)
  set_target_properties(${program} PROPERTIES ALIASES "${ARGN}")
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  foreach(name IN LISTS ARGN)
    file(CREATE_LINK ../libexec/allot/${program} ${PROJECT_BINARY_DIR}/bin/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin)
  endforeach()
endfunction()
