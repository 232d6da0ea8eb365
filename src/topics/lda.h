/* Latent Dirichlet allocation (Blei, Ng and Jordan 2003). Every function gives the same bits for
 * any number of threads. */
#ifndef EMO_TOPICS_LDA_H
#define EMO_TOPICS_LDA_H

#include "base/progress.h"
#include "topics/bags.h"
#include "topics/topics.h"

typedef enum lda_method {
    LDA_COLLAPSED,   /* CVB0 (Asuncion, Welling, Smyth and Teh 2009) */
    LDA_VARIATIONAL, /* batch variational Bayes, with scikit-learn's defaults */
} lda_method;

typedef struct lda_model {
    lda_method method;
    int topics;
    size_t words;
    float *weights; /* [words, topics]: a word's expected count in a topic, plus the prior */
} lda_model;

/* With all weights 0. */
emo_status lda_model_new(lda_method method, int topics, size_t words, lda_model **out,
                         emo_error *error);
void lda_model_free(lda_model *model);
DEFINE_AUTO(lda_model)

/* The priors of LDA_COLLAPSED. Those of LDA_VARIATIONAL are both 1 / topics. */
#define LDA_TEXT_PRIOR 0.1F
#define LDA_WORD_PRIOR 0.05F

/* Sets the weights of a new model that has the matrix's words. */
emo_status lda_fit(const word_counts *matrix, uint64_t seed, const progress *listener,
                   lda_model *model, emo_error *error);

/* Gives each text the topic with its largest share; OUTLIER if it has no word. A text's answer does
 * not depend on the other texts. */
emo_status lda_assign(const lda_model *model, const word_counts *matrix, int32_t *topics,
                      emo_error *error);

#endif
