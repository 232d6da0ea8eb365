/* Fills in assets/crossval.html. Its script draws the figures from the result. */
#include "report/crossval_report.h"
#include "report/frame.h"

extern const char crossval_template[], crossval_script[];

emo_status crossval_report_write(const json_t *result, const char *path, emo_error *error) {
    const result_page page = {crossval_template, crossval_script, result, crossval_print};
    return frame_write_result(&page, path, error);
}
