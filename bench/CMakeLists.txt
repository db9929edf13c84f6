# Benchmarks that are programs. Each is built only when it is asked for.
if(TARGET weft-llm)
    add_executable(bench-text EXCLUDE_FROM_ALL text.c)
    target_link_libraries(bench-text PRIVATE weft-llm weft-base)
    add_executable(bench-endurance EXCLUDE_FROM_ALL endurance.c)
    target_link_libraries(bench-endurance PRIVATE weft-llm weft-base)
    add_executable(bench-archive EXCLUDE_FROM_ALL archive.c)
    target_link_libraries(bench-archive PRIVATE weft-llm weft-base)
endif()

add_executable(bench-plan EXCLUDE_FROM_ALL plan.c)
target_link_libraries(bench-plan PRIVATE weft weft-base)
add_executable(bench-images EXCLUDE_FROM_ALL images.c)
target_link_libraries(bench-images PRIVATE weft weft-base)
add_executable(bench-collectives EXCLUDE_FROM_ALL collectives.c)
target_link_libraries(bench-collectives PRIVATE weft weft-base)

# The tests use this one, so it is always built.
weft_sources(sources seeded)
add_executable(seeded-model ${sources})
target_link_libraries(seeded-model PRIVATE weft-core)

if(TARGET weft-llm)
    include(Bundle.cmake)
endif()

add_executable(bench-ggml-miss EXCLUDE_FROM_ALL ggml_miss.c ../tests/ggml/stand_in.c)
target_include_directories(bench-ggml-miss PRIVATE ../tests/ggml)
target_link_libraries(bench-ggml-miss PRIVATE weft-ggml-host)
