/* The classes of character that BERT's normalizer and pre-tokenizer test for. */
#ifndef EMO_TEXT_BERT_CLASSES_H
#define EMO_TEXT_BERT_CLASSES_H

#include "text/unicode.h"

bool bert_is_control(gunichar c);
bool bert_is_chinese(gunichar c);
bool bert_is_accent(gunichar c);
bool bert_is_punctuation(gunichar c);

#endif
