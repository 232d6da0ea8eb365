#include "corpus/foreign.h"

#include <string.h>

#include "base/memory.h"

#define MARK(bytes) bytes, sizeof(bytes) - 1
#define IN_PYTHON "the Python package does: emotopic.audit(FILE)"
#define FOR_SPSS IN_PYTHON ". Or save it as CSV or xlsx"
#define FOR_STATA IN_PYTHON ". Or use export delimited"

static const struct {
    const char *mark;
    size_t size;
    const char *name, *advice;
} formats[] = {
    {MARK("PAR1\x15"), "a Parquet file", IN_PYTHON},
    {MARK("ARROW1\0"), "an Arrow or Feather file", IN_PYTHON},
    {MARK("$FL2@"), "an SPSS file", FOR_SPSS},
    {MARK("$FL3@"), "an SPSS file", FOR_SPSS},
    {MARK("<stata_dta>"), "a Stata file", FOR_STATA},
    /* Before Stata 13: the release, the byte order, the type of file and a zero. */
    {MARK("\x71\x02\x01\0"), "a Stata file", FOR_STATA},
    {MARK("\x72\x02\x01\0"), "a Stata file", FOR_STATA},
    {MARK("\x73\x02\x01\0"), "a Stata file", FOR_STATA},
    {MARK("\xD0\xCF\x11\xE0"), "an xls workbook, or one with a password",
     "save it as xlsx without one, or as CSV"},
    {MARK("BZh91AY&SY"), "packed with bzip2", "pipe it in: bzcat FILE | emotopic COMMAND -"},
    {MARK("\3757zXZ"), "packed with xz", "pipe it in: xzcat FILE | emotopic COMMAND -"},
    {MARK("\x28\xB5\x2F\xFD"), "packed with zstd", "pipe it in: zstdcat FILE | emotopic COMMAND -"},
};

emo_status foreign_refuse(const char *bytes, size_t size, emo_error *error) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (size >= formats[i].size && memcmp(bytes, formats[i].mark, formats[i].size) == 0)
            return FAIL(error, EMO_BAD_INPUT, "it is %s, which this command does not read; %s",
                        formats[i].name, formats[i].advice);
    return EMO_OK;
}
