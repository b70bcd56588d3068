/* Streams and devices for C, and for whatever can call it. See docs/interop.md. */
#pragma once

/* NOLINTBEGIN: this is C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum freshet_status {
    FRESHET_OK = 0,
    FRESHET_BAD_ARGUMENT = 1, /* a null pointer, a wrong rank, or elements of another type */
    FRESHET_FAILED = 2,       /* such as shapes that do not match, or a missing device */
    FRESHET_EXCEPTION = 3     /* the host code threw one of its own */
} freshet_status;

typedef struct freshet_stream freshet_stream;

/* The text of this thread's latest failure. */
const char* freshet_last_error(void);

/* Extents are outermost first. With a rank of 0 the stream takes its shape from what writes it.
   The first function that is given the stream fixes its element type. */
freshet_status freshet_stream_create(size_t element_size, int rank, const int64_t* extents,
                                     freshet_stream** stream);
/* Its elements are the caller's array, which must outlast its use. */
freshet_status freshet_stream_wrap(void* array, size_t element_size, int rank,
                                   const int64_t* extents, freshet_stream** stream);
/* These two fix it at once, by a name such as "float4". */
freshet_status freshet_stream_create_as(const char* type, int rank, const int64_t* extents,
                                        freshet_stream** stream);
freshet_status freshet_stream_wrap_as(void* array, const char* type, int rank,
                                      const int64_t* extents, freshet_stream** stream);
void freshet_stream_release(freshet_stream* stream);

freshet_status freshet_stream_shape(const freshet_stream* stream, int* rank, int64_t extents[4]);
/* As in Brook, a stream reads from the host, and writes to it. */
freshet_status freshet_stream_read(freshet_stream* stream, const void* from);
freshet_status freshet_stream_write(const freshet_stream* stream, void* to);

freshet_status freshet_use_device(const char* name);
freshet_status freshet_finish(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND */
