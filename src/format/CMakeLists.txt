# The safetensors reader is a library of its own, since it needs jansson.
weft_find_packages(found libweft-safetensors jansson)
if(NOT found)
    return()
endif()

# Like weft-base, but only for the libraries that read JSON.
weft_sources(json_sources ../base/json)
add_library(weft-json STATIC ${json_sources})
target_link_libraries(weft-json PUBLIC weft-base PkgConfig::jansson)

weft_sources(sources safetensors)
weft_add_library(weft-safetensors ${sources})
target_link_libraries(weft-safetensors PUBLIC weft PRIVATE weft-json)
weft_publish_library(weft-safetensors DESCRIPTION "Reads safetensors files for weft"
    ARCHIVES weft-json REQUIRES weft PACKAGES jansson)
