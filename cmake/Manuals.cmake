# allot_manuals(PROGRAM...) makes the manual pages and the completion of `allot` and of each PROGRAM's aliases, from the
# tables in the programs themselves. They lie in share/, in the build tree as in an installation.
function(allot_manuals)
  foreach(program IN LISTS ARGN)
    get_target_property(names ${program} ALIASES)
    list(APPEND aliases ${names})
  endforeach()
  list(SORT aliases)
  set(prose ${PROJECT_SOURCE_DIR}/src/cli/manual/pages)
  set(share ${PROJECT_BINARY_DIR}/share)
  set(bash ${share}/bash-completion/completions)
  set(zsh ${share}/zsh/site-functions)
  file(GLOB_RECURSE texts CONFIGURE_DEPENDS ${prose}/*.txt)
  string(TIMESTAMP date %Y-%m-%d UTC) # or that of SOURCE_DATE_EPOCH

  add_executable(allot-manual cli/manual/main.cpp)
  target_link_libraries(allot-manual PRIVATE allot_cli)
  add_custom_command(
    OUTPUT ${share}/man/man1/allot.1
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${share}/man
    COMMAND ${CMAKE_COMMAND} -E make_directory ${share}/man/man1
    COMMAND allot-manual ${prose} ${share}/man/man1 ${date} ${aliases} allot
    DEPENDS allot-manual ${texts}
    COMMENT "Writing the manual pages"
    VERBATIM)

  # bash-completion loads the file that has the command's name.
  file(MAKE_DIRECTORY ${bash} ${zsh})
  foreach(name IN LISTS aliases)
    file(CREATE_LINK allot ${bash}/${name} SYMBOLIC)
  endforeach()
  add_custom_command(
    OUTPUT ${bash}/allot ${zsh}/_allot
    COMMAND allot completion bash --all > ${bash}/allot
    COMMAND allot completion zsh --all > ${zsh}/_allot
    DEPENDS allot
    COMMENT "Writing the shells' completion"
    VERBATIM)

  add_custom_target(manuals ALL DEPENDS ${share}/man/man1/allot.1 ${bash}/allot ${zsh}/_allot)
  install(DIRECTORY ${share}/man ${share}/bash-completion ${share}/zsh DESTINATION share COMPONENT manuals)
endfunction()
