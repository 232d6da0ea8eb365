/* Commands that print their scores, and keep them in a folder if -o names one. */
#ifndef EMO_API_SCORING_COMMANDS_H
#define EMO_API_SCORING_COMMANDS_H

#include "study/study.h"

study_fn evaluate_command, agreement_command, table_command;

#endif
