/* Prepares a picture as the model's own preprocessor does. Nothing here is about weft. */
#include "picture.h"

#include <libexif/exif-data.h>
#include <stb_image.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTER_SIDE = 256 };

/* One axis of a picture in memory. */
typedef struct axis {
    ptrdiff_t length, stride;
} axis;

typedef struct picture {
    const unsigned char *corner; /* the top left pixel */
    axis down, across;
} picture;

/* A camera stores its rows as the sensor lay, and notes how that was, from 1 to 8. */
static int orientation_of(const char *path)
{
    ExifData *data = exif_data_new_from_file(path);
    const ExifEntry *entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
    int orientation = entry && entry->size == 2 ? exif_get_short(entry->data, exif_data_get_byte_order(data)) : 1;
    if (data) exif_data_unref(data);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

static void mirror(picture *seen, axis *along)
{
    seen->corner += (along->length - 1) * along->stride;
    along->stride = -along->stride;
}

static picture upright(picture stored, int orientation)
{
    picture seen = orientation <= 4 ? stored : (picture){stored.corner, stored.across, stored.down};
    int quarter = (orientation - 1) % 4;
    if (quarter == 1 || quarter == 2) mirror(&seen, &seen.across);
    if (quarter == 2 || quarter == 3) mirror(&seen, &seen.down);
    return seen;
}

/* Keys' cubic, with a = -1/2. */
static double cubic(double x)
{
    x = fabs(x);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

/* Element `index` of the middle SIDE of a line that is scaled to `scaled` elements. The filter widens as the line
 * shrinks, so that fine detail does not alias. */
static unsigned char resample(const unsigned char *line, axis along, ptrdiff_t scaled, ptrdiff_t index)
{
    ptrdiff_t position = (scaled - SIDE) / 2 + index;
    double step = (double)along.length / (double)scaled, spread = fmax(step, 1);
    double centre = ((double)position + 0.5) * step, sum = 0, total = 0;
    ptrdiff_t end = (ptrdiff_t)fmin(centre + 2 * spread + 0.5, (double)along.length);
    for (ptrdiff_t i = (ptrdiff_t)fmax(centre - 2 * spread + 0.5, 0); i < end; i++) {
        double share = cubic(((double)i + 0.5 - centre) / spread);
        sum += share * line[i * along.stride];
        total += share;
    }
    return (unsigned char)fmin(fmax(round(sum / total), 0), 255);
}

/* `column` has room for the picture's height. */
static void prepare(picture seen, unsigned char *column, float pixels[COLOURS][SIDE][SIDE])
{
    static const float means[COLOURS] = {0.485F, 0.456F, 0.406F}, deviations[COLOURS] = {0.229F, 0.224F, 0.225F};
    ptrdiff_t shorter = seen.down.length < seen.across.length ? seen.down.length : seen.across.length;
    ptrdiff_t height = SHORTER_SIDE * seen.down.length / shorter, width = SHORTER_SIDE * seen.across.length / shorter;
    for (int colour = 0; colour < COLOURS; colour++) {
        for (int x = 0; x < SIDE; x++) {
            for (ptrdiff_t y = 0; y < seen.down.length; y++)
                column[y] = resample(seen.corner + y * seen.down.stride + colour, seen.across, width, x);
            for (int y = 0; y < SIDE; y++) {
                float level = resample(column, (axis){seen.down.length, 1}, height, y);
                pixels[colour][y][x] = (level / 255 - means[colour]) / deviations[colour];
            }
        }
    }
}

weft_status read_picture(const char *path, float pixels[COLOURS][SIDE][SIDE], weft_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file) return weft_fail(error, WEFT_IO, "%s: %s", path, strerror(errno));
    int width = 0, height = 0;
    unsigned char *data = stbi_load_from_file(file, &width, &height, NULL, COLOURS);
    fclose(file);
    if (!data) return weft_fail(error, WEFT_CORRUPT, "%s: cannot be read as a JPEG or a PNG", path);

    picture stored = {data, {height, (ptrdiff_t)width * COLOURS}, {width, COLOURS}};
    picture seen = upright(stored, orientation_of(path));
    unsigned char *column = calloc((size_t)seen.down.length, 1);
    weft_status status = column ? WEFT_OK : weft_fail(error, WEFT_NO_MEMORY, "out of memory");
    if (column) prepare(seen, column, pixels);
    free(column);
    stbi_image_free(data);
    return status;
}
