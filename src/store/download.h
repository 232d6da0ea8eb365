/* The hub's side of HTTP: asking what a file is, and getting it whole and verified. */
#ifndef EMO_STORE_DOWNLOAD_H
#define EMO_STORE_DOWNLOAD_H

#include <stdint.h>

#include "base/memory.h"
#include "base/progress.h"

/* Keeps connections open between requests. */
typedef struct downloader downloader;

/* `token`, unless NULL, goes to the server of each URL, and not on to where that redirects. */
emo_status downloader_new(const char *token, const progress *listener, downloader **out,
                          emo_error *error);
void downloader_free(downloader *network);
DEFINE_AUTO(downloader)

typedef enum remote_state { REMOTE_PRESENT, REMOTE_ABSENT, REMOTE_REFUSED } remote_state;

typedef struct remote_file {
    remote_state state;
    char commit[48];
    char etag[96]; /* fit for a file name; the hub's is a SHA-256, or Git's SHA-1 */
    int64_t size;  /* -1 if the server does not say */
} remote_file;

/* Unless `patient`, it tries once and waits only a few seconds. */
emo_status download_describe(downloader *network, const char *url, bool patient, remote_file *found,
                             emo_error *error);

/* Gathers the file in PATH.incomplete, going on from what is there, and renames it to `path` once
 * it matches `expected`. The caller holds a lock on it. */
emo_status download_file(downloader *network, const char *url, const remote_file *expected,
                         const char *path, const char *stage, emo_error *error);

/* The failure for a server whose answer lacks what the hub's has. */
emo_status refuse_server(const char *url, emo_error *error);

#endif
