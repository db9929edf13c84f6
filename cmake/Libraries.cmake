# The libraries that users link: each is compiled once, and is both shared and static.
include(CheckLinkerFlag)

if(NOT APPLE)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/exports.map.in exports.map @ONLY)
    set(CMAKE_REQUIRED_QUIET ON)
    check_linker_flag(C LINKER:--undefined-version WEFT_LINKER_HAS_UNDEFINED_VERSION)
    unset(CMAKE_REQUIRED_QUIET)
endif()

# Has a target look for libraries in some folders, relative to its own, and where its dependencies were found. It is
# linked so from the start: to leave room for a change, CMake would add empty entries, which mean the working directory.
function(weft_search_beside target)
    set(origin $ORIGIN)
    if(APPLE)
        set(origin @loader_path)
    endif()
    list(TRANSFORM ARGN PREPEND ${origin}/)
    list(TRANSFORM ARGN REPLACE "/\\.$" "")
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${ARGN})
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# A shared library with the public headers.
function(weft_add_library name)
    add_library(${name} SHARED ${ARGN})
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${name} PRIVATE weft-base)
    set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    if(NOT APPLE)
        # One script serves every library, so it names functions that most of them lack.
        target_link_options(${name} PRIVATE LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map
            $<$<BOOL:${WEFT_LINKER_HAS_UNDEFINED_VERSION}>:LINKER:--undefined-version>)
        set_property(TARGET ${name} APPEND PROPERTY LINK_DEPENDS ${PROJECT_BINARY_DIR}/exports.map)
    endif()
endfunction()

# Links the objects of one target, and what they use of some static ones, into one object whose hidden symbols are
# local. An archive of the plain objects would put every inner name into its user's program.
function(weft_merge_objects output objects)
    separate_arguments(flags UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
    if(CMAKE_C_COMPILER_ID STREQUAL GNU)
        list(APPEND flags -flinker-output=nolto-rel)
    elseif(CMAKE_C_COMPILER_TARGET)
        list(APPEND flags --target=${CMAKE_C_COMPILER_TARGET})
    endif()
    if(APPLE) # Its linker makes them local by itself.
        foreach(architecture IN LISTS CMAKE_OSX_ARCHITECTURES)
            list(APPEND flags -arch ${architecture})
        endforeach()
    else()
        # Nothing loads an archive as a plugin, and a program may have one of its own.
        set(localize COMMAND ${CMAKE_OBJCOPY} --localize-hidden --localize-symbol=weft_plugin_driver ${output})
    endif()
    list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
    set(inputs $<TARGET_OBJECTS:${objects}> ${archives})
    add_custom_command(OUTPUT ${output} DEPENDS ${objects} ${inputs} VERBATIM COMMAND_EXPAND_LISTS
        COMMAND ${CMAKE_C_COMPILER} ${flags} -w -fno-sanitize=all -r -nostdlib -o ${output} "${inputs}" ${localize})
endfunction()

# Offers the shared library weft-PART as weft::PART, and makes its twin weft::PART-static.
#   OBJECTS   the target that compiles it, if not itself
#   ARCHIVES  the inner static libraries that it takes code from, each before those that it uses
#   REQUIRES  the libraries of weft's that its users link too; USES, those that they need not
#   PACKAGES  the pkg-config modules that it links; FLAGS, whatever else it does
function(weft_publish_library name)
    cmake_parse_arguments(PARSE_ARGV 1 "" "" "DESCRIPTION;OBJECTS" "ARCHIVES;REQUIRES;USES;PACKAGES;FLAGS")
    if(NOT _OBJECTS)
        set(_OBJECTS ${name})
    endif()
    foreach(module IN LISTS _PACKAGES)
        list(APPEND _FLAGS ${${module}_LDFLAGS})
    endforeach()
    list(TRANSFORM CMAKE_C_IMPLICIT_LINK_DIRECTORIES PREPEND -L OUTPUT_VARIABLE implied)
    list(REMOVE_ITEM _FLAGS ${implied})
    list(REMOVE_DUPLICATES _FLAGS)
    string(REGEX REPLACE "^weft-" "" part ${name})

    weft_search_beside(${name} .)
    set_target_properties(${name} PROPERTIES EXPORT_NAME ${part}
        WEFT_DESCRIPTION "${_DESCRIPTION}" WEFT_REQUIRES "${_REQUIRES}" WEFT_USES "${_USES}" WEFT_FLAGS "${_FLAGS}")
    set_property(GLOBAL APPEND PROPERTY WEFT_LIBRARIES ${name})
    add_library(weft::${part} ALIAS ${name})

    set(merged ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    weft_merge_objects(${merged} ${_OBJECTS} ${_ARCHIVES} weft-base)
    set(beneath ${_USES} ${_REQUIRES})
    list(TRANSFORM beneath APPEND -static)
    add_library(${name}-static STATIC ${merged})
    target_include_directories(${name}-static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${name}-static INTERFACE ${beneath} ${_FLAGS})
    set_target_properties(${name}-static PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${part}-static LINKER_LANGUAGE C
        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib EXCLUDE_FROM_ALL $<NOT:$<BOOL:${WEFT_BUILD_STATIC}>>)
    add_library(weft::${part}-static ALIAS ${name}-static)
endfunction()
