/* Prints the man page, drawn from the library's lists of commands and options. Run by the build. */
#include <emotopic.h>
#include <glib.h>
#include <stdio.h>

#include "../help.h"

/* One line of text, of which roff takes nothing for a request or a typographer's sign. */
static void print_line(const char *macro, const char *text) {
    printf("%s\\&", macro);
    for (const char *at = text; *at; at++) {
        const char *escape = *at == '-'    ? "\\-"
                             : *at == '\\' ? "\\e"
                             : *at == '\'' ? "\\(aq"
                             : *at == '`'  ? "\\(ga"
                             : *at == '"'  ? "\\(dq"
                                           : NULL;
        fputs(escape ? escape : (char[]){*at, '\0'}, stdout);
    }
    putchar('\n');
}

/* An option that several commands share is described once, under OPTIONS. */
typedef struct shared_option {
    emo_option option;
    GString *commands;
} shared_option;

static void print_option(const emo_option *option) {
    g_autofree char *flag = help_flag(option), *meaning = help_meaning(option);
    print_line(".TP\n.B ", flag);
    print_line("", meaning);
}

static void gather(GArray *shared, const emo_option *option, const char *command) {
    for (guint i = 0; i < shared->len; i++) {
        const shared_option *known = &g_array_index(shared, shared_option, i);
        if (g_str_equal(known->option.name, option->name) &&
            g_str_equal(known->option.help, option->help)) {
            g_string_append_printf(known->commands, ", %s", command);
            return;
        }
    }
    const shared_option fresh = {*option, g_string_new(command)};
    g_array_append_val(shared, fresh);
}

/* The first section of a command's options names its files, which are its own. */
static void print_command(const emo_command *command, const emo_job *job, GArray *shared) {
    g_autofree char *usage = help_usage(command, job);
    g_autofree char *summary = g_strconcat(command->summary, ". For example:", NULL);
    print_line(".SS ", usage);
    print_line("", summary);
    print_line(".IP\n.EX\n", command->example);
    puts(".EE");
    const char *files = NULL;
    emo_option option;
    for (size_t i = 0; emo_job_option_at(job, i, &option); i++) {
        files = files ? files : option.section;
        if (option.section == files)
            print_option(&option);
        else
            gather(shared, &option, command->name);
    }
}

static void print_shared(GArray *shared) {
    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    const shared_option *all = (const shared_option *)shared->data;
    for (guint i = 0; i < shared->len; i++)
        if (!g_ptr_array_find(sections, all[i].option.section, NULL))
            g_ptr_array_add(sections, (gpointer)all[i].option.section);
    for (guint s = 0; s < sections->len; s++) {
        print_line(".SS ", sections->pdata[s]);
        for (guint i = 0; i < shared->len; i++) {
            if (all[i].option.section != sections->pdata[s])
                continue;
            print_option(&all[i].option);
            print_line(".br\n.I ", all[i].commands->str);
            g_string_free(all[i].commands, TRUE);
        }
    }
}

static const char OPENING[] =
    ".ad l\n.nh\n"
    ".SH NAME\nemotopic \\- find and fix topic bias in labelled corpora and their classifiers\n"
    ".SH SYNOPSIS\n.B emotopic\n.I COMMAND\n.RI [ options ]\n"
    ".SH DESCRIPTION\n" HELP_PURPOSE
    "Standard output holds only the result; notes, progress and errors go to standard error.\n"
    ".SH COMMANDS";

static const char CLOSING[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\ndone, whatever the verdict\n"
    ".TP\n1\nfailed: the disk, the network, memory or training\n"
    ".TP\n2\nbad usage or bad input\n"
    ".TP\n3\na gate such as \\-\\-fail\\-on tripped\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B HF_HOME, HF_TOKEN, HF_ENDPOINT, HF_HUB_OFFLINE\n"
    "where models are kept and fetched, as for huggingface_hub\n"
    ".TP\n.B XDG_CACHE_HOME\nholds emotopic/, a cache of embeddings that may be deleted\n"
    ".TP\n.B OMP_NUM_THREADS\nthe default of \\-\\-threads\n"
    ".TP\n.B SSL_CERT_FILE\ntrusted certificates, in place of the system's\n"
    ".SH SEE ALSO\nThe manual, in share/doc/emotopic/docs under the prefix of the installation.";

int main(void) {
    printf(".TH EMOTOPIC 1 \"\" \"emotopic %s\" \"User Commands\"\n%s\n", emo_version(), OPENING);
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(shared_option));
    emo_command command;
    for (size_t i = 0; emo_command_at(i, &command); i++) {
        emo_job *job;
        if (emo_job_new(command.name, &job, NULL) != EMO_OK)
            return 1;
        print_command(&command, job, shared);
        emo_job_free(job);
    }
    puts(".SH OPTIONS\nEach is followed by the commands that take it.");
    print_shared(shared);
    puts(CLOSING);
    return fflush(stdout) != 0 || ferror(stdout);
}
