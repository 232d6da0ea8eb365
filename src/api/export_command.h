/* The `export` command: files for a paper, from the folder of a finished run. */
#ifndef EMO_API_EXPORT_COMMAND_H
#define EMO_API_EXPORT_COMMAND_H

#include "study/study.h"

study_fn export_command;

#endif
