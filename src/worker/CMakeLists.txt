# libweft-remote: the wire, the worker and the remote driver, which need OpenSSL.
weft_find_packages(found libweft-remote libssl libcrypto)
if(NOT found)
    return()
endif()

# Objects too, so that tests of inner parts can link them.
weft_sources(sources . ../wire ../drivers/remote)
add_library(weft-remote-objects OBJECT ${sources})
target_link_libraries(weft-remote-objects PUBLIC weft-base PkgConfig::libssl PkgConfig::libcrypto)

weft_add_library(weft-remote)
target_link_libraries(weft-remote PUBLIC weft PRIVATE weft-remote-objects)
weft_publish_library(weft-remote DESCRIPTION "Workers and remote devices for weft"
    OBJECTS weft-remote-objects REQUIRES weft PACKAGES libssl libcrypto)
