/* The man page. */
#include <glib.h>
#include <stdio.h>

#include "../help.h"
#include "format.h"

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
    ".SH SEE ALSO\nThe manual, in share/doc/emotopic/docs under the prefix of the installation.\n";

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

static void print_opening(void) {
    printf(".TH EMOTOPIC 1 \"\" \"emotopic %s\" \"User Commands\"\n%s\n", emo_version(), OPENING);
}

static void print_command(const emo_command *command, const char *usage) {
    g_autofree char *summary = g_strconcat(command->summary, ". For example:", NULL);
    print_line(".SS ", usage);
    print_line("", summary);
    print_line(".IP\n.EX\n", command->example);
    puts(".EE");
}

static void print_option(const char *flag, const char *meaning, const char *commands) {
    print_line(".TP\n.B ", flag);
    print_line("", meaning);
    if (commands)
        print_line(".br\n.I ", commands);
}

static void print_section(const char *title) {
    print_line(".SS ", title);
}

const manual_format roff_format = {
    .opening = print_opening,
    .command = print_command,
    .option = print_option,
    .before_sections = ".SH OPTIONS\nEach is followed by the commands that take it.\n",
    .section = print_section,
    .closing = CLOSING,
};
