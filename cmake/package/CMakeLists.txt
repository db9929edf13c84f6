# What `cmake --install` gives, but for the ggml adapters and the program's manual, which have rules of their own.
# Every path in it is relative to the file that holds it, so an installed tree can be moved.
include(CMakePackageConfigHelpers)

get_property(libraries GLOBAL PROPERTY WEFT_LIBRARIES)
set(archives)
if(WEFT_BUILD_STATIC)
    list(TRANSFORM libraries APPEND -static OUTPUT_VARIABLE archives)
endif()

install(TARGETS ${libraries} ${archives} EXPORT weft-targets
    LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
    ARCHIVE COMPONENT development
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET weft-mpi)
    install(TARGETS weft-mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT runtime)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/weft TYPE INCLUDE COMPONENT development FILES_MATCHING PATTERN *.h)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md TYPE DOC COMPONENT documentation)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC COMPONENT documentation FILES_MATCHING PATTERN *.md)

# The program is linked again, since its libraries lie elsewhere once it is installed.
if(TARGET weft-cli)
    get_target_property(linked weft-cli LINK_LIBRARIES)
    add_executable(weft-installed-cli $<TARGET_OBJECTS:weft-cli>)
    target_link_libraries(weft-installed-cli PRIVATE ${linked})
    add_dependencies(weft-installed-cli weft-cli)
    set_target_properties(weft-installed-cli PROPERTIES
        OUTPUT_NAME weft LINKER_LANGUAGE C RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    file(RELATIVE_PATH path_to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    weft_search_beside(weft-installed-cli ${path_to_libraries})
    install(TARGETS weft-installed-cli RUNTIME COMPONENT program)
endif()

# find_package(weft) reads these, in the build tree too.
set(package ${PROJECT_BINARY_DIR}/lib/cmake/weft)
set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
configure_file(weft-config.cmake ${package}/weft-config.cmake COPYONLY)
write_basic_package_version_file(${package}/weft-config-version.cmake COMPATIBILITY SameMajorVersion)
export(EXPORT weft-targets NAMESPACE weft:: FILE ${package}/weft-targets.cmake)
install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${destination} COMPONENT development)
install(FILES weft-config.cmake ${package}/weft-config-version.cmake DESTINATION ${destination} COMPONENT development)

# Other projects' libraries are named by their flags, not as modules. A module would have to be installed even for
# shared linking, and libcurl's lists libraries that its own package does not bring.
function(weft_install_module name)
    cmake_parse_arguments(PARSE_ARGV 1 "" "" "DESCRIPTION" "REQUIRES;PRIVATE_REQUIRES;FLAGS;PRIVATE_FLAGS")
    foreach(field REQUIRES PRIVATE_REQUIRES FLAGS PRIVATE_FLAGS)
        list(JOIN _${field} " " _${field})
    endforeach()
    foreach(folder PREFIX FULL_LIBDIR FULL_INCLUDEDIR)
        file(RELATIVE_PATH path ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_${folder}})
        string(REGEX REPLACE "/$" "" path_to_${folder} "${path}")
    endforeach()
    configure_file(module.pc.in ${name}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)
endfunction()

foreach(name IN LISTS libraries)
    foreach(property DESCRIPTION REQUIRES USES FLAGS)
        get_target_property(${property} ${name} WEFT_${property})
    endforeach()
    weft_install_module(${name} DESCRIPTION "${DESCRIPTION}" REQUIRES ${REQUIRES} PRIVATE_REQUIRES ${USES}
        FLAGS -L\${libdir} -l${name} PRIVATE_FLAGS ${FLAGS})
    # With both kinds in one folder, -l takes the shared one unless the whole program is static.
    if(WEFT_BUILD_STATIC)
        set(beneath ${USES} ${REQUIRES})
        list(TRANSFORM beneath APPEND -static)
        weft_install_module(${name}-static DESCRIPTION "${DESCRIPTION}, linked statically" REQUIRES ${beneath}
            FLAGS \${libdir}/lib${name}.a ${FLAGS})
    endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
    include(Packages.cmake)
endif()
