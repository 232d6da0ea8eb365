/* The forms in which the reference of commands and options is printed. */
#ifndef EMO_CLI_MANUAL_FORMAT_H
#define EMO_CLI_MANUAL_FORMAT_H

#include <emotopic.h>

/* The parts of a page, in their order. Each prints to standard output. */
typedef struct manual_format {
    void (*opening)(void);
    void (*command)(const emo_command *command, const char *usage);
    /* `commands` names those that take the option; NULL under a command's own heading. */
    void (*option)(const char *flag, const char *meaning, const char *commands);
    const char *before_sections;
    void (*section)(const char *title);
    const char *closing;
} manual_format;

extern const manual_format roff_format, markdown_format;

#endif
