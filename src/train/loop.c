/* Steps, epochs, and the choice of the epoch to keep. */
#include <math.h>

#include "base/random.h"
#include "train/batches.h"
#include "train/schedule.h"
#include "train/validation.h"

/* How often the loop waits for the device, to look at the loss and to report progress. */
static const double LOOK_SECONDS = 0.25;

/* An epoch of a small corpus is a step or two, so patience lasts at least this many steps. */
enum { LEAST_IDLE_STEPS = 40 };

/* One call of trainer_run. */
typedef struct run {
    trainer *loop;
    train_hooks hooks;
    double last_look, last_checkpoint;
    loss_totals totals[TOTALS];
} run;

static uint64_t total_steps(const trainer *loop) {
    return loop->epoch_steps * loop->recipe.epochs;
}

static void compute_step(void *context) {
    const trainer *loop = context;
    const model *network = loop->model;
    const step_values *values = &loop->step->values;
    pass_forward(loop->pass, values);
    objective_apply(network->stream, &network->config.head, &loop->data, loop->pass->shape.texts,
                    loop->step->objective, &loop->pass->head, loop->totals);
    pass_backward(loop->pass, values);
    const adamw_op update = {.params = network->params,
                             .beta1 = (float)ADAMW_BETA1,
                             .beta2 = (float)ADAMW_BETA2,
                             .epsilon = loop->recipe.epsilon > 0 ? loop->recipe.epsilon
                                                                 : (float)ADAMW_EPSILON,
                             .weight_decay = loop->recipe.weight_decay,
                             .max_norm = loop->recipe.max_norm,
                             .step = values};
    network->stream->ops->adamw(network->stream, &update);
}

static emo_status take_step(trainer *loop, emo_error *error) {
    stream *queue = loop->model->stream;
    const train_batch next = batches_at(loop, loop->at.steps);
    TRY(pass_load(loop->pass, loop->data.inputs, loop->items + next.first, next.count, next.shape,
                  error));
    loop->host_step->values = schedule_step(&loop->recipe, loop->at.steps, total_steps(loop));
    objective_fill(&loop->model->config.head, &loop->data, loop->order + next.first, next.count,
                   next.shape.texts, loop->host_step->objective);
    queue->ops->upload(queue, loop->step, loop->host_step, step_bytes(loop));
    /* The address tells this trainer's steps from those of another on the same stream. */
    const batch_shape shape = loop->pass->shape;
    const uint64_t size = (uint64_t)(shape.rows + shape.texts) << 32 | (uint64_t)shape.words;
    const uint64_t key = rng_derive((uintptr_t)loop, "step", size).state;
    queue->ops->replay(queue, key, compute_step, loop);
    loop->at.steps++;
    loop->at.tokens += next.tokens;
    return EMO_OK;
}

static emo_status diverge(trainer *loop, emo_error *error) {
    loop->diverged = true;
    return FAIL(error, EMO_FAILED,
                "training diverged: the loss is not finite after %llu steps; pass a "
                "--learning-rate below %g",
                (unsigned long long)loop->at.steps, loop->recipe.learning_rate);
}

/* Reports progress, and saves a checkpoint when one is due or the listener stops the run. */
static emo_status report(run *now, emo_error *error) {
    const train_hooks *hooks = &now->hooks;
    const emo_status status =
        progress_report(hooks->listener, hooks->stage, (double)now->loop->at.steps,
                        (double)total_steps(now->loop), error);
    const bool due = now->last_look - now->last_checkpoint >= hooks->checkpoint_seconds;
    if (hooks->checkpoint && (due || status == EMO_INTERRUPTED)) {
        TRY(hooks->checkpoint(hooks->context, now->loop, error));
        now->last_look = now->last_checkpoint = clock_seconds();
    }
    return status;
}

static emo_status look(run *now, emo_error *error) {
    trainer *loop = now->loop;
    stream *queue = loop->model->stream;
    TRY(queue->ops->download(queue, now->totals, loop->totals, sizeof now->totals, error));
    const double time = clock_seconds();
    loop->at.seconds += time - now->last_look;
    now->last_look = time;
    if (!isfinite(now->totals[TOTAL_TASKS].loss + now->totals[TOTAL_ADVERSARY].loss))
        return diverge(loop, error);
    return report(now, error);
}

static emo_status train_epoch(run *now, emo_error *error) {
    trainer *loop = now->loop;
    const double interval =
        now->hooks.checkpoint ? fmin(LOOK_SECONDS, now->hooks.checkpoint_seconds) : LOOK_SECONDS;
    now->last_look = clock_seconds();
    batches_order(loop, loop->at.epochs);
    while (loop->at.steps < (loop->at.epochs + 1) * loop->epoch_steps) {
        if (clock_seconds() - now->last_look >= interval)
            TRY(look(now, error));
        TRY(take_step(loop, error));
    }
    return look(now, error);
}

/* Validation has no bar of its own, but must hear of a wish to stop. */
static bool still_wanted(void *user, const char *stage, double done, double total) {
    (void)stage, (void)done, (void)total;
    const run *now = user;
    return progress_report(now->hooks.listener, now->hooks.stage, (double)now->loop->at.steps,
                           (double)total_steps(now->loop), NULL) == EMO_OK;
}

static emo_status validate(run *now, epoch_record *record, emo_error *error) {
    trainer *loop = now->loop;
    const progress listener = {still_wanted, now};
    const emo_status status =
        predictor_run(loop->validator, loop->data.inputs, loop->validation_items,
                      loop->data.validation_count, loop->validation_logits, &listener, "", error);
    if (status == EMO_INTERRUPTED && now->hooks.checkpoint)
        TRY(now->hooks.checkpoint(now->hooks.context, loop, error));
    TRY(status);
    validation_judge(&loop->data, loop->validation_logits, loop->model->config.head.outputs,
                     record);
    return isfinite(record->validation_loss) ? EMO_OK : diverge(loop, error);
}

static bool chooses_epoch(const trainer *loop) {
    return loop->recipe.choice != KEEP_LAST && validation_labels_differ(&loop->data);
}

/* Equal scores, as of epochs that all give one answer, are told apart by the loss. */
static bool is_best(const trainer *loop, const epoch_record *record) {
    if (loop->at.best_epoch < 0 || !chooses_epoch(loop))
        return true;
    const epoch_record *best = &loop->history[loop->at.best_epoch];
    if (loop->recipe.choice == KEEP_BEST_SCORE &&
        record->validation_score != best->validation_score)
        return record->validation_score > best->validation_score;
    return record->validation_loss < best->validation_loss;
}

static emo_status close_epoch(run *now, emo_error *error) {
    trainer *loop = now->loop;
    const loss_totals *adversary = &now->totals[TOTAL_ADVERSARY];
    epoch_record *record = &loop->history[loop->at.epochs];
    record->train_loss = now->totals[TOTAL_TASKS].loss / (double)loop->epoch_steps;
    record->adversary_accuracy = adversary->tries > 0 ? adversary->hits / adversary->tries : NAN;
    record->validation_loss = record->validation_score = NAN;
    if (loop->data.validation_count)
        TRY(validate(now, record, error));
    if (is_best(loop, record)) {
        loop->at.best_epoch = loop->at.epochs;
        if (chooses_epoch(loop) && loop->at.epochs + 1 < loop->recipe.epochs)
            TRY(snapshot_take(loop, error));
    }
    loop->at.epochs++;
    const loss_totals zeros[TOTALS] = {{0}};
    loop->model->stream->ops->upload(loop->model->stream, loop->totals, zeros, sizeof zeros);
    return EMO_OK;
}

/* Steps of the warm-up are too short to count as idle. */
static bool has_stalled(const trainer *loop) {
    const double last_gain = (double)((loop->at.best_epoch + 1) * loop->epoch_steps);
    const double warm = loop->recipe.warm_up * (double)total_steps(loop);
    return loop->at.epochs - 1 - loop->at.best_epoch >= loop->recipe.patience &&
           (double)loop->at.steps >= fmax(last_gain, warm) + LEAST_IDLE_STEPS;
}

static bool is_over(const trainer *loop) {
    return loop->at.epochs == loop->recipe.epochs ||
           (loop->recipe.patience > 0 && has_stalled(loop));
}

emo_status trainer_run(trainer *loop, const train_hooks *hooks, emo_error *error) {
    run now = {.loop = loop, .last_checkpoint = clock_seconds()};
    if (hooks)
        now.hooks = *hooks;
    if (chooses_epoch(loop) && loop->recipe.epochs > 1)
        TRY(snapshot_reserve(loop, error));
    while (!is_over(loop)) {
        TRY(train_epoch(&now, error));
        TRY(close_epoch(&now, error));
    }
    if (loop->at.best_epoch + 1 < loop->at.epochs)
        TRY(snapshot_restore(loop, error));
    if (loop->model->word_rows)
        loop->model->absent_word_decay = schedule_decay(
            &loop->recipe, (loop->at.best_epoch + 1) * loop->epoch_steps, total_steps(loop));
    return EMO_OK;
}
