# What pip builds: weft's shared libraries, and the module that declares them to cffi.
cmake_minimum_required(VERSION 3.21)
project(weft-python LANGUAGES C)

find_package(Python REQUIRED COMPONENTS Interpreter)
add_subdirectory(.. weft EXCLUDE_FROM_ALL)

set(declarations ${PROJECT_BINARY_DIR}/_declarations.py)
add_custom_target(wheel ALL BYPRODUCTS ${declarations} VERBATIM
    COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/declare.py ${declarations} ${CMAKE_C_COMPILER})
install(FILES ${declarations} DESTINATION weft COMPONENT wheel)

foreach(library weft weft-llm weft-safetensors weft-remote)
    if(TARGET ${library})
        add_dependencies(wheel ${library})
        # A wheel holds no links, so each library is one file, named by its soname.
        get_target_property(soversion ${library} SOVERSION)
        set_target_properties(${library} PROPERTIES
            VERSION ${soversion} INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")
        install(TARGETS ${library} LIBRARY DESTINATION weft/lib COMPONENT wheel NAMELINK_SKIP)
    endif()
endforeach()
