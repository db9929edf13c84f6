/* Text files as editors and shells save them. */
#include "base/text.h"

#include "base/error.h"
#include "base/memory.h"

#include <iconv.h>
#include <string.h>

static weft_status convert_utf16(const void *data, size_t bytes, weft_decoded_text *text, weft_error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) return WEFT_FAIL(error, WEFT_UNSUPPORTED, "the text is UTF-16; save it as UTF-8");
    size_t room = 2 * bytes;
    char *utf8 = weft_allocate(room, 1, error);
    char *from = (char *)data;
    char *to = utf8;
    weft_status status = utf8 ? WEFT_OK : WEFT_NO_MEMORY;
    if (utf8 && iconv(converter, &from, &bytes, &to, &room) == (size_t)-1)
        status = WEFT_FAIL(error, WEFT_CORRUPT, "the text is marked as UTF-16, but is cut short or is not UTF-16");
    iconv_close(converter);
    if (status == WEFT_OK) *text = (weft_decoded_text){utf8, (size_t)(to - utf8), utf8};
    else weft_free(utf8);
    return status;
}

weft_status weft_decode_text(const void *data, size_t bytes, weft_decoded_text *text, weft_error *error)
{
    const char *start = bytes ? data : "";
    size_t mark = bytes >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    *text = (weft_decoded_text){start + mark, bytes - mark, NULL};
    bool utf16 = bytes >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0);
    return utf16 ? convert_utf16(data, bytes, text, error) : WEFT_OK;
}
