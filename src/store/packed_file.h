/* Reads a file in blocks, whether it is plain, gzipped or inside a zip archive. */
#ifndef EMO_STORE_PACKED_FILE_H
#define EMO_STORE_PACKED_FILE_H

#include "store/file.h"

typedef struct packed_file packed_file;

/* Of an archive with several files, ARCHIVE/NAME names one. `path` is borrowed. */
emo_status packed_file_open(const char *path, packed_file **out, emo_error *error);
/* The file `name` of a zip archive in memory, which is borrowed. `*out` is NULL if it has none. */
emo_status packed_file_open_member(const void *zip, size_t bytes, const char *name,
                                   packed_file **out, emo_error *error);
void packed_file_free(packed_file *self);
DEFINE_AUTO(packed_file)

/* The next block, valid until the next call. `bytes` is 0 at the end. */
emo_status packed_file_read(packed_file *self, const char **block, size_t *bytes, emo_error *error);

/* The unpacked size that an archive declares, or 0. */
size_t packed_file_size(const packed_file *self);

/* How much of the file on the disk has been read, from 0 to 1; 0 for a pipe. */
double packed_file_share(const packed_file *self);

#endif
