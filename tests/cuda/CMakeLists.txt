# A stand-in for libcuda, which runs the kernels on the CPU. Any program finds it with LD_LIBRARY_PATH=BUILD/tests/cuda.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CXX_FLAGS_DEBUG "")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
get_directory_property(options COMPILE_OPTIONS)
list(REMOVE_ITEM options -Wstrict-prototypes)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

# Fibers jump between stacks, which the checks of a hardened build would take for a fault.
add_library(cuda-emulation SHARED emulation/threads.cc emulation/instructions.cc)
target_include_directories(cuda-emulation PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_options(cuda-emulation PRIVATE -O3 -fno-strict-aliasing -fno-semantic-interposition -U_FORTIFY_SOURCE
    $<$<BOOL:${WEFT_IS_X86_64}>:-fcf-protection=none>)

# The kernels find these in place of the headers that name instructions.
foreach(header intrinsics warpgroups)
    file(CONFIGURE OUTPUT replaced/drivers/cuda/kernels/${header}.cuh
        CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/emulation/${header}.cuh\"\n")
endforeach()

set(kernel_options -O1 -fno-strict-aliasing -fwrapv -fsanitize=alignment,bounds -fsanitize-undefined-trap-on-error)

function(weft_emulate_kernels library module image has_warpgroups)
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/emulation/Describe.cmake)
    add_custom_command(OUTPUT ${library}.cc DEPENDS ${script} ${image} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${library}.cc -DMODULE=${module} -DREPORT=${image}.txt -P ${script})
    add_library(${library} MODULE ${CMAKE_CURRENT_BINARY_DIR}/${library}.cc)
    add_dependencies(${library} weft-cuda-images)
    target_link_libraries(${library} PRIVATE cuda-emulation)
    target_include_directories(${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/replaced emulation)
    target_compile_definitions(${library} PRIVATE HAS_WARPGROUPS=${has_warpgroups})
    target_compile_options(${library} PRIVATE ${kernel_options} -fvisibility=hidden -w) # nvcc does the warning
    add_dependencies(stand-in-cuda ${library})
endfunction()

weft_sources(sources stand_in)
add_library(stand-in-cuda MODULE ${sources})
target_include_directories(stand-in-cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(stand-in-cuda SYSTEM PRIVATE ${WEFT_CUDA_INCLUDE_DIR})
target_link_libraries(stand-in-cuda PRIVATE cuda-emulation Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(stand-in-cuda PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(stand-in-cuda PROPERTIES
    C_VISIBILITY_PRESET default OUTPUT_NAME cuda SUFFIX .so.1 LINKER_LANGUAGE C)

# Only Hopper's own kernels differ on the CPU, so each file is compiled once or twice.
set(images "")
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/drivers/cuda/kernels/*.cu)
foreach(module IN LISTS modules)
    get_filename_component(name ${module} NAME_WE)
    foreach(number IN LISTS WEFT_CUDA_ARCHITECTURES)
        set(image ${PROJECT_BINARY_DIR}/src/drivers/cuda/${name}_${number}.fatbin)
        set(has_warpgroups 0)
        if(number EQUAL 90 AND NOT name STREQUAL shared)
            set(has_warpgroups 1)
        endif()
        set(library emulated-${name}-${has_warpgroups})
        if(NOT TARGET ${library})
            weft_emulate_kernels(${library} ${module} ${image} ${has_warpgroups})
        endif()
        string(APPEND images "{${number}, \"${image}\", \"$<TARGET_FILE:${library}>\"},\n")
    endforeach()
endforeach()
file(GENERATE OUTPUT images.inc CONTENT "${images}")

# A libcuda with none of the calls.
file(CONFIGURE OUTPUT bare.c CONTENT "int nothing;\n")
add_library(bare-cuda MODULE ${CMAKE_CURRENT_BINARY_DIR}/bare.c)
target_link_options(bare-cuda PRIVATE LINKER:-soname,libcuda.so.1)

add_library(stand-in-nvml MODULE stand_in/nvml/nvml.c)
target_link_options(stand-in-nvml PRIVATE LINKER:-soname,libnvidia-ml.so.1)
set_target_properties(stand-in-nvml PROPERTIES C_VISIBILITY_PRESET default)
add_dependencies(cuda.loading stand-in-nvml)

add_library(cuda-planted STATIC emulation/planted.cc)
target_compile_options(cuda-planted PRIVATE ${kernel_options})
target_link_libraries(cuda-planted PRIVATE cuda-emulation)
target_link_libraries(cuda.emulation PRIVATE cuda-planted)

list(JOIN WEFT_CUDA_ARCHITECTURES " " architectures)
target_compile_definitions(cuda-helpers PUBLIC STAND_IN_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" ARCHITECTURES="${architectures}")
foreach(test failures graphs kernels loading memory)
    add_dependencies(cuda.${test} stand-in-cuda bare-cuda)
endforeach()
foreach(program conformance.tour conformance.layers conformance.attention conformance.linear seeded-model bench-agreement)
    if(TARGET ${program})
        add_dependencies(cuda.kernels ${program})
    endif()
endforeach()
