# Every tree compiles the target, so that it cannot rot. Only the preset "fuzz" can link it.
add_library(fuzz-target OBJECT archive.c)
target_link_libraries(fuzz-target PUBLIC weft-test-support weft-core)

add_executable(fuzz-seeds EXCLUDE_FROM_ALL seeds.c ../archive/sample.c)
target_link_libraries(fuzz-seeds PRIVATE weft-test-support weft-core)

if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    # Unrolled and instrumented, the kernels take minutes to compile. Their branches say nothing about the loader.
    weft_sources(kernels ${PROJECT_SOURCE_DIR}/src/drivers/cpu/kernels)
    set_property(SOURCE ${kernels} TARGET_DIRECTORY weft-core
        APPEND PROPERTY COMPILE_OPTIONS -O0 -fno-sanitize=fuzzer-no-link)
    add_executable(fuzz-archive)
    target_link_libraries(fuzz-archive PRIVATE fuzz-target weft-core -fsanitize=fuzzer)
endif()
