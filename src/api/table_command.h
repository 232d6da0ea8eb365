/* The table command: several audits in one table. */
#ifndef EMO_API_TABLE_COMMAND_H
#define EMO_API_TABLE_COMMAND_H

#include "study/study.h"

study_fn table_command;

#endif
