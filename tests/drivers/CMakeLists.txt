# A stand-in for libOpenCL. Once a test has loaded it by its path, it answers to the real one's name.
add_library(mock-opencl MODULE mock/mock.c)
target_link_libraries(mock-opencl PRIVATE Threads::Threads)
target_link_options(mock-opencl PRIVATE LINKER:-soname,libOpenCL.so.1)
set_target_properties(mock-opencl PROPERTIES
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

find_library(OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
target_link_libraries(drivers-helpers PUBLIC ${CMAKE_DL_LIBS})
target_compile_definitions(drivers-helpers PUBLIC
    MOCK_OPENCL="$<TARGET_FILE:mock-opencl>" OCLGRIND_ICD="${OCLGRIND_ICD}")
foreach(test cache failures limits)
    add_dependencies(drivers.${test} mock-opencl)
endforeach()
add_dependencies(drivers.oclgrind conformance.tour)
