# Compiler and linker settings for every target.

set(ALLOT_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")
option(ALLOT_FUZZ "Build the fuzzers, and give every library the counters that guide them; needs clang" OFF)
option(ALLOT_WERROR "Treat compiler warnings as errors" OFF)

# Designated initializers that leave members at their defaults are the house style.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
add_compile_options(-fstack-protector-strong -ffunction-sections -fdata-sections)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-Wl,--gc-sections -Wl,--as-needed -Wl,-z,relro,-z,now)
if(ALLOT_WERROR)
  add_compile_options(-Werror)
endif()
# g++ 12 reports overlaps and uninitialised reads inside std::string and std::optional that are not there
# (GCC bugs 105329 and 80635), and with a precompiled header, overruns too.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
endif()

# Asio turns coroutines off for clang with libstdc++.
add_compile_definitions($<$<CXX_COMPILER_ID:Clang>:ASIO_HAS_CO_AWAIT=1> $<$<CXX_COMPILER_ID:Clang>:ASIO_HAS_STD_COROUTINE=1>)

if(ALLOT_SANITIZE)
  add_compile_options(-fsanitize=${ALLOT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ALLOT_SANITIZE})
  # Frames that Asio keeps for reuse would hide a use after their end. Its like switch for handlers does not compile.
  add_compile_definitions(ASIO_DISABLE_AWAITABLE_FRAME_RECYCLING)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let every checkout share one cache. The rest is what ccache needs for precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
                                  CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess> "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
