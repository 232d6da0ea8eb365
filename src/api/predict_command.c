#include "api/predict_command.h"

#include <string.h>

#include "report/bars.h"
#include "study/training/training.h"

static bool draw_records(void *user, const char *lines, size_t size) {
    const study_output *output = user;
    g_autoptr(GString) drawn = g_string_new(NULL);
    for (const char *end, *last = lines + size; (end = memchr(lines, '\n', last - lines));
         lines = end + 1) {
        json_auto_t *record = json_loadb(lines, end - lines, 0, NULL);
        bars_print(record, drawn);
    }
    return output->records(output->user, drawn->str, drawn->len);
}

emo_status predict_command(const settings *options, const progress *listener, study_output *output,
                           emo_error *error) {
    if (!options->bars)
        return study_predict(options, listener, output, error);
    settings explained = *options;
    explained.explain = true;
    return study_predict(&explained, listener,
                         &(study_output){output->result, output->summary, draw_records, output},
                         error);
}
