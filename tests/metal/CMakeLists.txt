# The Metal driver's tests, on a stand-in. Once a test has loaded that by its path, it answers to the framework's.
find_program(CLANG NAMES clang-14 clang)

add_library(stand-in-metal MODULE stand_in/commands.c stand_in/device.c stand_in/runtime.c stand_in/shaders.c)
target_link_libraries(stand-in-metal PRIVATE weft-base ${CMAKE_DL_LIBS})
target_link_options(stand-in-metal PRIVATE LINKER:-soname,/System/Library/Frameworks/Metal.framework/Metal)
target_compile_definitions(stand-in-metal PRIVATE CLANG="${CLANG}" STAND_IN_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/stand_in")
set_target_properties(stand-in-metal PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# A libweft with the driver in it. With its folder in LD_LIBRARY_PATH, any program finds the stand-in's devices.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/lib)
weft_add_library(weft-on-metal stand_in/start.c)
target_link_libraries(weft-on-metal PRIVATE weft-core weft-metal)
target_compile_definitions(weft-on-metal PRIVATE STAND_IN="$<TARGET_FILE:stand-in-metal>")
set_target_properties(weft-on-metal PROPERTIES OUTPUT_NAME weft LIBRARY_OUTPUT_DIRECTORY ${folder})
add_dependencies(weft-on-metal stand-in-metal)

target_compile_definitions(metal-helpers PUBLIC
    STAND_IN="$<TARGET_FILE:stand-in-metal>" WEFT_ON_METAL="${folder}" CLANG="${CLANG}")
foreach(test commands memory)
    add_dependencies(metal.${test} stand-in-metal)
endforeach()
add_dependencies(metal.self_check weft-on-metal)
add_dependencies(metal.kernels weft-on-metal conformance.tour conformance.elementwise)
