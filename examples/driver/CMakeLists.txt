# A driver plugin that needs only weft's public headers and library. From weft's own folder:
#   cmake -S examples/driver -B /tmp/toy -DCMAKE_PREFIX_PATH="$PWD/build" && cmake --build /tmp/toy
#   WEFT_PLUGIN_PATH=/tmp/toy build/weft devices
cmake_minimum_required(VERSION 3.21)
project(weft-driver-toy LANGUAGES C)

if(NOT TARGET weft::weft)
    find_package(weft REQUIRED)
endif()

add_library(weft-driver-toy MODULE driver.c program.c)
target_link_libraries(weft-driver-toy PRIVATE weft::weft)
set_target_properties(weft-driver-toy PROPERTIES
    C_STANDARD 11 C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
