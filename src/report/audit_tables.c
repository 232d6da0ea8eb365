#include "report/audit_tables.h"

#include "report/exhibits.h"
#include "report/format.h"
#include "store/json_file.h"
#include "study/audit/audit_table.h"

void audit_table_print(const json_t *table, GString *out) {
    g_autoptr(tabular) gaps = joined_gaps_table(table), facts = joined_settings_table(table);
    g_string_append(out, "Scores with a topic unseen and seen (the thesis's Table 14):\n");
    tabular_print(gaps, out);
    g_string_append(out, "The control is the gap with shuffled topics. The excess gap, with its "
                         "95% interval,\nleaves out topics that name feelings.\n"
                         "\nTopics and masked words (its Table 15):\n");
    tabular_print(facts, out);
    const char *model = json_text_or(json_array_get(facts->rows, 0), "classifier", "");
    bool alike = true;
    for (size_t i = 0; i < json_array_size(facts->rows); i++)
        alike &= member_is(json_array_get(facts->rows, i), "classifier", model);
    append_wrapped(out, "Classifier: ", alike ? model : "not the same in all audits");
}

void audit_extras_print(const json_t *result, GString *out) {
    if (member_is(result, "recipe", "thesis")) {
        json_auto_t *table = json_object();
        json_auto_t *rows =
            json_pack("[o]", audit_table_row(json_text_or(result, "data", ""), result));
        audit_table_join(rows, table);
        audit_table_print(table, g_string_append_c(out, '\n'));
    }
    g_autoptr(tabular) sweep = sweep_table(result);
    if (sweep->rows)
        tabular_print(sweep, g_string_append(out, "\nGradient reversal at each strength. Every "
                                                  "fit chose on its validation rows:\n"));
}
