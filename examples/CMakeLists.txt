# Programs that use only the public API.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(graph graph.c)
target_link_libraries(graph PRIVATE weft)

add_executable(decode decode.c)
target_link_libraries(decode PRIVATE weft)

if(TARGET weft-llm)
    add_executable(stream stream.c)
    target_link_libraries(stream PRIVATE weft-llm)
endif()

add_subdirectory(driver)
