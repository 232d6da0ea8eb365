/* Changing one value of a JSON document, which changing its bytes seldom does and leaves valid. */
#ifndef EMO_TESTS_FUZZ_JSON_MUTATION_H
#define EMO_TESTS_FUZZ_JSON_MUTATION_H

#include <glib.h>
#include <stdbool.h>

#include "base/random.h"

/* False, with `text` as it was, unless it is an array or an object with something in it. */
bool json_mutate(GString *text, rng *draws);

#endif
