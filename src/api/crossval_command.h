/* The `crossval` command: the study, and then its tables and its report. */
#ifndef EMO_API_CROSSVAL_COMMAND_H
#define EMO_API_CROSSVAL_COMMAND_H

#include "study/study.h"

study_fn crossval_command;

#endif
