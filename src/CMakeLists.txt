add_compile_options(-Wconversion -Wmissing-prototypes $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-enum-float-conversion>)

# Helpers without state, of which each library takes its own hidden copy. What a process must have only once, such as
# the allocator, is in base/process and is exported by libweft.
weft_sources(base_sources base)
add_library(weft-base STATIC ${base_sources})
target_include_directories(weft-base PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weft-base PUBLIC Threads::Threads m)

# Objects rather than a library, so that tests of inner parts can link them too.
weft_sources(core_sources base/process tensor graph device group plan session format archive quantize)
add_library(weft-core OBJECT ${core_sources})
target_link_libraries(weft-core PUBLIC weft-base ${CMAKE_DL_LIBS})
target_compile_definitions(weft-core PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
if(APPLE)
    set(remote_library libweft-remote.${PROJECT_VERSION_MAJOR}.dylib)
else()
    set(remote_library libweft-remote.so.${PROJECT_VERSION_MAJOR})
endif()
set_property(SOURCE device/plugins.c APPEND PROPERTY COMPILE_DEFINITIONS WEFT_REMOTE_LIBRARY="${remote_library}")

weft_add_library(weft)
target_link_libraries(weft PRIVATE weft-core)

add_subdirectory(drivers)

get_target_property(archives weft-core LINK_LIBRARIES)
list(FILTER archives INCLUDE REGEX "^weft-")
list(REVERSE archives)
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE loader)
weft_publish_library(weft DESCRIPTION "${PROJECT_DESCRIPTION}" OBJECTS weft-core ARCHIVES ${archives}
    FLAGS -lm ${loader} ${CMAKE_THREAD_LIBS_INIT})

add_subdirectory(format)
add_subdirectory(mpi)
add_subdirectory(worker)
add_subdirectory(llm)
if(WEFT_BUILD_GGML)
    add_subdirectory(ggml)
endif()
if(WEFT_BUILD_PROGRAM)
    add_subdirectory(cli)
endif()
