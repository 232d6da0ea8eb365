#include "api/cores.h"

#include <glib.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>

/* For g_free; "" if it cannot be read. */
static char *contents(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* A quota and its period, which version 1 keeps in two files. "max" and -1 mean no quota. */
static double quota_of_group(const char *folder, bool unified) {
    g_autofree char *first = contents(folder, unified ? "cpu.max" : "cpu.cfs_quota_us");
    g_autofree char *second = unified ? NULL : contents(folder, "cpu.cfs_period_us");
    char *rest = NULL;
    const double quota = g_ascii_strtod(first, &rest);
    const double period = g_ascii_strtod(unified ? rest : second, NULL);
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

/* Every group above ours binds us too. A container may see its own group as the topmost, and the
 * folders of its path not at all. */
static double quota_of_path(const char *root, const char *group, bool unified) {
    g_autoptr(GString) folder = g_string_new(root);
    g_auto(GStrv) names = g_strsplit(group, "/", -1);
    g_string_append(folder, unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    double least = INFINITY;
    for (char **name = names; *name; name++) {
        g_string_append_printf(folder, "/%s", *name);
        least = fmin(least, quota_of_group(folder->str, unified));
    }
    return least;
}

/* Each line is ID:CONTROLLERS:PATH, with no controllers for version 2. */
int cores_in_quota(const char *root) {
    g_autofree char *listing = contents(root, "proc/self/cgroup");
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    double least = INT_MAX;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) < 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", -1);
        if (!*controllers || g_strv_contains((const char *const *)controllers, "cpu"))
            least = fmin(least, quota_of_path(root, fields[2], !*controllers));
    }
    return (int)ceil(least);
}
