# libweft-llm: language models, their text, and the hub.
set(packages jansson libpcre2-8 libutf8proc libcurl libcrypto)
weft_find_packages(found libweft-llm ${packages})
if(NOT found)
    return()
endif()

weft_sources(sources . chat chat/jinja hub model place text)
weft_add_library(weft-llm ${sources})
list(TRANSFORM packages PREPEND PkgConfig:: OUTPUT_VARIABLE imported)
target_link_libraries(weft-llm PUBLIC weft PRIVATE weft-json weft-safetensors ${imported})
weft_publish_library(weft-llm DESCRIPTION "Language models on weft"
    ARCHIVES weft-json REQUIRES weft USES weft-safetensors PACKAGES ${packages})
