/* From a JPEG or PNG file to the network's input. */
#ifndef PICTURE_H
#define PICTURE_H

#include <weft/error.h>

enum { COLOURS = 3, SIDE = 224 };

/* Turns the picture upright, scales its shorter side to 256, cuts out the middle, and normalizes each colour. */
weft_status read_picture(const char *path, float pixels[COLOURS][SIDE][SIDE], weft_error *error);

#endif
