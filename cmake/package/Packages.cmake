# What CPack makes of the installed tree: a tarball, and a Debian package where dpkg's tools are present.
set(CPACK_GENERATOR TGZ)
find_program(WEFT_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(WEFT_DPKG_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND CPACK_GENERATOR DEB)
endif()

string(TOLOWER weft-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_VENDOR "The weft authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR} <maintainers@weft.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tensor runtime for CPUs, GPUs and clusters")
set(CPACK_PACKAGE_DESCRIPTION "weft plans and runs graphs of tensor operations, language models among them.
This package has its program, its shared and static libraries with their
headers, and its adapters for programs that were written for ggml.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "") # `git archive` knows better what the sources are.

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Debian.cmake)
set(CPACK_WEFT_DPKG_SHLIBDEPS ${WEFT_DPKG_SHLIBDEPS})
foreach(folder BINDIR LIBDIR DOCDIR MANDIR)
    set(CPACK_WEFT_${folder} ${CMAKE_INSTALL_${folder}})
endforeach()
set(CPACK_WEFT_LIBRARIES ${libraries})

include(CPack)
