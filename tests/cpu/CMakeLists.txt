# Tests of the sets of kernels that this machine may be unable to run.

# The choice of a set, on a processor that qemu emulates.
function(weft_test_choice emulator processor usable)
    add_test(NAME cpu.choice.${processor} COMMAND ${emulator} -cpu ${processor} $<TARGET_FILE:cpu.choice>)
    set_tests_properties(cpu.choice.${processor} PROPERTIES ENVIRONMENT "WEFT_TEST_USABLE_KERNELS=${usable}")
endfunction()

if(WEFT_EMULATOR STREQUAL qemu-aarch64)
    weft_test_choice(qemu-aarch64 max "neon-i8mm, neon-dot, portable")
    weft_test_choice(qemu-aarch64 neoverse-n1 "neon-dot, portable")
    weft_test_choice(qemu-aarch64 cortex-a72 "portable")
endif()

# An emulator gets only a sample of each trial, but no type may miss this one.
if(WEFT_EMULATOR)
    add_test(NAME cpu.extremes COMMAND ${WEFT_EMULATOR} $<TARGET_FILE:conformance.linear>)
    set_tests_properties(cpu.extremes PROPERTIES
        ENVIRONMENT "WEFT_TEST_LONG=1;WEFT_TEST_TRIALS=extreme*;WEFT_TEST_TARGET=cpu")
    return()
endif()

# qemu has neither AVX-512 nor VNNI, so those sets are compiled again, against SIMDe, into a second libweft.
get_property(built GLOBAL PROPERTY WEFT_KERNEL_SETS)
if(NOT avx512 IN_LIST built OR NOT avx-vnni IN_LIST built OR CMAKE_CROSSCOMPILING)
    return()
endif()
include(CheckCSourceRuns)
check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"avx2\"); }" WEFT_RUNS_AVX2)
find_file(SIMDE_HEADER simde/x86/avx512/dpbusd.h)
if(NOT SIMDE_HEADER OR NOT WEFT_RUNS_AVX2)
    message(NOTICE "Leaving out the simulated kernels, which need AVX2 and SIMDe. `make setup` installs every package.")
    return()
endif()

set(kernels ${PROJECT_SOURCE_DIR}/src/drivers/cpu/kernels)
add_library(simulated-kernels OBJECT ${kernels}/avx512.c ${kernels}/avx_vnni.c)
target_link_libraries(simulated-kernels PRIVATE weft-base)
# Templates that are neither inlined nor unrolled compile ten times as fast.
target_compile_options(simulated-kernels PRIVATE -mavx2 -mfma -mf16c -Wno-psabi -Og -U__OPTIMIZE__
    -include ${CMAKE_CURRENT_SOURCE_DIR}/simulation/intrinsics.h)
set_target_properties(simulated-kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # The linter sees the real ones.

add_library(simulated-features OBJECT simulation/features.c)
target_link_libraries(simulated-features PRIVATE weft-base)

add_library(simulated-core INTERFACE)
target_link_libraries(simulated-core INTERFACE $<TARGET_PROPERTY:weft-core,INTERFACE_LINK_LIBRARIES>)
target_sources(simulated-core INTERFACE $<TARGET_OBJECTS:simulated-kernels> $<TARGET_OBJECTS:simulated-features>
    "$<FILTER:$<TARGET_OBJECTS:weft-core>,EXCLUDE,/cpu/(features|kernels/avx512|kernels/avx_vnni)\\.c>")

weft_add_library(simulated-weft)
target_link_libraries(simulated-weft PRIVATE simulated-core)
set_target_properties(simulated-weft PROPERTIES OUTPUT_NAME weft LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(cpu.simulated.bits test_bits.c)
target_link_libraries(cpu.simulated.bits PRIVATE weft-test-support simulated-core)
set_target_properties(cpu.simulated.bits PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME cpu.simulated.bits COMMAND cpu.simulated.bits)

# A conformance program fails if its one target is absent.
function(weft_simulate set)
    foreach(part IN LISTS ARGN)
        add_test(NAME cpu.simulated.${set}.${part} COMMAND conformance.${part})
        set_tests_properties(cpu.simulated.${set}.${part} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
            ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR};WEFT_TEST_SIMULATED=1;WEFT_TEST_TARGET=cpu (${set})")
    endforeach()
endfunction()

weft_simulate(avx512 attention axis elementwise experts fusion images layers linear movement state tour)
weft_simulate(avx-vnni experts linear) # The rest of it is AVX2's.
