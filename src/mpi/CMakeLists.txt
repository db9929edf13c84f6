# The one part that needs MPI. libweft loads it when a group is opened.
option(WEFT_MPI "Build libweft-mpi, where Open MPI is present" ON)
if(NOT WEFT_MPI)
    return()
endif()
weft_find_packages(found "libweft-mpi, for tensor parallelism" ompi-c)
if(NOT found)
    return()
endif()

add_library(weft-mpi MODULE transport.c)
target_link_libraries(weft-mpi PRIVATE weft weft-base PkgConfig::ompi-c)
weft_search_beside(weft-mpi .)
