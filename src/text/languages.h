/* The function words of common languages. */
#ifndef EMO_TEXT_LANGUAGES_H
#define EMO_TEXT_LANGUAGES_H

typedef struct language {
    const char *name;
    const char *stop_words; /* between spaces */
} language;

enum { ENGLISH = 0, LANGUAGE_COUNT = 13 };

extern const language LANGUAGES[LANGUAGE_COUNT];

#endif
