#include "api/options.h"

#include <limits.h>

enum {
    TRAINS = TRAIN | CROSSVAL | AUDIT,
    FINDS_TOPICS = TOPICS | AUDIT,
    READS_LABELS = INSPECT | TRAINS | EVALUATE,
    PICKS_ENCODER = EMBED | TOPICS | TRAINS,
    COMPUTES = PICKS_ENCODER | PREDICT | EVALUATE,
    ALL = COMPUTES | INSPECT,
};

/* A field's C type gives the option's type. An option that is not set leaves its field zero. */
// clang-format off
#define FIELD(member)                                                                              \
    .type = _Generic(((settings *)0)->member, const char *: OPTION_TEXT, int: OPTION_WHOLE,        \
                     double: OPTION_REAL, bool: OPTION_SWITCH),                                    \
    .field = offsetof(settings, member)
#define HEADING(title) {.name = (title), .type = OPTION_HEADING}
#define RANGE(from, to) .least = (from), .most = (to)

/* name, commands, field, what it takes, default, help */
const option option_table[] = {
    HEADING("Files"),
    {"model", PREDICT | EVALUATE, FIELD(model), "MODEL", NULL,
     "a folder that train wrote, or a Hugging Face classifier's folder or name",
     .positional = true, .required = true},
    {"data", ALL & ~PREDICT, FIELD(data), "DATA", NULL,
     "a CSV, TSV or JSON Lines file; - for standard input", .positional = true, .required = true},
    {"data", PREDICT, FIELD(data), "DATA", NULL,
     "a file of texts; without it, one text on each line of standard input", .positional = true},
    {"output", AUDIT | TOPICS, FIELD(output), "DIR", NULL,
     "the folder for the results", .letter = 'o', .required = true},
    {"output", EMBED, FIELD(output), "FILE.npy", NULL,
     "the file for the embeddings, one row for each row kept", .letter = 'o', .required = true},
    {"output", TRAIN, FIELD(output), "MODEL", NULL,
     "the folder for the model", .letter = 'o', .required = true},
    {"output", CROSSVAL, FIELD(output), "DIR", NULL,
     "a folder for the result and each finished fold, so that a rerun resumes", .letter = 'o'},

    HEADING("Reading the data (COL is a column's name, or its number from 1)"),
    {"text", ALL, FIELD(reading.text), "COL", NULL,
     "the column of texts, if more than one could be"},
    {"label", ALL, FIELD(reading.label), "COL,...", NULL,
     "the column of labels, or one column for each label"},
    {"label-type", ALL, FIELD(reading.label_type), "single|multi|rating", NULL,
     "the kind of label, if the cells do not show it"},
    {"appraisal", READS_LABELS, FIELD(reading.appraisal), "COL,...", NULL,
     "columns of appraisals, as 0/1 or ratings"},
    {"topic", INSPECT | FINDS_TOPICS, FIELD(reading.topic), "COL", NULL,
     "your own topics, used in place of finding any"},
    {"topic", TRAIN | CROSSVAL, FIELD(reading.topic), "COL", NULL,
     "topics for an adversary, which trains the classifier not to tell them apart"},
    {"group", READS_LABELS, FIELD(reading.group), "COL", NULL,
     "rows with the same value, such as an author, stay on one side of every split"},
    {"corpus", ALL, FIELD(reading.corpus), "NAME", NULL,
     "the layout of a published corpus, as a file or a folder; `emotopic corpus list` names them"},
    {"scheme", READS_LABELS | TOPICS, FIELD(reading.scheme), "unified|FILE", NULL,
     "rename and merge labels: into those that the published corpora share, or by your own rules"},
    {"threshold", READS_LABELS | TOPICS, FIELD(reading.threshold), "X", NULL,
     "turn ratings into labels, which apply at X and above (default under a scheme: 4)"},
    {"encoding", ALL, FIELD(reading.encoding), "NAME", NULL,
     "the file's encoding if it is not UTF-8, such as windows-1252 or utf-16"},
    {"format", ALL, FIELD(reading.format), "csv|tsv|jsonl|lines", NULL,
     "the file's format, if its name and content do not show it"},
    {"header", ALL, FIELD(reading.header), "yes|no", NULL,
     "whether the first row names the columns, if its cells do not show it"},

    HEADING("Encoder"),
    {"encoder", PICKS_ENCODER, FIELD(encoder), "NAME|DIR", NULL,
     "a model's Hugging Face name or folder (default: sentence-transformers/all-MiniLM-L6-v2, "
     "or FacebookAI/roberta-base for fine-tuning)"},
    {"encoder", PREDICT | EVALUATE, FIELD(encoder), "NAME|DIR", NULL,
     "where a frozen classifier's encoder is now, if it has moved"},
    {"precision", COMPUTES, FIELD(precision), "fp32|bf16|int8", NULL,
     "the arithmetic (default: bf16 where the device has it, else fp32)"},
    {"device", COMPUTES, FIELD(device), "NAME", NULL,
     "cpu, cuda or cuda:N (default: a card if there is a usable one, else cpu)"},
    {"no-cache", PICKS_ENCODER | EVALUATE, FIELD(no_cache), NULL, NULL,
     "neither read nor write the cache of embeddings"},

    HEADING("Topics"),
    {"topics", FINDS_TOPICS, FIELD(topics), "N", NULL,
     "the number of topics to find (default: about 8 to 20)", RANGE(2, 1000)},
    {"min-topic-size", FINDS_TOPICS, FIELD(min_topic_size), "N", NULL,
     "the fewest distinct texts in a topic", RANGE(2, INT_MAX)},
    {"assign-outliers", FINDS_TOPICS, FIELD(assign_outliers), NULL, NULL,
     "give each outlier the nearest topic"},
    {"stop-words", FINDS_TOPICS, FIELD(stop_words), "FILE", NULL,
     "words that never describe a topic, in place of the built-in English list"},
    {"emotion-words", FINDS_TOPICS, FIELD(emotion_words), "FILE", NULL,
     "words that name feelings, in place of the built-in English list"},

    HEADING("Audit"),
    {"methods", AUDIT, FIELD(methods), "NAME,...", "baseline,mask,grl",
     "the ways to train that are compared; the baseline is always among them"},
    {"controls", AUDIT, FIELD(controls), "N", "1",
     "runs with shuffled topics, against which the gap is measured", RANGE(0, 20)},
    {"margin", AUDIT, FIELD(margin), "POINTS", "2",
     "the smallest effect that matters", RANGE(0, 100)},
    {"topic-encoder", AUDIT, FIELD(topic_encoder), "NAME|DIR", NULL,
     "the encoder that finds topics (default: a frozen classifier's, else "
     "sentence-transformers/all-MiniLM-L6-v2)"},

    HEADING("Training"),
    {"classifier", TRAINS, FIELD(classifier), "frozen|finetune", NULL,
     "a small head on frozen embeddings, or the whole encoder fine-tuned (default: finetune for "
     "train, else frozen)"},
    {"recipe", TRAINS, FIELD(recipe), "thesis|hofmann", NULL,
     "take the settings of a publication"},
    {"epochs", TRAINS, FIELD(epochs), "N", NULL,
     "the most passes over the training rows", RANGE(1, 1000)},
    {"batch-size", TRAINS, FIELD(batch_size), "N", NULL,
     "texts in a step", RANGE(1, 4096)},
    {"learning-rate", TRAINS, FIELD(learning_rate), "X", NULL,
     "AdamW's peak learning rate", RANGE(1e-9, 10)},
    {"class-weights", TRAINS, FIELD(class_weights), "none|balanced", "none",
     "balanced makes rare labels count for more"},
    {"max-length", TRAINS | PREDICT | EVALUATE, FIELD(max_length), "N", NULL,
     "the tokens kept of a text (default: the encoder's limit)", RANGE(3, 1 << 16)},
    {"validation", TRAIN, FIELD(validation), "FILE", NULL,
     "rows that choose the epoch and the thresholds"},
    {"validation-share", TRAINS, FIELD(validation_share), "X", "0.1",
     "the share of training rows set aside for those choices", RANGE(0, 0.5)},
    {"lambda", TRAINS, FIELD(lambda), "X", "0.1",
     "the strength of the gradient reversal", RANGE(0, 100)},
    {"ramp-lambda", TRAINS, FIELD(ramp_lambda), NULL, NULL,
     "let that strength rise from 0"},
    {"checkpoint-seconds", TRAIN, FIELD(checkpoint_seconds), "N", "300",
     "the time between checkpoints", RANGE(0, INT_MAX)},
    {"folds", AUDIT, FIELD(folds), "N", NULL,
     "the number of folds (default: 3)", RANGE(2, 100)},
    {"folds", CROSSVAL, FIELD(fold_source), "N|DIR", NULL,
     "the number of folds, or a folder that lists their test rows (default: 5)"},
    {"repeats", CROSSVAL, FIELD(repeats), "N", NULL,
     "rounds, each with other folds (default: 1, or all that DIR has)", RANGE(1, 100)},
    {"task", CROSSVAL, FIELD(task), "NAME,...", NULL,
     "emotion, appraisal, from-appraisal, pipeline, pipeline-predicted, multitask, joint, the "
     "yardsticks ensemble, oracle and ensemble-oracle, or all (default: emotion; with --appraisal, "
     "multitask)"},

    HEADING("Everywhere"),
    {"seed", ALL, FIELD(seed), "N", "1",
     "the same seed gives the same result", RANGE(0, INT_MAX)},
    {"threads", ALL, FIELD(threads), "N", NULL,
     "threads to compute with (default: one for each core)", RANGE(1, 1024)},
    {"json", ALL, OPTION_FOR_CALLER, .help = "print the result as JSON, and nothing else"},
    {"quiet", ALL, OPTION_FOR_CALLER, .help = "print no progress or notes", .letter = 'q'},
    {"help", ALL, OPTION_FOR_CALLER, .help = "print this help", .letter = 'h'},
    {0},
};
// clang-format on
