/* The transfer command: it reads each DATA[:option=value...], runs the study and writes its page.
 */
#ifndef EMO_API_TRANSFER_COMMAND_H
#define EMO_API_TRANSFER_COMMAND_H

#include "study/study.h"

study_fn transfer_command;

#endif
