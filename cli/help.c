#include "help.h"

#include <glib.h>
#include <string.h>

enum { WIDTH = 80, HELP_COLUMN = 26 };

void help_overview(FILE *stream) {
    fputs(HELP_PURPOSE "\nUsage: emotopic COMMAND [options]\n\nCommands:\n", stream);
    emo_command command;
    for (size_t i = 0; emo_command_at(i, &command); i++)
        fprintf(stream, "  %-10s%s\n", command.name, command.summary);
    fputs("\nStart with `emotopic inspect DATA`, then `emotopic audit DATA -o out`.\n"
          "`emotopic COMMAND --help` gives a command's options and an example.\n"
          "`emotopic --version` gives the version.\n",
          stream);
}

char *help_usage(const emo_command *command, const emo_job *job) {
    GString *usage = g_string_new("emotopic ");
    g_string_append(usage, command->name);
    emo_option option;
    for (size_t i = 0; emo_job_option_at(job, i, &option); i++) {
        if (option.positional)
            g_string_append_printf(usage, option.required ? " %s" : " [%s]", option.value);
        else if (option.required && option.letter)
            g_string_append_printf(usage, " -%c %s", option.letter, option.value);
        else if (option.required)
            g_string_append_printf(usage, " --%s %s", option.name, option.value);
    }
    return g_string_free(g_string_append(usage, " [options]"), FALSE);
}

char *help_flag(const emo_option *option) {
    GString *flag = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(flag, "-%c, ", option->letter);
    if (!option->positional)
        g_string_append_printf(flag, "--%s%s", option->name, option->value ? " " : "");
    return g_string_free(g_string_append(flag, option->value ? option->value : ""), FALSE);
}

char *help_meaning(const emo_option *option) {
    return option->default_value
               ? g_strdup_printf("%s (default: %s)", option->help, option->default_value)
               : g_strdup(option->help);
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
    g_autofree char *flag = help_flag(option), *meaning = help_meaning(option);
    print_wrapped(meaning, printf("  %s", flag));
}

void help_command(const emo_command *command, const emo_job *job) {
    g_autofree char *usage = help_usage(command, job);
    printf("%s.\n\nUsage: %s\nExample: %s\n", command->summary, usage, command->example);
    const char *section = NULL;
    emo_option option;
    for (size_t i = 0; emo_job_option_at(job, i, &option); i++) {
        if (option.section != section)
            printf("\n%s:\n", option.section);
        section = option.section;
        print_option(&option);
    }
}
