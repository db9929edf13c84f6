# The translator, of which each adapter takes its own hidden copy.
weft_sources(sources translate)
add_library(weft-ggml-translate STATIC ${sources})
target_include_directories(weft-ggml-translate PUBLIC include)
target_link_libraries(weft-ggml-translate PUBLIC weft weft-base)

# The plugin's devices, which are the drop-in's too.
weft_sources(sources plugin)
list(FILTER sources EXCLUDE REGEX "/(entry|library)\\.c$")
add_library(weft-ggml-devices STATIC ${sources})
target_link_libraries(weft-ggml-devices PUBLIC weft-ggml-translate)

# The backend plugin. It needs no ggml to build, and finds the program's when it is loaded.
add_library(ggml-weft MODULE plugin/entry.c plugin/library.c)
target_link_libraries(ggml-weft PRIVATE weft-ggml-devices ${CMAKE_DL_LIBS})
weft_search_beside(ggml-weft .)
if(NOT APPLE)
    # ggml may unload a plugin, while weft's idle threads still sleep in its code.
    target_link_options(ggml-weft PRIVATE LINKER:-z,nodelete)
endif()

add_subdirectory(dropin)

# For programs that stand in for ggml, and load the plugin themselves.
add_library(weft-ggml-host INTERFACE)
target_include_directories(weft-ggml-host INTERFACE include)
target_compile_definitions(weft-ggml-host INTERFACE WEFT_GGML_PLUGIN="$<TARGET_FILE:ggml-weft>")
target_link_libraries(weft-ggml-host INTERFACE weft weft-base ${CMAKE_DL_LIBS})
target_link_options(weft-ggml-host INTERFACE -rdynamic)
add_dependencies(weft-ggml-host ggml-weft)
