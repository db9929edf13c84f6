cmake_minimum_required(VERSION 3.21)
project(weft VERSION 0.1.0 DESCRIPTION "A tensor runtime" LANGUAGES C)

# Inside another project, weft builds only its libraries. docs/install.md lists every option.
include(CMakeDependentOption)
option(WEFT_BUILD_PROGRAM "Build the weft program" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_GGML "Build the ggml drop-in and plugin" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_STATIC "Build and install the static libraries even if nothing links them" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(WEFT_BUILD_TESTS "Build the benchmarks, and the tests where cmocka is present"
    ${PROJECT_IS_TOP_LEVEL} "WEFT_BUILD_PROGRAM;WEFT_BUILD_GGML;WEFT_BUILD_EXAMPLES" OFF)
option(WEFT_INSTALL "Make rules to install weft" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig)

if(WEFT_INSTALL)
    include(GNUInstallDirs)
endif()
include(cmake/Conventions.cmake)
include(cmake/Libraries.cmake)

add_subdirectory(src)
if(WEFT_INSTALL)
    add_subdirectory(cmake/package)
endif()
if(WEFT_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(WEFT_BUILD_TESTS)
    add_subdirectory(bench)
    enable_testing()
    add_subdirectory(tests)
endif()
