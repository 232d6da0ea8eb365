#include "text/bert_classes.h"

bool bert_is_control(gunichar c) {
    if (c < 0x80)
        return g_ascii_iscntrl(c) && c != '\t' && c != '\n' && c != '\r';
    const GUnicodeType type = g_unichar_type(c);
    return c == 0xFFFD || type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_PRIVATE_USE;
}

bool bert_is_chinese(gunichar c) {
    return (c >= 0x3400 && c <= 0x4DBF) || (c >= 0x4E00 && c <= 0x9FFF) ||
           (c >= 0xF900 && c <= 0xFAFF) || (c >= 0x20000 && c <= 0x2A6DF) ||
           (c >= 0x2A700 && c <= 0x2B81F) || (c >= 0x2B920 && c <= 0x2CEAF) ||
           (c >= 0x2F800 && c <= 0x2FA1F);
}

bool bert_is_accent(gunichar c) {
    return g_unichar_type(c) == G_UNICODE_NON_SPACING_MARK;
}

bool bert_is_punctuation(gunichar c) {
    if (c < 0x80)
        return g_ascii_ispunct(c);
    const utf8proc_category_t category = utf8proc_category((int32_t)c);
    return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
}
