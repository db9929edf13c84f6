# The built-in drivers. Each is a folder that defines weft_NAME_driver; the registry lists them in this order.
set(drivers cpu)

option(WEFT_CUDA "Build the CUDA driver, where nvcc is present" ON)
if(WEFT_CUDA AND NOT CMAKE_CROSSCOMPILING)
    include(${PROJECT_SOURCE_DIR}/cmake/Nvcc.cmake)
    if(has_nvcc)
        list(APPEND drivers cuda)
        add_subdirectory(cuda)
    endif()
endif()

include(CheckIncludeFile)
if(NOT HAVE_OPENCL_HEADERS)
    unset(HAVE_OPENCL_HEADERS CACHE) # They may have been installed since the last time.
endif()
check_include_file(CL/cl.h HAVE_OPENCL_HEADERS -DCL_TARGET_OPENCL_VERSION=120)
if(HAVE_OPENCL_HEADERS)
    list(APPEND drivers opencl)
else()
    message(NOTICE "Leaving out the OpenCL driver, which needs CL/cl.h. `make setup` installs every package.")
endif()

add_subdirectory(gpu)
weft_sources(sources ${drivers})
add_subdirectory(metal)
if(APPLE)
    list(INSERT drivers 1 metal)
endif()

list(TRANSFORM drivers REPLACE ".+" "DRIVER(\\0)")
list(JOIN drivers " " drivers)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/device/registry.c TARGET_DIRECTORY weft-core
    PROPERTIES COMPILE_DEFINITIONS "WEFT_BUILT_IN_DRIVERS=${drivers}")

target_sources(weft-core PRIVATE ${sources})
add_subdirectory(cpu/kernels)
