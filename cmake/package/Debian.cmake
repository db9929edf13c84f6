# A script that CPack runs on the files that it is about to pack. It adds what Debian's policy asks of a package.
if(NOT CPACK_GENERATOR STREQUAL DEB)
    return()
endif()

set(root ${CPACK_TEMPORARY_INSTALL_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(work ${CPACK_TOPLEVEL_DIRECTORY}/work)
set(library_folder ${root}/${CPACK_WEFT_LIBDIR})

file(RENAME ${root}/${CPACK_WEFT_DOCDIR}/LICENSE ${root}/${CPACK_WEFT_DOCDIR}/copyright)
if(EXISTS ${root}/share/zsh/site-functions) # Debian's zsh reads that folder only under /usr/local.
    file(RENAME ${root}/share/zsh/site-functions ${root}/share/zsh/vendor-completions)
endif()
file(GLOB pages ${root}/${CPACK_WEFT_MANDIR}/man?/*)
if(pages)
    execute_process(COMMAND gzip -9 --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
endif()

list(TRANSFORM CPACK_WEFT_LIBRARIES REPLACE ".+"
    "lib\\0 ${CPACK_PACKAGE_VERSION_MAJOR} weft (>= ${CPACK_PACKAGE_VERSION})\n" OUTPUT_VARIABLE shlibs)
file(WRITE ${work}/shlibs ${shlibs})
file(WRITE ${work}/triggers "activate-noawait ldconfig\n")
file(CHMOD ${work}/shlibs ${work}/triggers PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${work}/shlibs ${work}/triggers)

# CPack's own call of dpkg-shlibdeps would make every user install MPI, which weft loads only when asked to.
file(GLOB needed ${root}/${CPACK_WEFT_BINDIR}/* ${library_folder}/*.so.*.* ${library_folder}/libggml-weft.so)
file(GLOB optional ${library_folder}/libweft-mpi.so)
file(WRITE ${work}/debian/control "")
# The folder DEBIAN tells it where the package's root is, and so which libraries are the package's own.
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_INSTALL_DIRECTORY}/DEBIAN)
execute_process(COMMAND ${CPACK_WEFT_DPKG_SHLIBDEPS} -O -xweft ${needed} -dSuggests ${optional}
    WORKING_DIRECTORY ${work} OUTPUT_VARIABLE fields ERROR_VARIABLE complaints RESULT_VARIABLE status)
file(REMOVE_RECURSE ${CPACK_TEMPORARY_INSTALL_DIRECTORY}/DEBIAN)
if(NOT status EQUAL 0 OR NOT fields MATCHES "shlibs:Depends=([^\n]+)")
    message(FATAL_ERROR "dpkg-shlibdeps cannot tell what the package needs:\n${complaints}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1 | libopencl1")
if(fields MATCHES "shlibs:Suggests=([^\n]+)")
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", ${CMAKE_MATCH_1}, openmpi-bin")
endif()
