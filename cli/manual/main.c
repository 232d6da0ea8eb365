/* manual [markdown]: prints the man page, or the same reference in Markdown, from the library's
 * lists of commands and options. */
#include <emotopic.h>
#include <glib.h>
#include <stdio.h>

#include "../help.h"
#include "format.h"

/* An option that several commands share is described once, after the commands. */
typedef struct shared_option {
    emo_option option;
    guint64 commands; /* bit i stands for emo_command_at(i) */
} shared_option;

static void gather(GArray *shared, const emo_option *option, size_t command) {
    const shared_option fresh = {*option, (guint64)1 << command};
    for (guint i = 0; i < shared->len; i++) {
        shared_option *known = &g_array_index(shared, shared_option, i);
        if (g_str_equal(known->option.name, option->name) &&
            g_str_equal(known->option.help, option->help)) {
            known->commands |= fresh.commands;
            return;
        }
    }
    g_array_append_val(shared, fresh);
}

/* "audit, train", or "all but table, export" where that is shorter. */
static char *name_commands(guint64 commands) {
    g_autoptr(GString) with = g_string_new(NULL);
    g_autoptr(GString) without = g_string_new(NULL);
    emo_command command;
    for (size_t i = 0; emo_command_at(i, &command); i++) {
        GString *list = commands >> i & 1 ? with : without;
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", command.name);
    }
    if (with->len <= 2 * without->len)
        return g_strdup(with->str);
    return g_strconcat(without->len ? "all but " : "all", without->str, NULL);
}

static void print_option(const manual_format *format, const emo_option *option,
                         const char *commands) {
    g_autofree char *flag = help_flag(option), *meaning = help_meaning(option);
    format->option(flag, meaning, commands);
}

/* The first section of a command's options names its files, which are its own. */
static bool print_commands(const manual_format *format, GArray *shared) {
    emo_command command;
    for (size_t c = 0; emo_command_at(c, &command); c++) {
        emo_job *job;
        if (emo_job_new(command.name, &job, NULL) != EMO_OK)
            return false;
        g_autofree char *usage = help_usage(&command, job);
        format->command(&command, usage);
        const char *files = NULL;
        emo_option option;
        for (size_t i = 0; emo_job_option_at(job, i, &option); i++) {
            files = files ? files : option.section;
            if (option.section == files)
                print_option(format, &option, NULL);
            else
                gather(shared, &option, c);
        }
        emo_job_free(job);
    }
    return true;
}

static void print_shared(const manual_format *format, const GArray *shared) {
    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    const shared_option *all = (const shared_option *)shared->data;
    for (guint i = 0; i < shared->len; i++)
        if (!g_ptr_array_find(sections, all[i].option.section, NULL))
            g_ptr_array_add(sections, (gpointer)all[i].option.section);
    for (guint s = 0; s < sections->len; s++) {
        format->section(sections->pdata[s]);
        for (guint i = 0; i < shared->len; i++) {
            if (all[i].option.section != sections->pdata[s])
                continue;
            g_autofree char *commands = name_commands(all[i].commands);
            print_option(format, &all[i].option, commands);
        }
    }
}

int main(int count, char **words) {
    const bool markdown = count > 1 && g_str_equal(words[1], "markdown");
    const manual_format *format = markdown ? &markdown_format : &roff_format;
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(shared_option));
    format->opening();
    if (!print_commands(format, shared))
        return 1;
    fputs(format->before_sections, stdout);
    print_shared(format, shared);
    fputs(format->closing, stdout);
    return fflush(stdout) != 0 || ferror(stdout);
}
