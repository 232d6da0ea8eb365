#include "store/family.h"

#include <math.h>

/* What config.json calls a value, and the default of transformers where it is left out. */
typedef struct setting {
    const char *name;
    double otherwise;
} setting;

/* BERT's layout serves RoBERTa and XLM-R too. */
typedef struct encoder_layout {
    setting layers, width, heads, inner_width, segments, dropout, attention_dropout;
    const char *activation, *layer_prefix;
    const char *modules[MODULE_HIDDEN];
} encoder_layout;

static const encoder_layout BERT_LAYOUT = {
    .layers = {"num_hidden_layers", 12},
    .width = {"hidden_size", 768},
    .heads = {"num_attention_heads", 12},
    .inner_width = {"intermediate_size", 3072},
    .segments = {"type_vocab_size", 2},
    .dropout = {"hidden_dropout_prob", 0.1},
    .attention_dropout = {"attention_probs_dropout_prob", 0.1},
    .activation = "hidden_act",
    .layer_prefix = "encoder.layer",
    .modules =
        {
            [MODULE_WORDS] = "word_embeddings",
            [MODULE_POSITIONS] = "position_embeddings",
            [MODULE_SEGMENTS] = "token_type_embeddings",
            [MODULE_EMBEDDING_NORM] = "LayerNorm",
            [MODULE_QUERY] = "attention.self.query",
            [MODULE_KEY] = "attention.self.key",
            [MODULE_VALUE] = "attention.self.value",
            [MODULE_PROJECTION] = "attention.output.dense",
            [MODULE_ATTENTION_NORM] = "attention.output.LayerNorm",
            [MODULE_EXPAND] = "intermediate.dense",
            [MODULE_CONTRACT] = "output.dense",
            [MODULE_OUTPUT_NORM] = "output.LayerNorm",
        },
};

static const encoder_layout DISTILBERT_LAYOUT = {
    .layers = {"n_layers", 6},
    .width = {"dim", 768},
    .heads = {"n_heads", 12},
    .inner_width = {"hidden_dim", 3072},
    .dropout = {"dropout", 0.1},
    .attention_dropout = {"attention_dropout", 0.1},
    .activation = "activation",
    .layer_prefix = "transformer.layer",
    .modules =
        {
            [MODULE_WORDS] = "word_embeddings",
            [MODULE_POSITIONS] = "position_embeddings",
            [MODULE_EMBEDDING_NORM] = "LayerNorm",
            [MODULE_QUERY] = "attention.q_lin",
            [MODULE_KEY] = "attention.k_lin",
            [MODULE_VALUE] = "attention.v_lin",
            [MODULE_PROJECTION] = "attention.out_lin",
            [MODULE_ATTENTION_NORM] = "sa_layer_norm",
            [MODULE_EXPAND] = "ffn.lin1",
            [MODULE_CONTRACT] = "ffn.lin2",
            [MODULE_OUTPUT_NORM] = "output_layer_norm",
        },
};

typedef enum lineage { BERT, ROBERTA, DISTILBERT } lineage;

struct model_family {
    const char *model_type, *class_name, *prefix;
    lineage lineage;
    int vocabulary;
    const char *hidden, *output; /* the modules of the standard head */
};

static const model_family FAMILIES[] = {
    {"bert", "Bert", "bert.", BERT, 30522, "pooler.dense", "classifier"},
    {"roberta", "Roberta", "roberta.", ROBERTA, 50265, "classifier.dense", "classifier.out_proj"},
    {"xlm-roberta", "XLMRoberta", "roberta.", ROBERTA, 30522, "classifier.dense",
     "classifier.out_proj"},
    {"distilbert", "DistilBert", "distilbert.", DISTILBERT, 30522, "pre_classifier", "classifier"},
};

static const encoder_layout *layout_of(const model_family *family) {
    return family->lineage == DISTILBERT ? &DISTILBERT_LAYOUT : &BERT_LAYOUT;
}

/* NaN for a value that is not a number. */
static double number_of(const json_t *config, setting wanted) {
    const json_t *value = json_object_get(config, wanted.name);
    if (!value || json_is_null(value))
        return wanted.otherwise;
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static emo_status read_count(const json_t *config, setting wanted, int least, int most, int *out,
                             emo_error *error) {
    const double value = number_of(config, wanted);
    if (!(value >= least && value <= most) || value != floor(value))
        return FAIL(error, EMO_BAD_INPUT, "%s is %.0f; it must be a whole number from %d to %d",
                    wanted.name, value, least, most);
    *out = (int)value;
    return EMO_OK;
}

static emo_status read_fraction(const json_t *config, setting wanted, float *out,
                                emo_error *error) {
    *out = (float)number_of(config, wanted);
    if (!(*out >= 0 && *out < 1))
        return FAIL(error, EMO_BAD_INPUT, "%s must be a number from 0 to below 1", wanted.name);
    return EMO_OK;
}

static emo_status read_sizes(const json_t *config, const model_family *family,
                             encoder_config *encoder, emo_error *error) {
    enum { MAX_LAYERS = 256, MAX_WIDTH = 1 << 14, MAX_ROWS = 1 << 22, SHORTEST_TEXT = 3 };
    const encoder_layout *layout = layout_of(family);
    TRY(read_count(config, layout->layers, 1, MAX_LAYERS, &encoder->layers, error));
    TRY(read_count(config, layout->width, 1, MAX_WIDTH, &encoder->width, error));
    TRY(read_count(config, layout->heads, 1, encoder->width, &encoder->heads, error));
    TRY(read_count(config, layout->inner_width, 1, 4 * MAX_WIDTH, &encoder->inner_width, error));
    TRY(read_count(config, (setting){"vocab_size", family->vocabulary}, 1, MAX_ROWS,
                   &encoder->vocabulary, error));
    if (layout->segments.name)
        TRY(read_count(config, layout->segments, 1, MAX_ROWS, &encoder->segments, error));
    if (family->lineage == ROBERTA) {
        TRY(read_count(config, (setting){"pad_token_id", 1}, 0, MAX_ROWS, &encoder->first_position,
                       error));
        encoder->first_position++;
    }
    TRY(read_count(config, (setting){"max_position_embeddings", 512},
                   encoder->first_position + SHORTEST_TEXT, MAX_ROWS, &encoder->positions, error));
    if (encoder->width % encoder->heads != 0)
        return FAIL(error, EMO_BAD_INPUT, "%s, %d, is not a multiple of %s, %d", layout->width.name,
                    encoder->width, layout->heads.name, encoder->heads);
    return EMO_OK;
}

static setting head_dropout(const model_family *family, const json_t *config) {
    if (family->lineage == DISTILBERT)
        return (setting){"seq_classif_dropout", 0.2};
    return (setting){"classifier_dropout", number_of(config, BERT_LAYOUT.dropout)};
}

static emo_status read_rates(const json_t *config, const model_family *family,
                             encoder_config *encoder, emo_error *error) {
    const encoder_layout *layout = layout_of(family);
    float unused = 0;
    TRY(read_fraction(config, layout->dropout, &encoder->dropout, error));
    TRY(read_fraction(config, layout->attention_dropout, &encoder->attention_dropout, error));
    TRY(read_fraction(config, head_dropout(family, config), &unused, error));
    encoder->epsilon = 1e-12F;
    if (family->lineage == DISTILBERT)
        return EMO_OK;
    encoder->projection_dropout = encoder->dropout;
    return read_fraction(config, (setting){"layer_norm_eps", 1e-12}, &encoder->epsilon, error);
}

static emo_status refuse_variants(const json_t *config, const model_family *family,
                                  emo_error *error) {
    const char *function = json_text_or(config, layout_of(family)->activation, "gelu");
    if (!g_str_equal(function, "gelu") && !g_str_equal(function, "gelu_python"))
        return FAIL(error, EMO_BAD_INPUT, "the activation \"%s\" is not supported, only gelu",
                    function);
    const char *positions = json_text_or(config, "position_embedding_type", "absolute");
    if (!g_str_equal(positions, "absolute"))
        return FAIL(error, EMO_BAD_INPUT,
                    "the position scheme \"%s\" is not supported, only absolute", positions);
    if (json_is_true(json_object_get(config, "is_decoder")))
        return FAIL(error, EMO_BAD_INPUT, "is_decoder is set, but only encoders are supported");
    if (json_object_get(json_object_get(config, "auto_map"), "AutoModel"))
        return FAIL(error, EMO_BAD_INPUT,
                    "auto_map names Python code of the model's own, which is not supported");
    return EMO_OK;
}

emo_status family_read_config(const json_t *config, const model_family **family,
                              encoder_config *encoder, emo_error *error) {
    const char *type = json_text_or(config, "model_type", NULL);
    if (!type)
        return FAIL(error, EMO_BAD_INPUT, "it has no model_type");
    *family = NULL;
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        if (g_str_equal(type, FAMILIES[i].model_type))
            *family = &FAMILIES[i];
    if (!*family)
        return FAIL(error, EMO_BAD_INPUT,
                    "the architecture \"%s\" is not supported; choose a model of type bert, "
                    "roberta, distilbert or xlm-roberta",
                    type);
    *encoder = (encoder_config){.pooling = POOLING_FIRST};
    TRY(refuse_variants(config, *family, error));
    TRY(read_sizes(config, *family, encoder, error));
    return read_rates(config, *family, encoder, error);
}

head_config family_head(const model_family *family, const json_t *config, int outputs) {
    const float rate = (float)number_of(config, head_dropout(family, config));
    const hidden_layer hidden = {(int)number_of(config, layout_of(family)->width),
                                 family->lineage == DISTILBERT ? ACTIVATION_RELU : ACTIVATION_TANH,
                                 rate};
    return (head_config){.outputs = outputs,
                         .input_dropout = family->lineage == ROBERTA ? rate : 0,
                         .hidden_count = 1,
                         .hidden = {hidden}};
}

bool head_same_shape(const head_config *head, const head_config *other) {
    bool same = head->hidden_count == other->hidden_count;
    for (int i = 0; same && i < head->hidden_count; i++)
        same = head->hidden[i].width == other->hidden[i].width &&
               head->hidden[i].activation == other->hidden[i].activation;
    return same;
}

char *family_architecture(const model_family *family, bool classifier) {
    return g_strconcat(family->class_name, classifier ? "ForSequenceClassification" : "Model",
                       NULL);
}

static bool has_embedding_norm(const tensor_naming *naming, const safetensors *tensors) {
    char name[TENSOR_NAME_BYTES];
    naming_spec(naming, &(tensor_info){.role = MODULE_EMBEDDING_NORM}, name);
    return safetensors_find(tensors, name, NULL);
}

tensor_naming naming_detect(const model_family *family, const safetensors *tensors) {
    for (int form = 3; form > 0; form--) {
        const tensor_naming naming = {family, form & 1, form & 2, true};
        if (has_embedding_norm(&naming, tensors))
            return naming;
    }
    return (tensor_naming){.family = family, .standard_head = true};
}

static char *module_name(const tensor_naming *naming, module_role role, int layer) {
    if (role >= MODULE_HIDDEN && !naming->standard_head)
        return role == MODULE_HIDDEN ? g_strdup_printf("head.hidden.%d", layer)
                                     : g_strdup("head.output");
    const model_family *family = naming->family;
    if (!family)
        return role == MODULE_WORDS ? g_strdup("words") : g_strdup_printf("taps.%d", layer);
    const char *prefix = naming->prefixed ? family->prefix : "";
    if (role == MODULE_HIDDEN) /* BERT's pooler belongs to its encoder */
        return g_strconcat(family->lineage == BERT ? prefix : "", family->hidden, NULL);
    if (role > MODULE_HIDDEN)
        return g_strdup(family->output);
    const encoder_layout *layout = layout_of(family);
    if (role < MODULE_QUERY)
        return g_strconcat(prefix, "embeddings.", layout->modules[role], NULL);
    return g_strdup_printf("%s%s.%d.%s", prefix, layout->layer_prefix, layer,
                           layout->modules[role]);
}

tensor_spec naming_spec(const tensor_naming *naming, const tensor_info *tensor,
                        char name[TENSOR_NAME_BYTES]) {
    g_autofree char *owner = module_name(naming, tensor->role, tensor->layer);
    const char *part = tensor->is_bias ? "bias" : "weight";
    if (naming->legacy_norms && g_str_has_suffix(owner, "LayerNorm"))
        part = tensor->is_bias ? "beta" : "gamma";
    g_snprintf(name, TENSOR_NAME_BYTES, "%s.%s", owner, part);
    return (tensor_spec){name, tensor->kind == PARAM_VECTOR ? 0 : (size_t)tensor->rows,
                         (size_t)tensor->columns};
}
