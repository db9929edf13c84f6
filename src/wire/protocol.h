/* What passes between a client and a worker. docs/workers.md tells it as a whole.
 *
 * Each side begins with a greeting, whose form never changes, and then sends frames. A frame is a header of three
 * little-endian 32-bit numbers (its kind, and the bytes of its two parts), its fields, which are varints, and its data.
 *
 * It grows within its version. A worker ignores fields of a hello, and a client ignores features and the end of a
 * welcome or of a device's description, that it does not know. A client sends a new kind of request only to a worker
 * that has named the feature. */
#ifndef WEFT_WIRE_PROTOCOL_H
#define WEFT_WIRE_PROTOCOL_H

#include "base/cursor.h"
#include "base/writer.h"

#include <weft/driver.h>

#define WEFT_GREETING_MAGIC "weft-rpc"

enum {
    WEFT_PROTOCOL_VERSION = 1,
    WEFT_GREETING_BYTES = 12, /* the magic, and the version in 32 bits */
    WEFT_HEADER_BYTES = 12,
    WEFT_MOST_FRAME_BYTES = 32 << 20,     /* of fields and data together */
    WEFT_MOST_HANDSHAKE_BYTES = 64 << 10, /* the same, until the handshake is over */
    WEFT_PIECE_BYTES = 16 << 20,          /* where longer transfers are cut */
    WEFT_SMALL_BYTES = 64 << 10,          /* up to here, copying is cheaper than another call into the system */
    WEFT_MOST_SERVED_DEVICES = 64,
    WEFT_LONGEST_VARINT = 10,
};

/* Each is given as "fields; data -> the answer's data". A request without an arrow gets no answer. If it fails, the
 * next launch or read of its buffer fails in its place, and for weights, every later one. An address is a handle and an
 * offset. A place is an address, a count of bytes, a layout, and for a packed one, a type, rows and columns. Answers
 * come in the order of the requests. */
typedef enum weft_frame_kind {
    WEFT_FRAME_HELLO = 1,    /* milliseconds between heartbeats -> its features, a count, the devices */
    WEFT_FRAME_OPEN = 2,     /* a device's index -> that device */
    WEFT_FRAME_INFO = 3,     /* -> the open device */
    WEFT_FRAME_SUPPORTS = 4, /* ; a segment -> for each step: flags, workspace bytes, a count, layouts */
    WEFT_FRAME_ALLOC = 5,    /* bytes, a memory kind -> a handle */
    WEFT_FRAME_PREPARE = 6,  /* ; a segment -> a handle */
    WEFT_FRAME_FREE = 7,     /* a buffer's or a program's handle -> nothing */
    WEFT_FRAME_WRITE = 8,    /* a place; its bytes in the file's layout */
    WEFT_FRAME_KEEP = 9,     /* the same, for weights that the cache should keep */
    WEFT_FRAME_RECALL = 10,  /* a place; a SHA-256 -> 1 if the cache has filled the place, or else 0 */
    WEFT_FRAME_READ = 11,    /* a place -> its bytes in the file's layout */
    WEFT_FRAME_COPY = 12,    /* an address to write, one to read, bytes */
    WEFT_FRAME_FILL = 13,    /* an address, bytes, a byte */
    WEFT_FRAME_LAUNCH = 14,  /* a handle, a run, whether to time it, symbols, addresses -> a double for each step */
    WEFT_FRAME_CANCEL = 15,  /* a handle, a run; it passes the queue by */
    WEFT_FRAME_CLOSE = 16,   /* -> nothing, once all that the client held is free */

    WEFT_FRAME_ANSWER = 64,    /* ; data */
    WEFT_FRAME_FAILURE = 65,   /* a status; a message, in place of an answer */
    WEFT_FRAME_REFUSAL = 66,   /* a status; a message, after which the worker closes */
    WEFT_FRAME_HEARTBEAT = 67, /* the worker is alive */
} weft_frame_kind;

enum { WEFT_CACHE_FEATURE = 1 };
enum { WEFT_SUPPORTED_FLAG = 1, WEFT_GAINS_FLAG = 2 };

typedef struct weft_frame {
    uint32_t kind;
    uint32_t field_bytes;
    uint32_t data_bytes;
    const void *fields;
    const void *data;
} weft_frame;

void weft_write_greeting(weft_writer *out);
/* False if it is none. */
bool weft_read_greeting(const unsigned char greeting[WEFT_GREETING_BYTES], uint32_t *version);

/* All of a frame that comes before its data. */
void weft_write_frame_start(weft_writer *out, weft_frame_kind kind, const uint64_t *fields, size_t field_count,
                            size_t data_bytes);
/* A whole failure or refusal. */
void weft_write_error_frame(weft_writer *out, weft_frame_kind kind, const weft_error *error);

/* Leaves the two parts NULL. WEFT_CORRUPT if they have more than `most_bytes`. */
weft_status weft_read_frame_header(const unsigned char header[WEFT_HEADER_BYTES], size_t most_bytes, weft_frame *frame,
                                   weft_error *error);
/* Gives the status, which is never WEFT_OK, of a failure or a refusal. */
weft_status weft_read_error_frame(const weft_frame *frame, weft_error *error);

/* A device as its worker tells of it. */
typedef struct weft_served_device {
    char name[96];
    char description[256];
    weft_device_kind kind;
    uint64_t memory_free;
    uint64_t memory_total;
    uint64_t largest_buffer;
    uint64_t alignment;
    uint64_t ops;   /* a bit for each that the worker knows; `supports` has the last word on any one step */
    uint64_t types; /* likewise */
} weft_served_device;

void weft_write_served_device(weft_writer *out, const weft_served_device *device);
/* False if it makes no sense. */
bool weft_read_served_device(weft_cursor *in, weft_served_device *device);

void weft_write_support(weft_writer *out, const weft_support *answer);
void weft_read_support(weft_cursor *in, weft_support *answer);

#endif
