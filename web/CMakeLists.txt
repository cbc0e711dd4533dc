# The dashboard's pages, as the library allot_pages.
#
# They are bundled from a copy in the build folder, so that a build leaves the sources alone and installs no linter.

find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(manifests ${here}/package.json ${here}/package-lock.json ${here}/.npmrc)
add_custom_command(
  OUTPUT packages.stamp
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM} ci --omit=dev --prefer-offline --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch packages.stamp
  DEPENDS ${manifests}
  COMMENT "Installing the dashboard's packages with npm"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(
  OUTPUT files.cpp
  COMMAND ${CMAKE_COMMAND} -E rm -rf src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${here}/src src
  COMMAND ${CMAKE_COMMAND} -E copy ${here}/build.js ${here}/tsconfig.json .
  COMMAND ${NODE} build.js files.cpp
  DEPENDS packages.stamp ${sources} ${here}/build.js ${here}/tsconfig.json
  COMMENT "Bundling the dashboard's pages"
  VERBATIM)

set(include ${PROJECT_BINARY_DIR}/include/allot_pages)
file(MAKE_DIRECTORY ${include})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/pages ${include}/pages SYMBOLIC)
add_library(allot_pages STATIC ${CMAKE_CURRENT_BINARY_DIR}/files.cpp)
target_include_directories(allot_pages PUBLIC ${include})
# The linter reads every listed source, and may run before this one is made.
set_target_properties(allot_pages PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
