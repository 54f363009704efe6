/* A profile's page: its findings, its tables and its structs. */
#ifndef HARNESS_PROFILE_PAGE_H
#define HARNESS_PROFILE_PAGE_H

#include "present/page.h"
#include "results/results.h"

void compose_profile(struct page *page, const struct profile_result *profile);

void print_profile(const struct profile_result *profile);
/* The results must hold a profile. */
void export_profile_markdown(const struct results *results);

#endif
