/* Paints each figure once to learn its size, and once for each format. */
#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <dlfcn.h>
#include <fontconfig/fontconfig.h>
#include <string.h>

#include "report/figures/canvas.h"

enum { DOTS_PER_INCH = 300, POINTS_PER_INCH = 72 };

static extent paint(canvas *page, const json_t *figure, cairo_surface_t *surface) {
    const char *kind = text_of(figure, "kind");
    figure_painter *painter = g_str_equal(kind, "grid")        ? paint_grid
                              : g_str_equal(kind, "intervals") ? paint_intervals
                              : g_str_equal(kind, "scatter")   ? paint_scatter
                                                               : paint_map;
    page->cr = cairo_create(surface);
    use_colour(page, PAPER);
    cairo_paint(page->cr);
    extent size = painter(page, figure);
    size.height += draw_note(page, size.height, size.width, text_of(figure, "note")) + EDGE;
    cairo_destroy(page->cr);
    return (extent){ceil(size.width - 1e-6), ceil(size.height)};
}

static cairo_status_t append_bytes(void *file, const unsigned char *bytes, unsigned count) {
    g_string_append_len(file, (const char *)bytes, count);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *surface_new(int format, extent size, GString *file) {
    const double scale = (double)DOTS_PER_INCH / POINTS_PER_INCH;
    cairo_surface_t *surface = NULL;
    if (format == FIGURE_PDF) {
        surface = cairo_pdf_surface_create_for_stream(append_bytes, file, size.width, size.height);
        cairo_pdf_surface_restrict_to_version(surface, CAIRO_PDF_VERSION_1_5); /* as pdflatex's */
        cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "");
    } else if (format == FIGURE_SVG) {
        surface = cairo_svg_surface_create_for_stream(append_bytes, file, size.width, size.height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
    } else {
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)ceil(size.width * scale),
                                             (int)ceil(size.height * scale));
        cairo_surface_set_device_scale(surface, scale, scale);
    }
    return surface;
}

/* Cairo leaves out the resolution, without which a word processor shows the image thrice as large.
 * The chunk has 11,811 dots a metre both ways, and its checksum. */
static void add_resolution(GString *png) {
    static const char CHUNK[] = "\0\0\0\x09pHYs\0\0\x2e\x23\0\0\x2e\x23\x01\x78\xa5\x3f\x76";
    enum { AFTER_HEADER = 33 };
    g_string_insert_len(png, AFTER_HEADER, CHUNK, sizeof CHUNK - 1);
}

/* That number counts all the surfaces of the process, so it would differ from call to call. */
static void remove_surface_number(GString *svg) {
    static const char START[] = "id=\"surface";
    const char *found = strstr(svg->str, START);
    if (found)
        g_string_erase(svg, found + strlen(START) - svg->str,
                       (gssize)strspn(found + strlen(START), "0123456789"));
}

static emo_status render(canvas *page, const json_t *figure, extent size, int format, GString *file,
                         emo_error *error) {
    cairo_surface_t *surface = surface_new(format, size, file);
    paint(page, figure, surface);
    cairo_status_t status = CAIRO_STATUS_SUCCESS;
    if (format == FIGURE_PNG)
        status = cairo_surface_write_to_png_stream(surface, append_bytes, file);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status)
        return FAIL(error, EMO_FAILED, "cannot draw the figure %s: %s", text_of(figure, "name"),
                    cairo_status_to_string(status));
    if (format == FIGURE_PNG)
        add_resolution(file);
    if (format == FIGURE_SVG)
        remove_surface_number(file);
    return EMO_OK;
}

/* Without hinting, text has the same place in all formats, whatever the desktop's settings. */
static PangoLayout *layout_new(PangoFontMap *fonts) {
    PangoContext *context = pango_font_map_create_context(fonts);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, FALSE);
    pango_context_set_language(context, pango_language_from_string("en"));
    PangoLayout *layout = pango_layout_new(context);
    g_object_unref(context);
    return layout;
}

/* The Python package brings a font, in a folder beside this module. */
static void add_own_fonts(void) {
    static const char anchor = 0;
    Dl_info self;
    g_autofree char *folder = g_path_get_dirname(dladdr(&anchor, &self) ? self.dli_fname : "");
    g_autofree char *fonts = g_build_filename(folder, "fonts", NULL);
    if (g_file_test(fonts, G_FILE_TEST_IS_DIR))
        FcConfigAppFontAddDir(NULL, (const FcChar8 *)fonts);
}

__attribute__((visibility("default"))) figures_draw_fn emotopic_figures_1;

emo_status emotopic_figures_1(const json_t *figures, figure_sink *sink, void *context,
                              bool *lacks_glyphs, emo_error *error) {
    add_own_fonts();
    PangoFontMap *fonts = pango_cairo_font_map_get_default();
    g_autofree PangoFontFamily **families = NULL;
    int family_count = 0;
    pango_font_map_list_families(fonts, &families, &family_count);
    enum { ALIASES = 4 }; /* Sans, Serif, Monospace and System-ui are always listed */
    g_autoptr(PangoLayout) layout = layout_new(fonts);
    canvas page = {.layout = layout};
    if (family_count <= ALIASES && text_width(&page, "a", STYLE(0)) > 0 &&
        pango_layout_get_unknown_glyphs_count(layout))
        return FAIL(error, EMO_FAILED,
                    "figures need a font, and none is installed; on Debian, install "
                    "fonts-liberation");
    for (size_t i = 0; i < json_array_size(figures); i++) {
        cairo_surface_t *trial = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 0, 0);
        const extent size = paint(&page, json_array_get(figures, i), trial);
        cairo_surface_destroy(trial);
        for (int format = 0; format < FIGURE_FORMATS; format++) {
            g_autoptr(GString) file = g_string_new(NULL);
            TRY(render(&page, json_array_get(figures, i), size, format, file, error));
            TRY(sink(context, i, format, file, size.width, error));
        }
    }
    *lacks_glyphs = page.lacks_glyphs;
    return EMO_OK;
}
