/* docs/options.md. */
#include <glib.h>
#include <stdio.h>

#include "format.h"

/* A bar would end the cell, even between backticks. */
static void print_cell(const char *text, const char *quote) {
    g_autoptr(GString) cell = g_string_new(text);
    g_string_replace(cell, "|", "\\|", 0);
    printf(" %s%s%s |", quote, cell->str, quote);
}

static void print_opening(void) {
    puts("<!-- Written by `make options` from src/api/commands.c and src/api/options.c. -->\n\n"
         "# Every command and option\n\n"
         "`emotopic COMMAND --help` and `man emotopic` say the same. [The command](commands.md)\n"
         "covers output and exit statuses.\n\n"
         "## Commands");
}

static void print_command(const emo_command *command, const char *usage) {
    printf("\n### %s\n\n%s.\n\nUsage: `%s`\\\nExample: `%s`\n\n| argument | meaning |\n| --- | --- "
           "|\n",
           command->name, command->summary, usage, command->example);
}

static void print_option(const char *flag, const char *meaning, const char *commands) {
    putchar('|');
    print_cell(flag, "`");
    print_cell(meaning, "");
    if (commands)
        print_cell(commands, "");
    putchar('\n');
}

static void print_section(const char *title) {
    printf("\n### %s\n\n| option | meaning | commands |\n| --- | --- | --- |\n", title);
}

const manual_format markdown_format = {
    .opening = print_opening,
    .command = print_command,
    .option = print_option,
    .before_sections = "\n## Options\n",
    .section = print_section,
    .closing = "",
};
