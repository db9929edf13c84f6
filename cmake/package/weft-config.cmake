# What find_package(weft) reads. A component is the name of a target without its "weft::".

# Where /lib is a link to /usr/lib, this file may be found under the prefix /, which has no headers.
get_filename_component(_weft_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_weft_folder}/weft-targets.cmake")
unset(_weft_folder)

foreach(_weft_component IN LISTS weft_FIND_COMPONENTS)
    if(TARGET weft::${_weft_component})
        set(weft_${_weft_component}_FOUND TRUE)
    else()
        set(weft_${_weft_component}_FOUND FALSE)
        if(weft_FIND_REQUIRED_${_weft_component})
            set(weft_FOUND FALSE)
            set(weft_NOT_FOUND_MESSAGE "This weft was built without weft::${_weft_component}.")
        endif()
    endif()
endforeach()
unset(_weft_component)
