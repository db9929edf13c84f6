# The safetensors reader is a library of its own, since it needs jansson.
