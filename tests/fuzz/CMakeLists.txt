# Each NAME.c is a libFuzzer target, fuzz-NAME, and each NAME_seeds.c a program that writes its first inputs.
if(NOT TARGET weft-llm OR NOT TARGET weft-remote)
    return()
endif()

# Every tree compiles them, so that they cannot rot. Only the preset "fuzz" can link them.
weft_sources(sources .)
add_library(fuzz-sources OBJECT ${sources})
target_link_libraries(fuzz-sources PUBLIC weft-test-support)
if(NOT CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    return()
endif()
set_target_properties(fuzz-sources PROPERTIES EXCLUDE_FROM_ALL ON)

# Unrolled and instrumented, the kernels take minutes to compile. Their branches say nothing about a parser.
weft_sources(kernels ${PROJECT_SOURCE_DIR}/src/drivers/cpu/kernels)
set_property(SOURCE ${kernels} TARGET_DIRECTORY weft-core
    APPEND PROPERTY COMPILE_OPTIONS -O0 -fno-sanitize=fuzzer-no-link)

# All of weft with its inner parts open, and the tests' helpers. A program takes what it calls.
set(parts $<TARGET_OBJECTS:weft-llm> $<TARGET_OBJECTS:weft-safetensors>)
foreach(folder archive format remote llm/text)
    weft_sources(helpers ${PROJECT_SOURCE_DIR}/tests/${folder})
    list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
    list(APPEND parts ${helpers})
endforeach()
add_library(fuzz-parts STATIC ${parts} seeds.c)
target_link_libraries(fuzz-parts PUBLIC weft-test-support weft-remote-objects weft-json
    PkgConfig::libpcre2-8 PkgConfig::libutf8proc PkgConfig::libcurl)

add_custom_target(fuzzers)
list(FILTER sources EXCLUDE REGEX "/seeds.c$")
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE _ - name fuzz-${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz-parts weft-core)
    if(NOT name MATCHES "-seeds$")
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    endif()
    add_dependencies(fuzzers ${name})
endforeach()
