/* Checks the CUDA back end against the CPU's: cuda_check [large] [operations|training|shortage]. */
#include <stdio.h>
#include <string.h>

#include "compute/device.h"
#include "rig.h"

static const struct part {
    const char *name;
    void (*run)(checker *);
} parts[] = {
    {"operations", check_operations}, {"training", check_training}, {"shortage", check_shortage}};

int main(int count, char **arguments) {
    checker c = {.large = count > 1 && strcmp(arguments[1], "large") == 0};
    const char *only = count > 1 + c.large ? arguments[1 + c.large] : NULL;
    MUST(device_open("cpu", NULL, NULL, &c.cpu, &error));
    MUST(device_open("cuda", NULL, NULL, &c.card, &error));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!only || strcmp(only, parts[i].name) == 0)
            parts[i].run(&c);
    printf("%s against %s: %d checks, %d failed\n", c.card->name, c.cpu->name, c.checks,
           c.failures);
    device_free(c.card);
    device_free(c.cpu);
    return c.failures > 0 || c.checks == 0;
}
