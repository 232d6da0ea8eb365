#include "help.h"

#include <glib.h>
#include <string.h>

enum { WIDTH = 80, HELP_COLUMN = 26 };

void help_overview(FILE *stream) {
    fputs("emotopic finds out whether a labelled corpus, and a classifier trained on it,\n"
          "confuse what a text is about with what its writer feels.\n\n"
          "Usage: emotopic COMMAND [options]\n\nCommands:\n",
          stream);
    emo_command command;
    for (size_t i = 0; emo_command_at(i, &command); i++)
        fprintf(stream, "  %-10s%s\n", command.name, command.summary);
    fputs("\n`emotopic COMMAND --help` gives a command's options and an example.\n"
          "`emotopic --version` gives the version.\n",
          stream);
}

static void print_usage(const emo_command *command, const emo_job *job) {
    printf("Usage: emotopic %s", command->name);
    emo_option option;
    for (size_t i = 0; emo_job_option_at(job, i, &option); i++) {
        if (option.positional)
            printf(option.required ? " %s" : " [%s]", option.value);
        else if (option.required && option.letter)
            printf(" -%c %s", option.letter, option.value);
        else if (option.required)
            printf(" --%s %s", option.name, option.value);
    }
    puts(" [options]");
}

/* The cursor is at `column`. */
static void print_wrapped(const char *text, int column) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (word == words ? column >= HELP_COLUMN - 1 : column + 1 + (int)strlen(*word) > WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%s", MAX(HELP_COLUMN - column, 1), "", *word);
    }
    putchar('\n');
}

static void print_option(const emo_option *option) {
    int column = printf("  ");
    if (option->letter)
        column += printf("-%c, ", option->letter);
    if (!option->positional)
        column += printf("--%s%s", option->name, option->value ? " " : "");
    column += printf("%s", option->value ? option->value : "");
    g_autofree char *text =
        option->default_value
            ? g_strdup_printf("%s (default: %s)", option->help, option->default_value)
            : g_strdup(option->help);
    print_wrapped(text, column);
}

void help_command(const emo_command *command, const emo_job *job) {
    printf("%s.\n\n", command->summary);
    print_usage(command, job);
    printf("Example: %s\n", command->example);
    const char *section = NULL;
    emo_option option;
    for (size_t i = 0; emo_job_option_at(job, i, &option); i++) {
        if (option.section != section)
            printf("\n%s:\n", option.section);
        section = option.section;
        print_option(&option);
    }
}
