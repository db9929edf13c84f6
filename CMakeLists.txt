cmake_minimum_required(VERSION 3.21)
project(weft VERSION 0.1.0 DESCRIPTION "A tensor runtime" LANGUAGES C)

option(WEFT_BUILD_TESTS "Build the tests, where cmocka is present" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Conventions.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig)

add_subdirectory(src)
add_subdirectory(bench)
add_subdirectory(examples)

if(WEFT_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
