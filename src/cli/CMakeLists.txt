# The weft program.
if(NOT TARGET weft-llm OR NOT TARGET weft-remote)
    return()
endif()

weft_sources(sources .)
add_executable(weft-cli ${sources})
target_link_libraries(weft-cli PRIVATE weft-llm weft-remote weft-safetensors weft-base PkgConfig::libutf8proc)
set_target_properties(weft-cli PROPERTIES OUTPUT_NAME weft)

# A cross build cannot run the program, so the page takes its commands and flags from a copy of `weft --manual`, which
# the test cli.manual keeps true.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS manual/commands.man)
file(READ manual/commands.man manual_commands)
string(STRIP "${manual_commands}" manual_commands)
string(TIMESTAMP manual_date %Y-%m-%d UTC)
configure_file(manual/weft.1.in ${PROJECT_BINARY_DIR}/weft.1 @ONLY)

if(WEFT_INSTALL)
    set(data ${CMAKE_INSTALL_DATADIR})
    install(FILES ${PROJECT_BINARY_DIR}/weft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
    install(FILES completion/weft.bash DESTINATION ${data}/bash-completion/completions RENAME weft COMPONENT program)
    install(FILES completion/_weft DESTINATION ${data}/zsh/site-functions COMPONENT program)
    install(FILES completion/weft.fish DESTINATION ${data}/fish/vendor_completions.d COMPONENT program)
endif()
