/* The recipes in the project's Markdown, so that a test runs the very text that users read. */
#pragma once

/* The first fenced block of `page`, such as "docs/setup.md", that holds `part`. */
const char *manual_block(const char *page, const char *part);
/* The script of the step with this name in the workflow of docs/history.md. */
const char *manual_workflow_step(const char *name);
/* Gives the test a home directory in which buildtally's data files are installed as the README says. */
void manual_prepare_home(void);
