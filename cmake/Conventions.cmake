# How every target is compiled, and where it lands.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(APPLE)
    set(CMAKE_BUILD_RPATH @loader_path @loader_path/lib)
endif()
if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
elseif(NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
    add_compile_options($<$<CONFIG:>:-O3>) # A parent that names no build type does not mean to get slow kernels.
endif()

# Contraction stays off so that the source alone decides where a product is rounded.
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wvla -ffp-contract=off)
# Unlike GCC, Clang would ask for the trailing zeros of a table's rows.
add_compile_options($<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-missing-field-initializers>)
add_compile_definitions(_GNU_SOURCE)
if(WEFT_WERROR)
    add_compile_options(-Werror)
endif()

# Sets `variable` to the C files in some folders.
function(weft_sources variable)
    list(TRANSFORM ARGN APPEND /*.c)
    file(GLOB found CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Sets `variable` to whether all the pkg-config modules are present; each becomes the target PkgConfig::MODULE.
function(weft_find_packages variable part)
    set(missing)
    foreach(module IN LISTS ARGN)
        if(PKG_CONFIG_FOUND)
            pkg_check_modules(${module} QUIET IMPORTED_TARGET GLOBAL ${module})
        endif()
        if(NOT ${module}_FOUND)
            list(APPEND missing ${module})
        endif()
    endforeach()
    if(missing)
        list(JOIN missing ", " missing)
        message(NOTICE "Leaving out ${part}, which needs ${missing}. `make setup` installs every package.")
        set(${variable} FALSE PARENT_SCOPE)
    else()
        set(${variable} TRUE PARENT_SCOPE)
    endif()
endfunction()
