#include "corpus/workbook.h"

#include <expat.h>

#include "corpus/bounds.h"
#include "store/packed_file.h"

enum { MAX_DEPTH = 64 };

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(XML_Parser, XML_ParserFree, NULL)

typedef struct xml_reading {
    XML_Parser parser;
    xml_handler handler;
    GString *text;
    int depth;
    emo_status status;
    emo_error *error;
} xml_reading;

static const char *local_name(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(local_name(*attributes), name) == 0)
            return attributes[1];
    return NULL;
}

static void go_on_if(xml_reading *state, emo_status status) {
    if (status == EMO_OK)
        return;
    state->status = status;
    XML_StopParser(state->parser, XML_FALSE);
}

static void on_open(void *user, const char *name, const char **attributes) {
    xml_reading *state = user;
    state->text = NULL;
    if (++state->depth > MAX_DEPTH)
        go_on_if(state, FAIL(state->error, EMO_BAD_INPUT,
                             "its XML is nested deeper than the limit of %d levels", MAX_DEPTH));
    else
        go_on_if(state, state->handler.open(state->handler.user, local_name(name), attributes,
                                            &state->text, state->error));
}

static void on_close(void *user, const char *name) {
    xml_reading *state = user;
    state->text = NULL;
    state->depth--;
    if (state->handler.close && state->status == EMO_OK)
        go_on_if(state, state->handler.close(state->handler.user, local_name(name), state->error));
}

static void on_text(void *user, const char *bytes, int size) {
    xml_reading *state = user;
    if (state->text && state->text->len > MAX_ROW_BYTES)
        go_on_if(state, FAIL(state->error, EMO_BAD_INPUT,
                             "a cell is longer than the limit of %d MiB", MAX_ROW_BYTES >> 20));
    else if (state->text)
        g_string_append_len(state->text, bytes, size);
}

/* The format forbids them, and their entities could unpack without any bound of ours. */
static void on_doctype(void *user, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED const char *system,
                       G_GNUC_UNUSED const char *public, G_GNUC_UNUSED int has_subset) {
    xml_reading *state = user;
    go_on_if(state, FAIL(state->error, EMO_BAD_INPUT,
                         "its XML declares a document type, which no workbook may; save it again"));
}

emo_status workbook_spend(workbook *book, size_t bytes, emo_error *error) {
    if (bytes > book->allowance)
        return FAIL(error, EMO_BAD_INPUT,
                    "it unpacks to more than the limit of %d times its size, or of %d MiB; save "
                    "the sheet as CSV",
                    MAX_PACKING_RATIO, MAX_WORKBOOK_MIB);
    book->allowance -= bytes;
    return EMO_OK;
}

/* Parses a block while the next is unpacked. An empty one ends the part. */
static emo_status parse_block(packed_file *file, const char **block, size_t *size, bool threaded,
                              xml_reading *state, emo_error *error) {
    const int given = (int)*size;
    void *room = XML_GetBuffer(state->parser, given + 1);
    if (!room)
        return FAIL_MEMORY(error, "the workbook");
    if (given > 0)
        memcpy(room, *block, given);
    bool parsed = false;
    emo_error unpacking = {.status = EMO_OK};
#pragma omp parallel sections if (threaded)
    {
#pragma omp section
        parsed = XML_ParseBuffer(state->parser, given, given == 0) == XML_STATUS_OK;
#pragma omp section
        if (given > 0)
            packed_file_read(file, block, size, &unpacking);
    }
    if (state->status != EMO_OK)
        return state->status;
    if (!parsed)
        return FAIL(error, EMO_BAD_INPUT, "its XML is damaged (%s); save it again as xlsx",
                    XML_ErrorString(XML_GetErrorCode(state->parser)));
    return unpacking.status == EMO_OK ? EMO_OK
                                      : FAIL(error, unpacking.status, "%s", unpacking.message);
}

static emo_status feed(workbook *book, packed_file *file, xml_reading *state, emo_error *error) {
    enum { QUIET_BYTES = 4 << 20, BYTES_WORTH_THREADS = 1 << 20 };
    const size_t declared = packed_file_size(file);
    TRY(workbook_spend(book, declared, error));
    const char *block = NULL;
    size_t size, done = 0;
    TRY(packed_file_read(file, &block, &size, error));
    for (bool last = false; !last;) {
        last = size == 0;
        done += size;
        if (done > declared)
            TRY(workbook_spend(book, size, error));
        TRY(parse_block(file, &block, &size, declared >= BYTES_WORTH_THREADS, state, error));
        if (done > QUIET_BYTES)
            TRY(progress_report(book->listener, "Unpacking", (double)done,
                                (double)MAX(done, declared), error));
    }
    return EMO_OK;
}

emo_status workbook_parse(workbook *book, const char *part, xml_handler handler, emo_error *error) {
    AUTO(packed_file) file = NULL;
    TRY(packed_file_open_member(book->archive.data, book->archive.size, part + 1, &file, error));
    if (!file)
        return FAIL(error, EMO_BAD_INPUT,
                    "it is a zip archive without %s, so no xlsx workbook; unpack it, or save the "
                    "spreadsheet as xlsx",
                    part + 1);
    g_auto(XML_Parser) parser = XML_ParserCreate(NULL);
    if (!parser)
        return FAIL_MEMORY(error, "the workbook");
    xml_reading state = {.parser = parser, .handler = handler, .error = error};
    XML_SetUserData(parser, &state);
    XML_SetElementHandler(parser, on_open, on_close);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    return feed(book, file, &state, error);
}
