#include "store/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A lease's name goes on with "XXXXXX@HOST". */
#define PREFIX ".running-"
#define SHARED_PREFIX PREFIX "shared-"
#define ALONE_PREFIX PREFIX "alone-"

enum { RENEWAL_SECONDS = 5, LAPSE_SECONDS = 60 };

struct lease {
    char *path;
    int descriptor;
    GAsyncQueue *stop;
    GThread *renewer;
};

static gpointer renew(gpointer user) {
    const lease *held = user;
    while (!g_async_queue_timeout_pop(held->stop, (guint64)RENEWAL_SECONDS * G_USEC_PER_SEC))
        futimens(held->descriptor, NULL);
    return NULL;
}

/* NFS answers stat() from a cache, and open() from the server. */
static bool renewed_since(const char *path, time_t when) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat about;
    const bool renewed = fstat(descriptor, &about) == 0 && about.st_mtime >= when;
    close(descriptor);
    return renewed;
}

/* Ages are read off the file system's clock, since the hosts' clocks may differ. */
static emo_status check_rivals(const lease *own, const char *directory, bool shared, bool locked,
                               emo_error *error) {
    struct stat now;
    if (fstat(own->descriptor, &now) != 0)
        return FAIL_FILE(error, "write into", directory, errno);
    g_autofree char *own_name = g_path_get_basename(own->path);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        const char *host = strchr(name, '@');
        if (!host || !g_str_has_prefix(name, shared ? ALONE_PREFIX : PREFIX) ||
            g_str_equal(name, own_name))
            continue;
        g_autofree char *path = g_build_filename(directory, name, NULL);
        const bool dead = locked && g_str_equal(host + 1, g_get_host_name());
        if (!dead && renewed_since(path, now.st_mtime - LAPSE_SECONDS))
            return FAIL(error, EMO_FAILED,
                        "another run of emotopic, on %s, is using %s; wait for it (%d s, if it was "
                        "killed) or choose another folder",
                        host + 1, directory, LAPSE_SECONDS);
        unlink(path);
    }
    return EMO_OK;
}

/* Each run announces itself before it looks for others, so of two at least one sees the other. */
emo_status lease_take(const char *directory, bool shared, bool locked, lease **out,
                      emo_error *error) {
    g_autofree char *path = g_strdup_printf(
        "%s/%sXXXXXX@%s", directory, shared ? SHARED_PREFIX : ALONE_PREFIX, g_get_host_name());
    const int descriptor = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return FAIL_FILE(error, "write into", directory, errno);
    AUTO(lease) held = g_new(lease, 1);
    *held = (lease){.path = TAKE(path), .descriptor = descriptor, .stop = g_async_queue_new()};
    TRY(check_rivals(held, directory, shared, locked, error));
    held->renewer = g_thread_try_new("emotopic lease", renew, held, NULL);
    if (!held->renewer)
        return FAIL_MEMORY(error, "a thread");
    *out = TAKE(held);
    return EMO_OK;
}

/* Two that announce themselves together both step back, so the pauses must differ. */
emo_status lease_await(const char *directory, lease **out, emo_error *error) {
    enum { MOST_PAUSE_MICROSECONDS = 200000 };
    const gint64 end = g_get_monotonic_time() + (gint64)2 * LAPSE_SECONDS * G_USEC_PER_SEC;
    g_autoptr(GRand) random = g_rand_new();
    for (;;) {
        const emo_status status = lease_take(directory, false, false, out, error);
        if (status != EMO_FAILED || access(directory, W_OK) != 0 || g_get_monotonic_time() > end)
            return status;
        g_usleep((gulong)g_rand_int_range(random, 0, MOST_PAUSE_MICROSECONDS));
    }
}

void lease_free(lease *held) {
    if (!held)
        return;
    if (held->renewer) {
        g_async_queue_push(held->stop, held);
        g_thread_join(held->renewer);
    }
    g_async_queue_unref(held->stop);
    close(held->descriptor);
    unlink(held->path);
    g_free(held->path);
    g_free(held);
}
