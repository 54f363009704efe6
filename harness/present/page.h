/* A page is composed once, of sentences, tables and findings in finished words. The terminal,
 * Markdown and the report each have a writer, which lays it out. */
#ifndef HARNESS_PRESENT_PAGE_H
#define HARNESS_PRESENT_PAGE_H

#include "present/sentence.h"
#include "results/encoder.h"
#include "results/struct_results.h"

enum { TABLE_COLUMN_LIMIT = 16 };

enum row_emphasis { ROW_PLAIN, ROW_WINS, ROW_FAILED };

enum subject_kind { SUBJECT_NONE, SUBJECT_FUNCTION, SUBJECT_LINE, SUBJECT_TYPE };

/* A part of a user's program. The report links all that have the same subject. */
struct subject {
    enum subject_kind kind;
    const char *name; /* of a function or a type */
    const char *file; /* of a function or a line */
    size_t line;      /* of a line */
};

typedef LIST_OF(struct subject) subject_list;

struct table_row {
    const char *label;
    struct word cells[TABLE_COLUMN_LIMIT];
    const char *status, *reason; /* the reason is NULL if the row has cells */
    struct sentence note;
    enum row_emphasis emphasis;
    size_t depth; /* it is a part of the last row before it that has less */
    struct subject subject, place;
    double values[TABLE_COLUMN_LIMIT]; /* by which the report sorts the cells; NAN for words */
    size_t value_count;
};

struct table {
    struct sentence title, subtitle;
    const char *heading; /* of the section that it opens, where there are sections; may be NULL */
    const char *label_heading;
    struct word headings[TABLE_COLUMN_LIMIT]; /* of the cells */
    size_t column_count;
    struct table_row *rows;
    size_t row_count;
    const struct struct_result *of_struct; /* whose fields the rows are; may be NULL */
};

struct worded_finding {
    const char *headline, *detail;
    const char *saving; /* NULL if it only says that there is no finding */
    subject_list subjects;
    const char *command; /* to run next; NULL if `saving` is */
};

typedef LIST_OF(struct worded_finding) worded_finding_list;

enum block_kind {
    BLOCK_HEADING,    /* one text; on a terminal, the titles of tables stand in for it */
    BLOCK_SENTENCE,   /* one text, in one paragraph with any such block before it */
    BLOCK_LEGEND,     /* one text, about the tables of the next block */
    BLOCK_PARAGRAPHS, /* a text that starts with a space is never wrapped */
    BLOCK_LIST,       /* a title, and the items */
    BLOCK_WARNINGS,
    BLOCK_TABLES,
    BLOCK_FINDINGS,
};

struct block {
    enum block_kind kind;
    const char *name; /* by which the report asks for it; may be NULL */
    int level;        /* of its headings, from 1 */
    text_list texts;
    LIST_OF(struct table *) tables;
    worded_finding_list findings;
};

enum medium { ON_TERMINAL, IN_MARKDOWN, IN_REPORT };

/* Starts as zeros but for its medium, by which its composer decides how much it shows. */
struct page {
    enum medium medium;
    LIST_OF(struct block) blocks;
    struct arena arena;
};

void page_add(struct page *page, struct block block);
/* With a copy of the text as its one text. */
void page_add_text(struct page *page, struct block block, const char *text);

/* To the last block, which must be one of tables. It is empty but for its number of rows. */
struct table *page_add_table(struct page *page, const char *label_heading, size_t rows);
/* Returns its index. There must be room for it. */
size_t table_add_column(struct table *table, struct word heading);
/* Fills the row's next cell. The first row's cells make the columns. */
void table_add_cell(struct table *table, struct table_row *row, const char *heading,
                    struct word text, double value);

/* Each writer empties the page. These two print on standard output. */
void write_on_terminal(struct page *page);
void write_markdown(struct page *page);
/* An object with a member for each block that has a name. */
json_t *write_for_report(struct page *page);

void page_clear(struct page *page);

#endif
