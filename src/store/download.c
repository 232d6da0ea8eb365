#include "store/download.h"

#include <curl/curl.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/file.h"

enum {
    ATTEMPTS = 5,        /* in a row that bring nothing new */
    STALL_SECONDS = 30,  /* unless HF_HUB_DOWNLOAD_TIMEOUT says otherwise */
    HURRIED_SECONDS = 3, /* for a request that can be done without */
    LONGEST_PAUSE = 60,  /* in seconds, whatever Retry-After asks for */
    BAR_BYTES = 1 << 20, /* smaller files get no progress bar */
};

struct downloader {
    CURL *curl;
    char *token;
    GString *certificates; /* empty: the system's */
    const progress *listener;
    const char *stage; /* of the bar, with the two numbers below; NULL: none */
    int64_t done, total;
    double last_report;
    char reason[CURL_ERROR_SIZE];
};

/* Python and the curl command each heed another of these variables, and libcurl none. */
static emo_status read_certificates(GString *all, emo_error *error) {
    static const char *const NAMES[] = {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *path = g_getenv(NAMES[i]);
        g_autofree char *bundle = NULL;
        if (!path || !*path)
            continue;
        if (!g_file_get_contents(path, &bundle, NULL, NULL) || !strstr(bundle, "-----BEGIN "))
            return FAIL(error, EMO_BAD_INPUT, "%s names %s, which is no file of PEM certificates",
                        NAMES[i], path);
        if (!g_str_has_prefix(all->str, bundle))
            g_string_append_printf(all, "%s\n", bundle);
    }
    return EMO_OK;
}

emo_status downloader_new(const char *token, const progress *listener, downloader **out,
                          emo_error *error) {
    for (const char *at = token; at && *at; at++)
        if (!g_ascii_isgraph(*at))
            return FAIL(error, EMO_BAD_INPUT,
                        "the hub token holds a space or a control character; check HF_TOKEN and "
                        "the token file");
    g_autoptr(GString) certificates = g_string_new(NULL);
    TRY(read_certificates(certificates, error));
    CURL *curl = curl_easy_init();
    if (!curl)
        return FAIL(error, EMO_FAILED, "libcurl cannot start");
    *out = g_new(downloader, 1);
    **out = (downloader){.curl = curl,
                         .token = g_strdup(token),
                         .certificates = TAKE(certificates),
                         .listener = listener};
    return EMO_OK;
}

void downloader_free(downloader *network) {
    if (!network)
        return;
    curl_easy_cleanup(network->curl);
    g_string_free(network->certificates, TRUE);
    g_free(network->token);
    g_free(network);
}

/* A wait without a bar is reported only when it gets long, so that it can be interrupted. */
static emo_status report(downloader *network, emo_error *error) {
    if (network->stage)
        return progress_report(network->listener, network->stage, (double)network->done,
                               (double)network->total, error);
    if (clock_seconds() - network->last_report < 1)
        return EMO_OK;
    network->last_report = clock_seconds();
    return progress_report(network->listener, "Waiting for the server", 0, 1, error);
}

static int on_progress(void *network, G_GNUC_UNUSED curl_off_t a, G_GNUC_UNUSED curl_off_t b,
                       G_GNUC_UNUSED curl_off_t c, G_GNUC_UNUSED curl_off_t d) {
    return report(network, NULL) != EMO_OK;
}

/* The wheel's libcurl was built on Debian, and knows only where Debian keeps certificates. */
static void find_system_certificates(CURL *curl) {
    static const char *const BUNDLES[] = {"/etc/ssl/certs/ca-certificates.crt",
                                          "/etc/pki/tls/certs/ca-bundle.crt",
                                          "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                                          "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    const char *built_in = NULL;
    curl_easy_getinfo(curl, CURLINFO_CAINFO, &built_in);
    if (!built_in || file_exists(built_in))
        return;
    for (size_t i = 0; i < COUNT_OF(BUNDLES); i++) {
        if (file_exists(BUNDLES[i])) {
            curl_easy_setopt(curl, CURLOPT_CAINFO, BUNDLES[i]);
            return;
        }
    }
}

static void trust_certificates(const downloader *network) {
    struct curl_blob bundle = {network->certificates->str, network->certificates->len,
                               CURL_BLOB_NOCOPY};
    if (bundle.len > 0)
        curl_easy_setopt(network->curl, CURLOPT_CAINFO_BLOB, &bundle);
    else
        find_system_certificates(network->curl);
    const char *folder = g_getenv("SSL_CERT_DIR");
    if (folder && *folder)
        curl_easy_setopt(network->curl, CURLOPT_CAPATH, folder);
}

static void prepare(downloader *network, const char *url) {
    CURL *curl = network->curl;
    const char *timeout = g_getenv("HF_HUB_DOWNLOAD_TIMEOUT");
    const gint64 given = timeout ? g_ascii_strtoll(timeout, NULL, 10) : 0;
    const char *protocols = g_str_has_prefix(url, "http:") ? "http,https" : "https";
    network->last_report = clock_seconds();
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, protocols);
    curl_easy_setopt(curl, CURLOPT_DEFAULT_PROTOCOL, "https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "emotopic/" EMO_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME,
                     (long)(given > 0 ? MIN(given, 86400) : STALL_SECONDS));
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, network->reason);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, network);
    trust_certificates(network);
    /* libcurl keeps credentials from any redirect to another host, port or protocol. */
    if (network->token && *network->token) {
        curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, network->token);
    }
}

static long response_status(const downloader *network) {
    long status = 0;
    curl_easy_getinfo(network->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static int attempts_for(const downloader *network, CURLcode code) {
    const long status = response_status(network);
    switch (code) {
    case CURLE_HTTP_RETURNED_ERROR:
        return status == 408 || status == 429 || status >= 500 ? ATTEMPTS : 1;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
        return 2;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_TOO_MANY_REDIRECTS:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return 1;
    default:
        return ATTEMPTS;
    }
}

/* A mirror's address may hold a name and a password. */
static char *url_for_messages(const char *url) {
    g_autoptr(GRegex) login = g_regex_new("^(\\w+://)?[^/]*@", G_REGEX_RAW, 0, NULL);
    return g_regex_replace(login, url, -1, 0, "\\1", 0, NULL);
}

static emo_status give_up(const downloader *network, const char *url, CURLcode code,
                          emo_error *error) {
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return FAIL(error, EMO_INTERRUPTED, "interrupted");
    const bool trust = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    g_autofree char *shown = url_for_messages(url);
    return FAIL(error, EMO_FAILED, "cannot get %s: %s; %s", shown,
                *network->reason ? network->reason : curl_easy_strerror(code),
                trust ? "set SSL_CERT_FILE to your network's certificates"
                      : "check the connection and run again");
}

/* Waits before another attempt, or fails if there is to be none. */
static emo_status recover(downloader *network, const char *url, CURLcode code, int failures,
                          emo_error *error) {
    if (code == CURLE_ABORTED_BY_CALLBACK || failures >= attempts_for(network, code))
        return give_up(network, url, code, error);
    curl_off_t asked = 0;
    curl_easy_getinfo(network->curl, CURLINFO_RETRY_AFTER, &asked);
    const double pause = MAX((double)MIN(asked, LONGEST_PAUSE), 0.01 * (1 << 2 * failures));
    for (const double end = clock_seconds() + pause; clock_seconds() < end;) {
        TRY(report(network, error));
        g_usleep(G_USEC_PER_SEC / 100);
    }
    return EMO_OK;
}

/* For a file that lies in storage elsewhere, the hub's redirect has the facts, as X-Linked-*. */
typedef struct description {
    remote_file file;
    bool linked_etag, linked_size, enough;
} description;

static void read_header(description *seen, const char *name, char *value) {
    remote_file *file = &seen->file;
    const bool linked = g_str_has_prefix(name, "x-linked-");
    if (g_str_equal(name, "x-repo-commit") && !*file->commit)
        g_strlcpy(file->commit, value, sizeof file->commit);
    if (g_str_equal(name, "x-linked-etag") || (g_str_equal(name, "etag") && !seen->linked_etag)) {
        char *bare = g_strdelimit(value + (g_str_has_prefix(value, "W/") ? 2 : 0), "\"", ' ');
        g_strlcpy(file->etag, g_strstrip(bare), sizeof file->etag);
        seen->linked_etag = linked;
    }
    if (g_str_equal(name, "x-linked-size") ||
        (g_str_equal(name, "content-length") && !seen->linked_size)) {
        file->size = MAX(g_ascii_strtoll(value, NULL, 10), -1);
        seen->linked_size = linked;
    }
}

static size_t on_header(char *data, G_GNUC_UNUSED size_t one, size_t bytes, void *context) {
    description *seen = context;
    g_autofree char *line = g_strstrip(g_strndup(data, bytes));
    char *colon = strchr(line, ':');
    if (g_str_has_prefix(line, "HTTP/") && !seen->linked_size) {
        seen->file.size = -1;
    } else if (colon) {
        g_autofree char *name = g_ascii_strdown(line, colon - line);
        read_header(seen, name, g_strstrip(colon + 1));
    }
    seen->enough = !*line && seen->linked_etag && seen->linked_size && *seen->file.commit;
    return seen->enough ? 0 : bytes;
}

emo_status refuse_server(const char *url, emo_error *error) {
    g_autofree char *shown = url_for_messages(url);
    return FAIL(error, EMO_FAILED, "%s does not answer as the hub does; check HF_ENDPOINT", shown);
}

static emo_status accept_description(const description *seen, const char *url, remote_file *found,
                                     emo_error *error) {
    *found = seen->file;
    found->state = REMOTE_PRESENT;
    if (!g_regex_match_simple("^[\\w-]+\\z", found->etag, G_REGEX_RAW, 0))
        return refuse_server(url, error);
    return EMO_OK;
}

emo_status download_describe(downloader *network, const char *url, bool patient, remote_file *found,
                             emo_error *error) {
    network->stage = NULL;
    for (int failures = 1;; failures++) {
        description seen = {.file.size = -1};
        prepare(network, url);
        curl_easy_setopt(network->curl, CURLOPT_NOBODY, 1L);
        curl_easy_setopt(network->curl, CURLOPT_HEADERFUNCTION, on_header);
        curl_easy_setopt(network->curl, CURLOPT_HEADERDATA, &seen);
        curl_easy_setopt(network->curl, CURLOPT_TIMEOUT, patient ? 0L : (long)HURRIED_SECONDS);
        const CURLcode code = curl_easy_perform(network->curl);
        const long status = response_status(network);
        if (status == 401 || status == 403 || status == 404) {
            *found = (remote_file){.state = status == 404 ? REMOTE_ABSENT : REMOTE_REFUSED};
            return EMO_OK;
        }
        if (code == CURLE_OK || (seen.enough && status < 400))
            return accept_description(&seen, url, found, error);
        TRY(recover(network, url, code, patient ? failures : ATTEMPTS, error));
    }
}

typedef struct transfer {
    downloader *network;
    FILE *file;
    int failure; /* errno of a failed write */
} transfer;

static size_t on_data(char *data, G_GNUC_UNUSED size_t one, size_t bytes, void *context) {
    transfer *job = context;
    downloader *network = job->network;
    network->done += (int64_t)bytes;
    if (network->total >= 0 && network->done > network->total)
        return 0;
    if (fwrite(data, 1, bytes, job->file) == bytes)
        return bytes;
    job->failure = errno;
    return 0;
}

static int64_t size_of(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 ? about.st_size : 0;
}

/* One attempt at the rest of the file. It fails only if the disk does; `code` tells the rest. */
static emo_status append_rest(downloader *network, const char *url, const char *path,
                              CURLcode *code, emo_error *error) {
    transfer job = {.network = network, .file = fopen(path, "abe")};
    if (!job.file)
        return FAIL_FILE(error, "write", path, errno);
    network->done = size_of(path);
    prepare(network, url);
    curl_easy_setopt(network->curl, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)network->done);
    curl_easy_setopt(network->curl, CURLOPT_BUFFERSIZE, 1L << 18);
    curl_easy_setopt(network->curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(network->curl, CURLOPT_WRITEDATA, &job);
    const bool has_all = network->total >= 0 && network->done >= network->total;
    *code = has_all ? CURLE_OK : curl_easy_perform(network->curl);
    if (!job.failure && (fflush(job.file) != 0 || fsync(fileno(job.file)) != 0))
        job.failure = errno;
    fclose(job.file);
    return job.failure ? FAIL_FILE(error, "write", path, job.failure) : EMO_OK;
}

static void add_to_checksum(void *sum, const void *piece, size_t bytes) {
    g_checksum_update(sum, piece, (gssize)bytes);
}

/* A mirror whose tags are no hashes leaves only the size to check. */
static bool matches(const char *path, const remote_file *expected) {
    const size_t digits = strlen(expected->etag);
    const int64_t size = size_of(path);
    if (expected->size >= 0 && size != expected->size)
        return false;
    if ((digits != 64 && digits != 40) || strspn(expected->etag, "0123456789abcdef") != digits)
        return true;
    g_autoptr(GChecksum) sum = g_checksum_new(digits == 64 ? G_CHECKSUM_SHA256 : G_CHECKSUM_SHA1);
    g_autofree char *git_header = g_strdup_printf("blob %" G_GINT64_FORMAT, size);
    if (digits == 40)
        add_to_checksum(sum, git_header, strlen(git_header) + 1);
    return file_scan(path, add_to_checksum, sum, NULL) == EMO_OK &&
           g_str_equal(g_checksum_get_string(sum), expected->etag);
}

/* Goes on until the server has sent all it has, or more than it announced. */
static emo_status gather(downloader *network, const char *url, const char *path, emo_error *error) {
    int64_t furthest = size_of(path);
    for (int failures = 1;; failures++) {
        CURLcode code = CURLE_OK;
        TRY(append_rest(network, url, path, &code, error));
        if (code == CURLE_OK || code == CURLE_WRITE_ERROR)
            return EMO_OK;
        if (network->done > furthest) {
            furthest = network->done;
            failures = 0;
        }
        if (code == CURLE_RANGE_ERROR || response_status(network) == 416) {
            unlink(path);
            code = CURLE_RANGE_ERROR;
        }
        TRY(recover(network, url, code, failures, error));
    }
}

emo_status download_file(downloader *network, const char *url, const remote_file *expected,
                         const char *path, const char *stage, emo_error *error) {
    g_autofree char *partial = g_strconcat(path, ".incomplete", NULL);
    network->stage = expected->size >= BAR_BYTES ? stage : NULL;
    network->total = expected->size;
    /* The second round starts from nothing, in case what an earlier run left was at fault. */
    for (int round = 0; round < 2; round++) {
        TRY(gather(network, url, partial, error));
        if (matches(partial, expected))
            return rename(partial, path) == 0 ? EMO_OK : FAIL_FILE(error, "write", path, errno);
        unlink(partial);
    }
    g_autofree char *shown = url_for_messages(url);
    return FAIL(error, EMO_FAILED,
                "%s arrived damaged twice: it does not match its checksum; try again later", shown);
}
