/* The cache holds, for each repository, refs/REVISION (a commit), blobs/ETAG (contents),
 * snapshots/COMMIT/FILE (links to blobs) and .no_exist/COMMIT/FILE (files known to be absent). */
#include "store/hub.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "store/cache.h"
#include "store/download.h"
#include "store/folder.h"
#include "store/json_file.h"

struct hub_repo {
    const progress *listener;
    char *cache, *endpoint, *token;
    bool offline, optional, gave_up;
    downloader *network; /* made at first use */
    char *id, *root, *commit, *snapshot;
    json_t *listing; /* of the commit's files, if huggingface_hub has left one */
};

static const char *variable(const char *name, const char *older_name) {
    const char *value = g_getenv(name);
    if (value && *value)
        return value;
    return older_name ? variable(older_name, NULL) : NULL;
}

static bool is_on(const char *value) {
    g_autofree char *lower = g_ascii_strdown(value ? value : "", -1);
    return g_strv_contains((const char *const[]){"1", "on", "yes", "true", NULL}, lower);
}

static char *path_or(const char *given, char *otherwise) {
    if (!given)
        return otherwise;
    g_free(otherwise);
    return g_str_has_prefix(given, "~/") ? g_build_filename(g_get_home_dir(), given + 2, NULL)
                                         : g_strdup(given);
}

/* A small file's text without surrounding space; NULL if it is missing or blank. */
static char *read_word(const char *path) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && *g_strstrip(text) ? TAKE(text) : NULL;
}

static void read_environment(hub_repo *repo) {
    g_autofree char *home = path_or(variable("HF_HOME", NULL), user_cache_path("huggingface"));
    repo->cache = path_or(variable("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"),
                          g_build_filename(home, "hub", NULL));
    const char *endpoint = variable("HF_ENDPOINT", NULL);
    repo->endpoint = g_strdup(endpoint ? endpoint : "https://huggingface.co");
    repo->offline = is_on(variable("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"));
    if (is_on(variable("HF_HUB_DISABLE_IMPLICIT_TOKEN", NULL)))
        return;
    const char *token = variable("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN");
    g_autofree char *token_path =
        path_or(variable("HF_TOKEN_PATH", NULL), g_build_filename(home, "token", NULL));
    repo->token = token ? g_strstrip(g_strdup(token)) : read_word(token_path);
}

bool hub_path_is_plain(const char *path) {
    return g_regex_match_simple("^[\\w-][\\w.+-]*(/[\\w-][\\w.+-]*)*\\z", path, G_REGEX_RAW, 0);
}

static bool is_commit(const char *text) {
    return text && strlen(text) == 40 && strspn(text, "0123456789abcdef") == 40;
}

static char *folder_name(const char *id) {
    g_autoptr(GString) name = g_string_new(id);
    g_string_replace(name, "/", "--", 0);
    return g_strconcat("models--", name->str, NULL);
}

static void choose_id(hub_repo *repo, const char *id) {
    g_autofree char *name = folder_name(id);
    g_free(repo->id);
    g_free(repo->root);
    repo->id = g_strdup(id);
    repo->root = g_build_filename(repo->cache, name, NULL);
}

static void choose_commit(hub_repo *repo, const char *commit) {
    g_autofree char *tree = g_strconcat("trees/", commit, ".json", NULL);
    json_auto_t *listing = NULL;
    repo->commit = g_strdup(commit);
    repo->snapshot = g_build_filename(repo->root, "snapshots", commit, NULL);
    if (json_file_load_optional(repo->root, tree, &listing, NULL) == EMO_OK &&
        json_integer_value(json_object_get(listing, "format_version")) == 1)
        repo->listing = json_incref(json_object_get(listing, "files"));
}

static emo_status make_parent(const char *path, emo_error *error) {
    g_autofree char *parent = g_path_get_dirname(path);
    return folder_make(parent, 0777, error);
}

static emo_status write_record(const char *path, const char *text, emo_error *error) {
    TRY(make_parent(path, error));
    return file_write(path, FILE_QUICK, text, strlen(text), error);
}

static char *url_of(const hub_repo *repo, const char *revision, const char *file) {
    g_autofree char *escaped = g_uri_escape_string(revision, NULL, FALSE);
    return g_build_path("/", repo->endpoint, repo->id, "resolve", escaped, file, NULL);
}

static emo_status describe(hub_repo *repo, const char *revision, const char *file,
                           remote_file *found, emo_error *error) {
    if (repo->offline)
        return FAIL(error, EMO_BAD_INPUT, "%s of %s is not in %s, and HF_HUB_OFFLINE is set", file,
                    repo->id, repo->cache);
    if (!repo->network)
        TRY(downloader_new(repo->token, repo->listener, &repo->network, error));
    g_autofree char *url = url_of(repo, revision, file);
    return download_describe(repo->network, url, !repo->optional, found, error);
}

static emo_status wait_for_lock(const hub_repo *repo, int lock, emo_error *error) {
    for (bool first = true; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         first = false) {
        if (first)
            progress_note(repo->listener, "Another program is downloading %s.", repo->id);
        TRY(progress_report(repo->listener, "Waiting for the download", 0, 1, error));
        g_usleep(G_USEC_PER_SEC / 10);
    }
    return EMO_OK;
}

static emo_status link_blob(const char *blob, const char *etag, const char *file, const char *link,
                            emo_error *error) {
    g_autoptr(GString) target = g_string_new("../../");
    for (const char *slash = file; (slash = strchr(slash, '/')); slash++)
        g_string_append(target, "../");
    g_string_append_printf(target, "blobs/%s", etag);
    TRY(make_parent(link, error));
    if (file_exists(link))
        return EMO_OK;
    unlink(link);
    /* On a file system without links, the snapshot holds the file itself. */
    if (symlink(target->str, link) != 0 && rename(blob, link) != 0)
        return FAIL_FILE(error, "write", link, errno);
    return EMO_OK;
}

static emo_status land_locked(hub_repo *repo, const char *file, const remote_file *remote,
                              emo_error *error) {
    g_autofree char *blob = g_build_filename(repo->root, "blobs", remote->etag, NULL);
    g_autofree char *link = g_build_filename(repo->snapshot, file, NULL);
    g_autofree char *url = url_of(repo, repo->commit, file);
    g_autofree char *stage = g_strdup_printf("Downloading %s", repo->id);
    TRY(make_parent(blob, error));
    if (!file_exists(blob) && !file_exists(link))
        TRY(download_file(repo->network, url, remote, blob, stage, error));
    return link_blob(blob, remote->etag, file, link, error);
}

static emo_status land(hub_repo *repo, const char *file, const remote_file *remote,
                       emo_error *error) {
    g_autofree char *name = folder_name(repo->id);
    g_autofree char *path =
        g_strdup_printf("%s/.locks/%s/%s.lock", repo->cache, name, remote->etag);
    TRY(make_parent(path, error));
    const int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        return FAIL_FILE(error, "write", path, errno);
    emo_status status = wait_for_lock(repo, lock, error);
    if (status == EMO_OK)
        status = land_locked(repo, file, remote, error);
    close(lock);
    return status;
}

static emo_status ask_for(hub_repo *repo, const char *file, const char *absence, emo_error *error) {
    remote_file remote;
    TRY(describe(repo, repo->commit, file, &remote, error));
    if (remote.state == REMOTE_REFUSED)
        return FAIL(error, EMO_BAD_INPUT,
                    "the hub refuses %s of %s; if the model is private or gated, set HF_TOKEN",
                    file, repo->id);
    if (remote.state == REMOTE_PRESENT)
        return land(repo, file, &remote, error);
    write_record(absence, "", NULL);
    return EMO_OK;
}

emo_status hub_fetch(hub_repo *repo, const char *file, emo_error *error) {
    g_autofree char *absence = g_build_filename(repo->root, ".no_exist", repo->commit, file, NULL);
    const bool unlisted = json_is_object(repo->listing) && !json_object_get(repo->listing, file);
    if (file_exists_in(repo->snapshot, file) || file_exists(absence) || unlisted || repo->gave_up)
        return EMO_OK;
    emo_error failure = {0};
    const emo_status status = ask_for(repo, file, absence, &failure);
    if (status == EMO_OK)
        return EMO_OK;
    if (!repo->optional || status == EMO_INTERRUPTED)
        return FAIL(error, status, "%s", failure.message);
    repo->gave_up = true;
    progress_note(repo->listener, "Using only the cached files of %s, which may not be all: %s.",
                  repo->id, failure.message);
    return EMO_OK;
}

/* The hub sends short names on to their owners, and sentence-transformers adds its own. With the
 * full name first, both spellings share one copy. */
static GPtrArray *candidate_ids(const char *id) {
    static const char *const OWNERS[][2] = {{"bert-", "google-bert"},
                                            {"roberta-", "FacebookAI"},
                                            {"xlm-roberta-", "FacebookAI"},
                                            {"distilbert-", "distilbert"},
                                            {"distilroberta-", "distilbert"}};
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    const bool is_short = !strchr(id, '/');
    for (size_t i = 0; is_short && i < COUNT_OF(OWNERS); i++)
        if (g_str_has_prefix(id, OWNERS[i][0]))
            g_ptr_array_add(ids, g_strconcat(OWNERS[i][1], "/", id, NULL));
    g_ptr_array_add(ids, g_strdup(id));
    if (is_short)
        g_ptr_array_add(ids, g_strconcat("sentence-transformers/", id, NULL));
    return ids;
}

static bool find_cached(hub_repo *repo, const char *revision, const char *file) {
    g_autofree char *ref = g_build_filename(repo->root, "refs", revision, NULL);
    g_autofree char *commit = is_commit(revision) ? g_strdup(revision) : read_word(ref);
    if (!is_commit(commit))
        return false;
    g_autofree char *path = g_build_filename(repo->root, "snapshots", commit, file, NULL);
    if (file_exists(path))
        choose_commit(repo, commit);
    return repo->commit != NULL;
}

static emo_status find_remote(hub_repo *repo, const char *revision, const char *file,
                              emo_error *error) {
    remote_file remote;
    TRY(describe(repo, revision, file, &remote, error));
    if (remote.state != REMOTE_PRESENT)
        return EMO_OK;
    if (!is_commit(remote.commit))
        return refuse_server(repo->endpoint, error);
    choose_commit(repo, remote.commit);
    TRY(land(repo, file, &remote, error));
    g_autofree char *ref = g_build_filename(repo->root, "refs", revision, NULL);
    return is_commit(revision) ? EMO_OK : write_record(ref, repo->commit, error);
}

static emo_status find_repo(hub_repo *repo, const char *id, const char *revision, const char *file,
                            emo_error *error) {
    g_autoptr(GPtrArray) ids = candidate_ids(id);
    for (guint i = 0; i < ids->len; i++) {
        choose_id(repo, ids->pdata[i]);
        if (find_cached(repo, revision, file))
            return EMO_OK;
    }
    for (guint i = 0; i < ids->len && !repo->commit; i++) {
        choose_id(repo, ids->pdata[i]);
        TRY(find_remote(repo, revision, file, error));
    }
    if (!repo->commit)
        return FAIL(error, EMO_BAD_INPUT,
                    "the hub has no such model; check the name, or set HF_TOKEN if the model is "
                    "private or gated");
    return EMO_OK;
}

emo_status hub_open(const char *name, const char *first_file, const progress *listener,
                    hub_repo **out, emo_error *error) {
    g_auto(GStrv) parts = g_strsplit(name, "@", 2);
    const char *id = parts[0], *revision = id && parts[1] ? parts[1] : "main";
    if (!id || !hub_path_is_plain(id) || strchr(id, '/') != strrchr(id, '/') ||
        !hub_path_is_plain(revision))
        return FAIL(error, EMO_BAD_INPUT,
                    "there is no model folder \"%s\"; name a folder, or a hub model as OWNER/MODEL",
                    name);
    AUTO(hub_repo) repo = g_new0(hub_repo, 1);
    repo->listener = listener;
    read_environment(repo);
    const emo_status status = find_repo(repo, id, revision, first_file, error);
    if (status == EMO_OK)
        *out = TAKE(repo);
    else if (status != EMO_INTERRUPTED)
        error_prefix(error, "there is no model folder %s, and it cannot be downloaded", name);
    return status;
}

void hub_repo_free(hub_repo *repo) {
    if (!repo)
        return;
    char *texts[] = {repo->cache, repo->endpoint, repo->token,   repo->id,
                     repo->root,  repo->commit,   repo->snapshot};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        g_free(texts[i]);
    downloader_free(repo->network);
    json_decref(repo->listing);
    g_free(repo);
}

void hub_make_optional(hub_repo *repo) {
    repo->optional = true;
}

const char *hub_snapshot(const hub_repo *repo) {
    return repo->snapshot;
}

char *hub_lasting_name(const hub_repo *repo) {
    return g_strconcat(repo->id, "@", repo->commit, NULL);
}
