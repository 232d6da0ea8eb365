/* Checked allocation for arrays whose size depends on the input, and scope-bound cleanup. */
#ifndef EMO_BASE_MEMORY_H
#define EMO_BASE_MEMORY_H

#include <stdlib.h>

#include "base/error.h"

/* Whether `count` items would fit and, if they are many, leave a reserve. GLib, OpenMP and oneDNN
 * end the process when a small allocation fails, so a large one must fail first. */
bool memory_has_room(size_t count, size_t size);

/* A zeroed array, released with free(). NULL only when memory is short, even for a count of 0. */
static inline void *array_new(size_t count, size_t size) {
    return memory_has_room(count, size) ? calloc(count ? count : 1, size) : NULL;
}

/* As reallocarray: when memory is short it returns NULL, and `array` stays. */
static inline void *array_resize(void *array, size_t count, size_t size) {
    return memory_has_room(count, size) ? reallocarray(array, count ? count : 1, size) : NULL;
}

/* Points `pointer` at `count` zeroed elements, or returns EMO_NO_MEMORY from the caller. */
#define TRY_ALLOC(pointer, count, error)                                                           \
    do {                                                                                           \
        (pointer) = array_new((count), sizeof *(pointer));                                         \
        if (!(pointer))                                                                            \
            return FAIL((error), EMO_NO_MEMORY, "not enough memory for %.1f MB more",              \
                        1e-6 * (double)(count) * sizeof *(pointer));                               \
    } while (0)

/* Tells the system that all of an array from malloc will be used, and returns it; it may be NULL.
 * A large one then lies on huge pages, which are quicker to get and to reach at random. */
void *dense_array(void *array);

#define TRY_ALLOC_DENSE(pointer, count, error)                                                     \
    do {                                                                                           \
        TRY_ALLOC(pointer, count, error);                                                          \
        dense_array(pointer);                                                                      \
    } while (0)

static inline void free_variable(void *variable) {
    free(*(void **)variable);
}

/* `AUTO_FREE float *values = NULL;` is freed when it goes out of scope. */
#define AUTO_FREE __attribute__((cleanup(free_variable)))

/* After DEFINE_AUTO(thing), `AUTO(thing) t = NULL;` calls thing_free(t) at the end of its scope. */
#define DEFINE_AUTO(type)                                                                          \
    static inline void type##_free_variable(struct type **variable) {                              \
        type##_free(*variable);                                                                    \
    }
#define AUTO(type) __attribute__((cleanup(type##_free_variable))) struct type *

/* Moves a pointer out of an automatic variable: `*out = TAKE(values);`. */
#define TAKE(variable)                                                                             \
    __extension__({                                                                                \
        __typeof__(variable) taken = (variable);                                                   \
        (variable) = NULL;                                                                         \
        taken;                                                                                     \
    })

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

#endif
