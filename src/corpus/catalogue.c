/* The published corpora. To add one, add an entry here and a row to docs/corpora.md. */
#include "corpus/known.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The common export of ISEAR's database marks old line breaks with "á", and writes "word" as
 * \word\" with a stray quote at the end of the text. */
static const text_swap isear_repairs[] = {
    {"á", " "}, {"|", " "}, {"\\\"", "\""}, {"\\", "\""}, {"\"", ""}, {NULL, NULL},
};

/* How the emotion word is masked gives the label away: "…" stands in over half of the texts of
 * anger, disgust and fear, and in none of joy or sadness, which all have "...". */
static const text_swap enisear_repairs[] = {{"…", "..."}, {NULL, NULL}};

static const published_file enisear_downloads[] = {
    {"enISEAR_appraisal.tsv", "689b5649730f2b8c083248ed7acda938eb0e533db2444ff95f308965c49d87ee",
     192565},
    {"enISEAR_appraisal_majority.tsv",
     "7c7988bbbf1ecfab8f57daa0157c1dd975e5a2184aa64903bc8a84f67256d745", 150181},
    {"enISEAR_appraisal_merged.tsv",
     "835bb48a6324fa0dae320586bd402de10d02942135c86130ca580d203ff97b4e", 150181},
    {"enISEAR_appraisal_a1.tsv", "adbd6e49fcbe1c2556f8ce65dcfcce47e392511a553b83cc9428162f681bff21",
     150181},
    {"enISEAR_appraisal_a2.tsv", "56c5363cbbe3ee03ce1966ea8d3a2b0dcc2134813f703c60b6e6f692c8856dd1",
     150181},
    {"enISEAR_appraisal_a3.tsv", "40682f29792dd7143563e9a90c73834cc8e0aee946209f50b4b8c4f6da6f9f19",
     150181},
    {NULL, NULL, 0},
};

static const published_file emobank_downloads[] = {
    {"emobank.csv", "1ade4a4a453e880c0f39d0536d2b355e8a716e0cf88236c64cdb4d438cf9605b", 1335010},
    {NULL, NULL, 0},
};

static const text_swap deisear_unified[] = {
    {"angst", "fear"},   {"ekel", "disgust"},        {"freude", "joy"}, {"scham", "shame"},
    {"schuld", "shame"}, {"traurigkeit", "sadness"}, {"wut", "anger"},  {NULL, NULL},
};

static const text_swap crowd_envent_encodings[] = {{"enVent_gen_Data.csv", "windows-1252"},
                                                   {NULL, NULL}};

static const text_swap ssec_codes[] = {
    {"---", "0"}, {"Anger", "1"},   {"Anticipation", "1"}, {"Disgust", "1"}, {"Fear", "1"},
    {"Joy", "1"}, {"Sadness", "1"}, {"Surprise", "1"},     {"Trust", "1"},   {NULL, NULL},
};

#define SSEC_LABELS "anger,anticipation,disgust,fear,joy,sadness,surprise,trust"

static const bare_layout ssec_layout = {
    .columns = SSEC_LABELS ",text",
    .file_column = "file",
    .quoted = true,
    .coded_count = 8,
    .codes = ssec_codes,
};

/* The last three are how moods write theirs. */
static const text_swap tales_codes[] = {
    {"A", "angry"},
    {"D", "disgusted"},
    {"F", "fearful"},
    {"H", "happy"},
    {"N", "neutral"},
    {"Sa", "sad"},
    {"Su+", "positively surprised"},
    {"Su-", "negatively surprised"},
    {"S", "sad"},
    {"+", "positively surprised"},
    {"-", "negatively surprised"},
    {NULL, NULL},
};

static const text_swap tales_unified[] = {
    {"positively surprised", "surprise"}, {"negatively surprised", "surprise"}, {NULL, NULL}};

static const bare_layout tales_layout = {
    .columns = "id,emotion,mood,text",
    .file_column = "story",
    .first_coded = 1,
    .coded_count = 2,
    .codes = tales_codes,
    .between_annotators = ':',
};

static const text_swap goemotions_codes[] = {
    {"0", "admiration"},     {"1", "amusement"},    {"2", "anger"},
    {"3", "annoyance"},      {"4", "approval"},     {"5", "caring"},
    {"6", "confusion"},      {"7", "curiosity"},    {"8", "desire"},
    {"9", "disappointment"}, {"10", "disapproval"}, {"11", "disgust"},
    {"12", "embarrassment"}, {"13", "excitement"},  {"14", "fear"},
    {"15", "gratitude"},     {"16", "grief"},       {"17", "joy"},
    {"18", "love"},          {"19", "nervousness"}, {"20", "optimism"},
    {"21", "pride"},         {"22", "realization"}, {"23", "relief"},
    {"24", "remorse"},       {"25", "sadness"},     {"26", "surprise"},
    {"27", "neutral"},       {NULL, NULL},
};

/* The authors' own grouping into Ekman's emotions. */
static const text_swap goemotions_unified[] = {
    {"annoyance", "anger"},
    {"disapproval", "anger"},
    {"nervousness", "fear"},
    {"amusement", "joy"},
    {"approval", "joy"},
    {"excitement", "joy"},
    {"gratitude", "joy"},
    {"love", "joy"},
    {"optimism", "joy"},
    {"relief", "joy"},
    {"pride", "joy"},
    {"admiration", "joy"},
    {"desire", "joy"},
    {"caring", "joy"},
    {"disappointment", "sadness"},
    {"embarrassment", "sadness"},
    {"grief", "sadness"},
    {"remorse", "sadness"},
    {"realization", "surprise"},
    {"confusion", "surprise"},
    {"curiosity", "surprise"},
    {NULL, NULL},
};

static const bare_layout goemotions_layout = {
    .columns = "text,emotions,id",
    .file_column = "split",
    .quoted = true,
    .first_coded = 1,
    .coded_count = 1,
    .codes = goemotions_codes,
};

#define APPREDDIT_LABELS "unexpectedness,consistency,certainty,control,responsibility"

const known_corpus known_corpora[] = {
    {
        .name = "isear",
        .contents = "7,666 event descriptions, 7 emotions",
        .credit = "Scherer and Wallbott 1994",
        .terms = "CC BY-NC-SA 3.0, according to those who redistribute it",
        .source =
            "https://www.unige.ch/cisa/research/materials-and-online-research/research-material/",
        .files = LIST("isear\\.csv"),
        .text = "SIT",
        .label = "Field1",
        .group = "ID",
        .unquoted_with = '|',
        .repairs = isear_repairs,
    },
    {
        .name = "enisear",
        .contents = "1,001 event descriptions, 7 emotions, 7 appraisals as 0/1",
        .credit = "Hofmann, Troiano, Sassenberg and Klinger 2020 (appraisals); Troiano, Padó and "
                  "Klinger 2019 (texts)",
        .terms = "the texts are ODC-By 1.0; the repository with the appraisals is GPL-3.0",
        .source = "https://github.com/bluzukk/appraisal-emotion-classification",
        .download_folder =
            "https://raw.githubusercontent.com/bluzukk/appraisal-emotion-classification/"
            "999f1ffaf6d03e31397306dd4cff6c2dc7efc53a/corpora/enISEAR-appraisal-V1",
        .downloads = enisear_downloads,
        .files = LIST("enISEAR_appraisal_merged\\.tsv", "enISEAR_appraisal_majority\\.tsv",
                      "enISEAR_appraisal\\.tsv", "enISEAR\\.tsv"),
        .text = "Sentence",
        .label = "Prior_Emotion",
        .appraisals = "Attention,Certainty,Effort,Pleasant,Responsibility,Control,Circumstance",
        .gold_suffix = "_majority",
        .majority = 2,
        .repairs = enisear_repairs,
    },
    {
        .name = "deisear",
        .contents = "1,001 German event descriptions, 7 emotions",
        .credit = "Troiano, Padó and Klinger 2019",
        .terms = "ODC-By 1.0",
        .source = "https://www.ims.uni-stuttgart.de/forschung/ressourcen/korpora/deisear/",
        .files = LIST("deISEAR\\.tsv"),
        .text = "Sentence",
        .label = "Prior_Emotion",
        .unified = deisear_unified,
    },
    {
        .name = "crowd-envent",
        .contents = "6,600 event descriptions, 13 emotions, 21 appraisals rated from 1 to 5",
        .credit = "Troiano, Oberländer and Klinger 2023",
        .terms = "no licence is named; the authors ask to be cited",
        .source = "https://www.ims.uni-stuttgart.de/data/appraisalemotion",
        .files = LIST("crowd-enVent_generation\\.tsv", "enVent_gen_Data\\.csv"),
        .encodings = crowd_envent_encodings,
        .text = "hidden_emo_text",
        .label = "emotion",
        .group = "prolific_id",
        .appraisals = "suddenness,familiarity,predict_event,pleasantness,unpleasantness,"
                      "goal_relevance,chance_responsblt,self_responsblt,other_responsblt,"
                      "predict_conseq,goal_support,urgency,self_control,other_control,"
                      "chance_control,accept_conseq,standards,social_norms,attention,"
                      "not_consider,effort",
    },
    {
        .name = "ssec",
        .contents = "4,868 tweets, any number of 8 emotions",
        .credit = "Schuff, Barnes, Mohme, Padó and Klinger 2017 (emotions); Mohammad et al. 2016 "
                  "(tweets)",
        .terms = "no licence is named",
        .source = "http://www.romanklinger.de/ssec/ssec-aggregated-withtext.zip",
        .files = LIST("(train|test)-combined-0\\.5\\.csv"),
        .bare = &ssec_layout,
        .text = "text",
        .label = SSEC_LABELS,
    },
    {
        .name = "tales",
        .contents =
            "15,302 sentences of fairy tales; two annotators agree on one of 8 emotions in 11,117",
        .credit = "Alm, Roth and Sproat 2005; Alm 2008",
        .terms = "free to use and distribute if its copyright notice stays with it",
        .source = "http://people.rc.rit.edu/~coagla/affectdata/",
        .files = LIST(".*\\.emmood"),
        .bare = &tales_layout,
        .text = "text",
        .label = "emotion",
        .unified = tales_unified,
    },
    {
        .name = "appreddit",
        .contents = "780 Reddit posts, 5 appraisals; the layout is untried on the original",
        .credit = "Stranisci et al. 2022",
        .terms = "unknown",
        .source = "https://arxiv.org/abs/2205.15627",
        .label = APPREDDIT_LABELS,
        .appraisals = APPREDDIT_LABELS,
    },
    {
        .name = "goemotions",
        .contents = "54,263 Reddit comments, any number of 28 labels",
        .credit = "Demszky et al. 2020",
        .terms = "commonly given as Apache-2.0",
        .source = "https://github.com/google-research/google-research/tree/master/goemotions",
        .files = LIST("(train|dev|test)\\.tsv"),
        .bare = &goemotions_layout,
        .text = "text",
        .label = "emotions",
        .label_type = "multi",
        .unified = goemotions_unified,
    },
    {
        .name = "emobank",
        .contents = "10,062 sentences; valence, arousal and dominance rated from 1 to 5",
        .credit = "Buechel and Hahn 2017",
        .terms = "CC BY-SA 4.0",
        .source = "https://github.com/JULIELab/EmoBank",
        .download_folder = "https://raw.githubusercontent.com/JULIELab/EmoBank/"
                           "248ce2a43e165a66d31aeaed83cff9641d6654e0/corpus",
        .downloads = emobank_downloads,
        .files = LIST("emobank\\.csv"),
        .text = "text",
        .label = "V,A,D",
        .appraisals = "V,A,D",
    },
    {0},
};
