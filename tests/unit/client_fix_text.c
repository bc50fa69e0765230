/* The text that `fix` writes into sources and CMakeLists.txt. */
#include "fix/diagnostics.h"
#include "fix/patch.h"
#include "fix/source_text.h"
#include "support/suite.h"

START_TEST(a_new_include_joins_its_like_in_order)
{
    const char *text = "// Licence.\n#include \"z.h\"\n\n#include <stdio.h>\n\n#include <algorithm>\n"
                       "#include <vector>\n#ifdef X\n#include <set>\n#endif\n\n#include \"m.h\"\n\nint x;\n";
    ck_assert_uint_eq(source_place_for_include(text, "#include <iostream>\n"), 7);
    ck_assert_uint_eq(source_place_for_include(text, "#include <version>\n"), 8);
    ck_assert_uint_eq(source_place_for_include(text, "#include <math.h>\n"), 4);
    ck_assert_uint_eq(source_place_for_include(text, "#include \"a.h\"\n"), 12);
    ck_assert_uint_eq(source_place_for_include("#include \"z.h\"\nint x;\n", "#include \"a.h\"\n"), 2);
    ck_assert_uint_eq(source_place_for_include("#include \"z.h\"\nint x;\n", "#include <map>\n"), 2);
    ck_assert_uint_eq(source_place_for_include("/* No line. */\nint x;\n", "#include <map>\n"), 2);
}
END_TEST

START_TEST(forward_declarations_share_their_namespace)
{
    const char *header = "namespace a {\nclass One {};\nstruct Unused {};\nstruct Two { class In {}; };\n"
                         "namespace b {\nclass Three {};\n}\nclass Four {};\n}\nclass Five {};\n";
    ck_assert_str_eq(
        source_forward_declarations(header, "One Two In Three Four Five", &scratch),
        "namespace a {\nclass One;\nstruct Two;\n}\nnamespace a {\nnamespace b {\nclass Three;\n}\n}\n"
        "namespace a {\nclass Four;\n}\nclass Five;\n");
}
END_TEST

START_TEST(a_line_of_an_edited_file_is_traced_to_its_original)
{
    struct patch patch = {.root = test_directory(), .arena = &scratch};
    struct error err;
    write_text("a.h", "1\n2\n3\n4\n");
    ck_assert(patch_original(&patch, "a.h", &err));
    patch_add(&patch, (struct line_edit){"a.h", 2, false, "x\ny\n"});
    ck_assert_uint_eq(patch_original_line(&patch, "a.h", 1), 1);
    ck_assert_uint_eq(patch_original_line(&patch, "a.h", 3), 0);
    ck_assert_uint_eq(patch_original_line(&patch, "a.h", 5), 3);
    ck_assert_uint_eq(patch_original_line(&patch, "b.h", 5), 5);
    patch_release(&patch);
}
END_TEST

START_TEST(a_comment_never_names_the_scratch_directory)
{
    ck_assert_str_eq(objection_in_brief(&(struct objection){.reason = "a.c:1:2: error: redefinition of 'x'"}),
                     "redefinition of 'x'");
    ck_assert_str_eq(objection_in_brief(&(struct objection){.reason = "a.c:1:2: error: no '/copy/a.h'"}),
                     "it would not compile");
}
END_TEST

SUITE("fix text", a_new_include_joins_its_like_in_order, forward_declarations_share_their_namespace,
      a_line_of_an_edited_file_is_traced_to_its_original, a_comment_never_names_the_scratch_directory)
