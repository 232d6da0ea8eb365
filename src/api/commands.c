#include "api/commands.h"

#include <string.h>

#include "api/audit_command.h"
#include "api/crossval_command.h"
#include "api/export_command.h"
#include "api/predict_command.h"
#include "api/scoring_commands.h"
#include "api/transfer_command.h"
#include "base/memory.h"
#include "corpus/suggest.h"
#include "study/classifiers/embed.h"
#include "study/corpora/catalogue.h"
#include "study/corpora/inspect.h"
#include "study/repair/repair.h"
#include "study/topics/topics.h"
#include "study/training/training.h"

static const command commands[] = {
    {AUDIT,
     audit_command,
     {.name = "audit",
      .summary = "Find out whether a corpus and its classifier confuse topic with label",
      .example = "emotopic audit reviews.csv -o out"}},
    {INSPECT,
     study_inspect,
     {.name = "inspect",
      .summary = "Show what is read from a file: columns, labels, rows dropped",
      .example = "emotopic inspect reviews.csv --text body --label stars"}},
    {TOPICS,
     study_topics,
     {.name = "topics",
      .summary = "Find what the texts are about, and the topic of each row",
      .example = "emotopic topics reviews.csv -o topics --topics 12"}},
    {SPLIT,
     study_split,
     {.name = "split",
      .summary = "Write training, validation and test files with no topic, group or text in common",
      .example = "emotopic split reviews.csv -o parts --shares 80,10,10"}},
    {REBALANCE,
     study_rebalance,
     {.name = "rebalance",
      .summary = "Weight or resample the rows so that topic says nothing about the label",
      .example = "emotopic rebalance reviews.csv -o weighted.csv"}},
    {EMBED,
     study_embed,
     {.name = "embed",
      .summary = "Write the texts' sentence embeddings to a NumPy file",
      .example = "emotopic embed reviews.csv -o reviews.npy"}},
    {TRAIN,
     study_train,
     {.name = "train",
      .summary = "Train a classifier and save it as a folder",
      .example = "emotopic train events.csv -o my-model"}},
    {PREDICT,
     predict_command,
     {.name = "predict",
      .summary = "Label texts with a classifier, one line of JSON for each",
      .example = "echo 'I passed the exam' | emotopic predict my-model",
      .streams = true}},
    {EVALUATE,
     evaluate_command,
     {.name = "evaluate",
      .summary = "Score a classifier on labelled texts",
      .example = "emotopic evaluate my-model test.csv"}},
    {CROSSVAL,
     crossval_command,
     {.name = "crossval",
      .summary = "Score a way of training by cross-validation",
      .example = "emotopic crossval events.csv --folds 10"}},
    {TRANSFER,
     transfer_command,
     {.name = "transfer",
      .summary = "Train on each corpus and test on the others, with and without a fix",
      .example = "emotopic transfer diaries.csv tweets.csv:text=body:label=mood -o out"}},
    {TABLE,
     table_command,
     {.name = "table",
      .summary = "Join the results of several audits in one table",
      .example = "emotopic table diaries-out tweets-out -o table.csv"}},
    {EXPORT,
     export_command,
     {.name = "export",
      .summary = "Write a finished run's figures, tables and methods paragraph for a paper",
      .example = "emotopic export out"}},
    {AGREEMENT,
     agreement_command,
     {.name = "agreement",
      .summary = "Measure how well annotators agree, from one file for each",
      .example = "emotopic agreement first.csv second.csv third.csv"}},
    {CORPUS,
     study_catalogue,
     {.name = "corpus",
      .summary = "List the published corpora that --corpus reads, or download one",
      .example = "emotopic corpus get enisear"}},
};

bool emo_command_at(size_t index, emo_command *out) {
    if (index < COUNT_OF(commands))
        *out = commands[index].about;
    return index < COUNT_OF(commands);
}

emo_status command_find(const char *name, const command **out, emo_error *error) {
    const char *names[COUNT_OF(commands)];
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        names[i] = commands[i].about.name;
        *out = &commands[i];
        if (strcmp(name, names[i]) == 0)
            return EMO_OK;
    }
    g_autofree char *advice = suggest(name, names, COUNT_OF(names));
    return FAIL(error, EMO_BAD_INPUT, "there is no command \"%s\"; %s", name, advice);
}
