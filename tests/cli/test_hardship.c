/* Every command that writes, on a machine that lets it down: it must say so, and leave what an
 * earlier run wrote as it was. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "command.h"

#define TINY_ENCODER SOURCE_DIR "/tests/data/tiny-encoder --no-cache "
#define LINEAR "--classifier linear --epochs 1 "
#define AUDIT                                                                                      \
    "audit --topic topic --methods baseline --held-out 0 --topic-encoder " TINY_ENCODER LINEAR
#define CLOSED_PIPE "exec 8<>pipe 9>pipe 8<&-; "

/* Each writes `output`, or into it. $DATA is one corpus at first, and then another. */
typedef struct writer {
    const char *command, *output;
} writer;

static const writer WRITERS[] = {
    {AUDIT "$DATA.csv", "audit"},
    {"topics $DATA.csv --topic-model lda --topics 2", "topics"},
    {"train $DATA.csv " LINEAR, "model"},
    {"crossval $DATA.csv --folds 2 --repeats 1 " LINEAR, "crossval"},
    {"transfer $DATA.csv third.csv --repeats 1 " LINEAR, "transfer"},
    {"evaluate first-model $DATA.csv", "evaluation"},
    {"agreement first.csv $DATA.csv", "agreement"},
    {"split $DATA.csv --topic topic --shares 50,50", "split"},
    {"export $DATA-scores", "export"},
    {"table $(yes $DATA-audit | head -40)", "files/table.csv"},
    {"embed $DATA.csv --encoder " TINY_ENCODER, "files/vectors.npy"},
    {"rebalance $DATA.csv --topic topic", "files/balanced.xlsx"},
};

static void write_corpus(const char *path, int first, int flipped) {
    static const char *const topics[] = {"exam mark", "dog walk"};
    static const char *const labels[] = {"joy",   "fear",  "anger", "sadness",
                                         "shame", "guilt", "pride", "disgust"};
    g_autoptr(GString) table = g_string_new("text,label,topic\n");
    for (int row = 0; row < 96; row++)
        g_string_append_printf(table, "%s %s %d,%s,%d\n", topics[row % 2],
                               row / 2 % 2 ? "won" : "lost", first + row,
                               labels[(row / 2 % 8) ^ (row < flipped)], row % 2);
    workspace_write(path, table->str);
}

static void run_quietly(const char *script) {
    g_auto(printed) text = shell(0, script);
}

static char *command_line(const writer *own, const char *data, const char *threads) {
    return g_strdup_printf("DATA=%s; emotopic %s -o %s -q --threads %s", data, own->command,
                           own->output, threads);
}

static int prepare(void **state) {
    if (workspace_enter(state) != 0)
        return -1;
    write_corpus("first.csv", 0, 0);
    write_corpus("second.csv", 0, 7);
    write_corpus("third.csv", 100, 3);
    run_quietly("set -e; mkdir files; emotopic train first.csv " LINEAR "-o first-model\n"
                "for data in first second; do\n"
                "  emotopic evaluate first-model $data.csv -o $data-scores\n"
                "  emotopic " AUDIT "$data.csv --threads 1 -o $data-audit\n"
                "done");
    for (const writer *own = WRITERS; own < WRITERS + COUNT_OF(WRITERS); own++) {
        g_autofree char *line = command_line(own, "first", "1");
        run_quietly(line);
    }
    return 0;
}

/* The folder that holds the output. */
static char *folder_of(const writer *own) {
    return g_strndup(own->output, strcspn(own->output, "/"));
}

/* All names in the folder, with the files' checksums. A failed run may add finished fits. */
static char *fingerprint(const writer *own) {
    g_autofree char *folder = folder_of(own);
    g_autofree char *script = g_strdup_printf(
        "find %s -name fits -prune -o -type f -exec cksum {} + -o -print | sort", folder);
    g_auto(printed) text = shell(0, script);
    return TAKE(text.out);
}

/* Runs the command on other data after `hardship`. False if it got through all the same. */
static bool fails_cleanly(const writer *own, const char *hardship, const char *threads,
                          const char *message_part) {
    g_autofree char *before = fingerprint(own), *line = command_line(own, "second", threads);
    g_autofree char *script = g_strdup_printf("(%s; %s >/dev/null); echo $?", hardship, line);
    g_auto(printed) text = shell(0, script);
    if (g_str_equal(text.out, "0\n"))
        return false;
    g_autofree char *after = fingerprint(own);
    if (!g_str_equal(text.out, "1\n") || !g_str_has_prefix(text.err, "emotopic: ") ||
        !strstr(text.err, message_part) || !g_str_equal(before, after))
        fail_msg("`%s` ended with %s%s\nand changed\n%sto\n%s", script, text.out, text.err, before,
                 after);
    return true;
}

/* LLVM's OpenMP cannot start without a file of 1,024 bytes in shared memory, which is no disk. */
#ifdef __clang__
enum { FEWEST_BLOCKS = 2 };
#else
enum { FEWEST_BLOCKS = 0 };
#endif

/* A limit on the size of files stands in for the disk. As it rises, a later file is the first to
 * fail. */
static void a_full_disk(G_GNUC_UNUSED void **state) {
    for (const writer *own = WRITERS; own < WRITERS + COUNT_OF(WRITERS); own++) {
        int failures = 0;
        for (int blocks = FEWEST_BLOCKS;; blocks = 4 * blocks + 3, failures++) {
            g_autofree char *limit = g_strdup_printf("ulimit -f %d", blocks);
            if (!fails_cleanly(own, limit, "1", "cannot write"))
                break;
        }
        assert_true(failures > 0);
    }
}

static void an_unwritable_folder(G_GNUC_UNUSED void **state) {
    /* Root writes anywhere, but the programs that it starts from now on do not. */
    if (geteuid() == 0 && prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0) != 0)
        skip();
    for (const writer *own = WRITERS; own < WRITERS + COUNT_OF(WRITERS); own++) {
        g_autofree char *folder = folder_of(own);
        g_autofree char *hardship =
            g_strdup_printf("chmod a-w %s; trap 'chmod u+w %s' EXIT", folder, folder);
        assert_true(fails_cleanly(own, hardship, "1", "check the permissions"));
    }
}

static void another_run_in_the_folder(G_GNUC_UNUSED void **state) {
    for (const writer *own = WRITERS; !strchr(own->output, '/'); own++) {
        g_autofree char *marker = g_build_filename(own->output, ".emotopic", NULL);
        const int held = open(marker, O_RDWR | O_CLOEXEC);
        assert_int_equal(flock(held, LOCK_EX), 0);
        assert_true(fails_cleanly(own, "true", "1", "another run of emotopic is using"));
        close(held);
    }
}

/* The reader of a pipe leaves on purpose, so that gets no message. The files are written first. */
static void a_closed_or_full_standard_output(G_GNUC_UNUSED void **state) {
    assert_int_equal(mkfifo("pipe", 0600), 0);
    static const char *const commands[] = {"inspect first.csv", "predict first-model first.csv",
                                           "evaluate first-model first.csv --json -o piped"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        g_autofree char *piped = g_strdup_printf(CLOSED_PIPE "emotopic %s -q >&9", commands[i]);
        g_autofree char *full = g_strdup_printf("emotopic %s -q >/dev/full", commands[i]);
        g_auto(printed) closed = shell(1, piped), refused = shell(1, full);
        assert_string_equal(closed.err, "");
        assert_contains(refused.err, "cannot write to standard output");
    }
    run_quietly(CLOSED_PIPE "set -e; cmp piped/result.json first-scores/result.json\n"
                            "emotopic train first.csv " LINEAR "-o unheard 2>&9");
}

/* In KiB: about the least address space in which the libraries can be loaded. */
static long least_memory(void) {
    long low = 0, high = 1L << 22;
    while (high - low > 2048) {
        const long middle = (low + high) / 2;
        g_autofree char *script = g_strdup_printf(
            "(ulimit -v %ld; emotopic --version) >/dev/null 2>&1 || echo no", middle);
        g_auto(printed) text = shell(0, script);
        *(*text.out ? &low : &high) = middle;
    }
    return high;
}

static void too_little_memory(G_GNUC_UNUSED void **state) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* it reserves terabytes */
#endif
    /* OpenBLAS, where it stands in for BLAS, has threads of its own. */
    g_setenv("OPENBLAS_NUM_THREADS", "1", TRUE);
    const long least = least_memory();
    for (const writer *own = WRITERS; own < WRITERS + COUNT_OF(WRITERS); own++) {
        long failures = 0;
        for (;; failures++) {
            g_autofree char *limit =
                g_strdup_printf("ulimit -v %ld", least + (16L << 10) * failures * failures);
            if (!fails_cleanly(own, limit, "2", "not enough memory"))
                break;
        }
        assert_true(failures > 0);
    }
    g_autofree char *limit = g_strdup_printf("ulimit -v %ld", least + (64 << 10));
    assert_true(fails_cleanly(WRITERS, limit, "200", "pass fewer --threads"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_run_in_the_folder),
        cmocka_unit_test(a_full_disk),
        cmocka_unit_test(a_closed_or_full_standard_output),
        cmocka_unit_test(too_little_memory),
        cmocka_unit_test(an_unwritable_folder),
    };
    return cmocka_run_group_tests(tests, prepare, workspace_leave);
}
