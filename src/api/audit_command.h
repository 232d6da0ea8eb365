/* The `audit` command: the study, and then its report. */
#ifndef EMO_API_AUDIT_COMMAND_H
#define EMO_API_AUDIT_COMMAND_H

#include "study/study.h"

study_fn audit_command;

#endif
