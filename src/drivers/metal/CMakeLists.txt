# The Metal driver. It needs no header of Apple's, so it is compiled everywhere, but it joins libweft only on macOS.
weft_sources(sources .)
add_library(weft-metal STATIC ${sources})
target_link_libraries(weft-metal PUBLIC weft-base weft-kernel-text ${CMAKE_DL_LIBS})
if(APPLE)
    target_link_libraries(weft-core PUBLIC weft-metal)
elseif(NOT WEFT_BUILD_TESTS)
    set_target_properties(weft-metal PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
