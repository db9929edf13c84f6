# The sets of CPU kernels. Only a set's own file gets its flags, so the rest of weft runs on any processor.
include(CheckCSourceCompiles)
include(CheckSymbolExists)

set(WEFT_WITHOUT_KERNELS "" CACHE STRING "Sets of CPU kernels to leave out, such as avx512;avx-vnni")

function(weft_compile_kernels file)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${file}.c)
    target_sources(weft-core PRIVATE ${source})
    set(flags -fno-math-errno ${ARGN})
    if(file MATCHES neon AND CMAKE_C_COMPILER_ID STREQUAL GNU)
        list(APPEND flags -fno-schedule-insns) # It would hoist loads until the sums spill.
    endif()
    set_source_files_properties(${source} TARGET_DIRECTORY weft-core PROPERTIES COMPILE_OPTIONS "${flags}")
endfunction()

# Adds a set with the first of the following strings of flags under which `function` compiles, and assembles.
function(weft_add_kernels name header function)
    if(name IN_LIST WEFT_WITHOUT_KERNELS)
        return()
    endif()
    string(REPLACE - _ file ${name})
    string(TOUPPER WEFT_HAS_${file} macro)
    set(CMAKE_REQUIRED_QUIET ON)
    foreach(CMAKE_REQUIRED_FLAGS IN LISTS ARGN)
        string(MAKE_C_IDENTIFIER "${macro}${CMAKE_REQUIRED_FLAGS}" works)
        check_c_source_compiles("#include <${header}>\n${function}\nint main(void) { return 0; }" ${works}
            FAIL_REGEX "implicit declaration" FAIL_REGEX "conflicts with")
        if(${works})
            separate_arguments(flags UNIX_COMMAND "${CMAKE_REQUIRED_FLAGS}")
            weft_compile_kernels(${file} ${flags})
            set_property(SOURCE ../kernels.c TARGET_DIRECTORY weft-core APPEND PROPERTY COMPILE_DEFINITIONS ${macro})
            set_property(GLOBAL APPEND PROPERTY WEFT_KERNEL_SETS ${name})
            return()
        endif()
    endforeach()
    message(NOTICE "Leaving out the ${name} kernels, which this compiler cannot make.")
endfunction()

weft_compile_kernels(portable)

check_symbol_exists(__x86_64__ "" WEFT_IS_X86_64)
if(WEFT_IS_X86_64)
    set(avx2 "-mavx2 -mfma -mf16c")
    weft_add_kernels(avx2 immintrin.h "__m256i f(__m256i x) { return _mm256_maddubs_epi16(x, x); }" "${avx2}")
    weft_add_kernels(avx-vnni immintrin.h "__m256i f(__m256i x) { return _mm256_dpbusd_avx_epi32(x, x, x); }"
        "${avx2} -mavxvnni")
    weft_add_kernels(avx512 immintrin.h "__m512i f(__m512i x) { return _mm512_dpbusd_epi32(x, x, x); }"
        "${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni")
endif()

# A compiler for Apple silicon may need no flag, and Zig's knows features only by -mcpu.
check_symbol_exists(__AARCH64EL__ "" WEFT_IS_AARCH64)
if(WEFT_IS_AARCH64)
    weft_add_kernels(neon-dot arm_neon.h "int32x4_t f(int32x4_t s, int8x16_t x) { return vdotq_laneq_s32(s, x, x, 1); }"
        "" -march=armv8.2-a+dotprod)
    weft_add_kernels(neon-i8mm arm_neon.h
        "int32x4_t f(int32x4_t s, int8x16_t x) { return vmmlaq_s32(vdotq_s32(s, x, x), x, x); }"
        "" -march=armv8.2-a+dotprod+i8mm -mcpu=baseline+dotprod+i8mm)
endif()
