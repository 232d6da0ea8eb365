/* Help texts, drawn from the library's lists of commands and options. */
#ifndef EMO_CLI_HELP_H
#define EMO_CLI_HELP_H

#include <emotopic.h>
#include <stdio.h>

void help_overview(FILE *stream);
void help_command(const emo_command *command, const emo_job *job);

#endif
