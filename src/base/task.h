/* The kinds of label. Everywhere, a row's labels are a vector with one float per label. */
#ifndef EMO_BASE_TASK_H
#define EMO_BASE_TASK_H

typedef enum task_kind {
    TASK_SINGLE, /* one-hot */
    TASK_MULTI,  /* 0 or 1 for each label */
    TASK_RATING, /* a real number for each label */
} task_kind;

#endif
