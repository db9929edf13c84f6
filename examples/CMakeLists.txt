# Programs that use only the public API. weft's own build makes them, and this folder also builds by itself:
#   cmake -S examples -B /tmp/examples -DCMAKE_PREFIX_PATH=WHERE_WEFT_IS && cmake --build /tmp/examples
cmake_minimum_required(VERSION 3.21)
project(weft-examples LANGUAGES C)

if(NOT TARGET weft::weft)
    find_package(weft REQUIRED)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(example graph devices decode)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE weft::weft)
endforeach()

if(TARGET weft::llm)
    add_executable(stream stream.c)
    target_link_libraries(stream PRIVATE weft::llm)
endif()

find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(classify QUIET IMPORTED_TARGET stb libexif jansson)
endif()
if(classify_FOUND AND TARGET weft::llm AND TARGET weft::safetensors)
    add_executable(classify resnet/classify.c resnet/picture.c resnet/resnet.c)
    target_link_libraries(classify PRIVATE weft::llm weft::safetensors PkgConfig::classify m)
else()
    message(NOTICE "Leaving out the classify example, which needs stb, libexif, jansson and libweft-llm.")
endif()

add_subdirectory(driver)
