/* The `predict` command: the study's lines of JSON, or with --bars what they say. */
#ifndef EMO_API_PREDICT_COMMAND_H
#define EMO_API_PREDICT_COMMAND_H

#include "study/study.h"

study_fn predict_command;

#endif
