#include "store/mock_hub.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/check.h"

static bool spend(atomic_int *count) {
    return *count > 0 && (*count)-- > 0;
}

static void send_head(int client, int status, const char *headers, size_t length) {
    g_autofree char *head =
        g_strdup_printf("HTTP/1.1 %d -\r\nConnection: close\r\n%sContent-Length: %zu\r\n\r\n",
                        status, headers, length);
    send(client, head, strlen(head), MSG_NOSIGNAL);
}

static void answer_storage(mock_hub *hub, int client, const char *request, const char *name) {
    g_autofree char *path = g_build_filename("served", name, NULL);
    g_autofree char *data = NULL;
    size_t bytes = 0;
    g_file_get_contents(path, &data, &bytes, NULL);
    const char *range = hub->ignores_ranges ? NULL : strstr(request, "Range: bytes=");
    const size_t first = range ? strtoul(range + strlen("Range: bytes="), NULL, 10) : 0;
    g_autofree char *headers =
        g_strdup_printf("Content-Range: bytes %zu-%zu/%zu\r\n", first, bytes - 1, bytes);
    if (spend(&hub->corrupted))
        data[bytes - 1] ^= 1;
    size_t length = bytes - first + spend(&hub->overlong);
    send_head(client, range ? 206 : 200, range ? headers : "", length);
    if (spend(&hub->cut_short))
        length /= 4;
    hub->bytes_sent += (int)length;
    send(client, data + first, length, MSG_NOSIGNAL);
}

static void answer_file(mock_hub *hub, int client, bool head_only, const char *name) {
    g_autofree char *path = g_build_filename("served", name, NULL);
    g_autofree char *data = NULL;
    size_t bytes = 0;
    if (!g_file_get_contents(path, &data, &bytes, NULL)) {
        send_head(client, 404, "", 0);
        return;
    }
    g_autoptr(GString) headers = g_string_new(NULL);
    g_string_printf(headers, "X-Repo-Commit: %s\r\n", hub->commit);
    if (g_str_has_suffix(name, ".safetensors")) {
        g_autofree char *hash =
            g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)data, bytes);
        g_string_append_printf(headers,
                               "X-Linked-Etag: \"%s\"\r\nX-Linked-Size: %zu\r\nETag: \"other\"\r\n"
                               "Location: http://127.0.0.1:%d/%s\r\n",
                               hash, bytes, hub->storage.port, name);
        send_head(client, 302, headers->str, 0);
        return;
    }
    g_autofree char *blob = g_strdup_printf("blob %zu%c%s", bytes, '\0', data);
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)blob, strlen(blob) + 1 + bytes);
    g_string_append_printf(headers, "ETag: W/\"%s\"\r\n", hash);
    send_head(client, 200, headers->str, bytes);
    if (!head_only && g_str_equal(name, "tokenizer.json") && spend(&hub->corrupted))
        data[0] ^= 1;
    send(client, data, head_only ? 0 : bytes, MSG_NOSIGNAL);
}

static void answer_front(mock_hub *hub, int client, bool head_only, bool has_token,
                         const char *path) {
    g_autofree char *prefix = g_strconcat("/", hub->model, "/resolve/", NULL);
    if (spend(&hub->busy)) {
        send_head(client, 503, "", 0);
    } else if (g_str_has_prefix(path, "/renamed/")) {
        g_autofree char *moved =
            g_strconcat("Location: /", hub->model, strstr(path, "/resolve/"), "\r\n", NULL);
        send_head(client, 307, moved, 0);
    } else if (!g_str_has_prefix(path, prefix) || (hub->needs_token && !has_token)) {
        send_head(client, 401, "", 0);
    } else {
        answer_file(hub, client, head_only, strchr(path + strlen(prefix), '/') + 1);
    }
}

static void *serve(void *context) {
    mock_server *server = context;
    for (int client; (client = accept(server->socket, NULL, NULL)) >= 0; close(client)) {
        char request[4096] = "";
        size_t length = 0;
        for (ssize_t got = 1; got > 0 && !strstr(request, "\r\n\r\n"); length += (size_t)got)
            got = recv(client, request + length, sizeof request - 1 - length, 0);
        g_auto(GStrv) words = g_strsplit(request, " ", 3);
        if (g_strv_length(words) < 3)
            continue;
        const bool has_token = strstr(request, "Authorization: Bearer secret\r\n");
        server->requests++;
        server->with_token += has_token;
        if (server == &server->hub->storage)
            answer_storage(server->hub, client, request, words[1]);
        else
            answer_front(server->hub, client, g_str_equal(words[0], "HEAD"), has_token, words[1]);
    }
    return NULL;
}

static void start_server(mock_hub *hub, mock_server *server) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    server->hub = hub;
    server->socket = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(server->socket, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(server->socket, 16), 0);
    assert_int_equal(getsockname(server->socket, (struct sockaddr *)&address, &size), 0);
    server->port = ntohs(address.sin_port);
    server->thread = g_thread_new("mock hub", serve, server);
}

mock_hub *mock_hub_start(void) {
    mock_hub *hub = g_new0(mock_hub, 1);
    hub->model = "owner/tiny";
    hub->commit = MOCK_COMMIT;
    start_server(hub, &hub->front);
    start_server(hub, &hub->storage);
    g_autofree char *endpoint = g_strdup_printf("http://127.0.0.1:%d/", hub->front.port);
    g_setenv("HF_ENDPOINT", endpoint, TRUE);
    g_unsetenv("HF_HUB_OFFLINE");
    return hub;
}

void mock_hub_stop(mock_hub *hub) {
    mock_server *servers[] = {&hub->front, &hub->storage};
    for (size_t i = 0; i < G_N_ELEMENTS(servers); i++) {
        shutdown(servers[i]->socket, SHUT_RDWR);
        g_thread_join(servers[i]->thread);
        close(servers[i]->socket);
    }
    g_free(hub);
}
