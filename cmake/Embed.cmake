# A script that writes a C file holding some files' text. Run it with
#   -DOUTPUT=FILE.c -DSYMBOL=NAME -DTEXTS=FILE;... [-DDECLARATIONS=FILE;...]
# The text begins with the enumerations and quantized blocks that DECLARATIONS define, so that kernels share them.

set(text "")
foreach(file IN LISTS DECLARATIONS)
    file(READ ${file} header)
    string(REGEX MATCHALL "typedef (enum weft_[a-z_]+|struct weft_block_[a-z0-9_]+) {[^}]*} [a-z0-9_]+" found "${header}")
    string(REGEX REPLACE "(} [a-z0-9_]+);?" "\\1;\n" found "${found}")
    string(APPEND text "${found}")
endforeach()
foreach(file IN LISTS TEXTS)
    file(READ ${file} contents)
    get_filename_component(name ${file} NAME)
    string(APPEND text "#line 1 \"${name}\"\n${contents}")
endforeach()

string(HEX "${text}" bytes)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {${bytes}0};\n")
