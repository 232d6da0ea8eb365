/* Help texts, drawn from the library's lists of commands and options. */
#ifndef EMO_CLI_HELP_H
#define EMO_CLI_HELP_H

#include <emotopic.h>
#include <stdio.h>

#define HELP_PURPOSE                                                                               \
    "emotopic finds out whether a labelled corpus, and a classifier trained on it,\n"              \
    "confuse what a text is about with what its writer feels.\n"

/* "emotopic embed DATA -o FILE.npy [options]"; "-o, --output DIR"; the help with the default.
 * Release each with g_free. */
char *help_usage(const emo_command *command, const emo_job *job);
char *help_flag(const emo_option *option);
char *help_meaning(const emo_option *option);

void help_overview(FILE *stream);
void help_command(const emo_command *command, const emo_job *job);

#endif
