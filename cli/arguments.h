/* From the words of a command line to a job's options. */
#ifndef EMO_CLI_ARGUMENTS_H
#define EMO_CLI_ARGUMENTS_H

#include <emotopic.h>

/* `words` follow the command's name and end with NULL. Flags may come anywhere before "--", as
 * `--name value`, `--name=value` or `-o value`. */
emo_status arguments_parse(emo_job *job, char **words, emo_error *error);

#endif
