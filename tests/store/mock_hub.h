/* A hub on loopback that serves the folder "served" as one model. Like the real one, it sends the
 * weights from a second server, and it can be told to fail. */
#ifndef EMO_TESTS_MOCK_HUB_H
#define EMO_TESTS_MOCK_HUB_H

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

#define MOCK_COMMIT "0123456789abcdef0123456789abcdef01234567"

typedef struct mock_server {
    struct mock_hub *hub;
    int socket, port;
    GThread *thread;
    atomic_int requests, with_token; /* the token is "secret" */
} mock_server;

typedef struct mock_hub {
    mock_server front, storage;
    const char *model, *commit;
    bool needs_token, ignores_ranges;
    /* Each counts down the requests that it still spoils: any to the front, or for the weights. */
    atomic_int busy, cut_short, corrupted, overlong;
    atomic_int bytes_sent; /* of the weights */
} mock_hub;

/* Points HF_ENDPOINT at it. Its model is "owner/tiny". */
mock_hub *mock_hub_start(void);
void mock_hub_stop(mock_hub *hub);

#endif
