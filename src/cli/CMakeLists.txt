# The weft program.
