# The drop-in: ggml's three libraries and its headers. libggml-base holds all the code, since a program may link it
# alone; the other two only bring it in.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ggml)
set(abi_version 0.12.0)
get_filename_component(headers ../include ABSOLUTE)

weft_sources(sources core builders gguf backend)
add_library(ggml-base SHARED ${sources})
target_include_directories(ggml-base PUBLIC $<BUILD_INTERFACE:${headers}>)
target_link_libraries(ggml-base PRIVATE weft weft-base weft-ggml-devices)
if(TARGET weft-remote)
    target_link_libraries(ggml-base PRIVATE weft-remote)
    target_compile_definitions(ggml-base PRIVATE WEFT_HAS_WORKERS)
endif()
target_compile_definitions(ggml-base PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
# A call gives only the sources and parameters that its op has.
target_compile_options(ggml-base PRIVATE -Wno-missing-field-initializers)
# Its aborts name their source file, which should not tell where it was built.
target_compile_options(ggml-base PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(NOT APPLE)
    # Its calls to itself are direct, and stay its own in a process that has another ggml too.
    target_compile_options(ggml-base PRIVATE -fno-semantic-interposition)
    target_link_options(ggml-base PRIVATE LINKER:-Bsymbolic-functions)
endif()

foreach(library ggml ggml-cpu)
    add_library(${library} SHARED empty.c)
    target_link_libraries(${library} PUBLIC ggml-base)
    if(NOT APPLE)
        target_link_options(${library} PRIVATE LINKER:--no-as-needed)
    endif()
endforeach()
foreach(library ggml-base ggml ggml-cpu)
    set_target_properties(${library} PROPERTIES VERSION ${abi_version} SOVERSION 0)
    weft_search_beside(${library} . ..) # The first is for a folder that holds copies of these and of weft's together.
endforeach()

include(CMakePackageConfigHelpers)
set(package ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cmake)
write_basic_package_version_file(${package}/ggml-config-version.cmake VERSION ${abi_version}
    COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH path_to_headers ${package} ${headers})
configure_file(ggml-config.cmake.in ${package}/ggml-config.cmake @ONLY)

if(NOT WEFT_INSTALL)
    return()
endif()

# Neither the loader nor CMake looks in this folder unless told to. In lib/ggml, find_package(ggml) would.
set(destination ${CMAKE_INSTALL_LIBDIR}/weft-ggml)
file(RELATIVE_PATH path_to_headers
    ${CMAKE_INSTALL_FULL_LIBDIR}/weft-ggml/cmake ${CMAKE_INSTALL_FULL_INCLUDEDIR}/weft-ggml)
configure_file(ggml-config.cmake.in ggml-config.cmake @ONLY)

# The component "ggml" is whole by itself: it has the libraries that the drop-in and the plugin stand on.
set(beneath weft)
if(TARGET weft-remote)
    list(APPEND beneath weft-remote)
endif()
install(TARGETS ${beneath} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT ggml NAMELINK_SKIP)
install(TARGETS ggml-weft LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT ggml)
install(TARGETS ggml-base ggml ggml-cpu LIBRARY DESTINATION ${destination} COMPONENT ggml)
install(DIRECTORY ${headers}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft-ggml COMPONENT ggml)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ggml-config.cmake ${package}/ggml-config-version.cmake
    DESTINATION ${destination}/cmake COMPONENT ggml)
