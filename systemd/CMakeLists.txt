install(FILES allot-jobs.service DESTINATION lib/systemd/system)

# The units name the program by its whole path, and the prefix is known only when it is installed.
function(allot_unit role other_role)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/allot-${role}.service)
  install(CODE "
    set(ROLE ${role})
    set(OTHER_ROLE ${other_role})
    get_filename_component(CMAKE_INSTALL_PREFIX \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
    configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/daemon.service.in\" \"${unit}\" @ONLY)")
  install(FILES ${unit} DESTINATION lib/systemd/system)
endfunction()

allot_unit(controller agent)
allot_unit(agent controller)
