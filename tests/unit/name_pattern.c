#include "commands/name_pattern.h"
#include "support/suite.h"

struct example {
    const char *typed, *name;
    enum name_fit fit;
};

static void assert_fits(struct name_pattern (*read)(const char *, struct arena *),
                        const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        const struct name_pattern pattern = read(example->typed, &scratch);
        const enum name_fit fit = name_pattern_fit(&pattern, example->name);
        ck_assert_msg(fit == example->fit, "'%s' fits '%s' with %d", example->typed, example->name, fit);
        ck_assert(!fit || !pattern.longest_word || strstr(example->name, pattern.longest_word));
    }
}

START_TEST(a_file_is_found_as_it_is_printed)
{
    static const struct example examples[] = {
        {"stream", "/usr/include/c++/12/sstream", FIT_PART},
        {"<sstream>", "/usr/include/c++/12/sstream", FIT_END},
        {"<sstream>", "/usr/include/c++/12/bits/sstream.tcc", FIT_NONE},
        {"<stream>", "/usr/include/c++/12/sstream", FIT_NONE},
        {"`#include <sys/time.h>`", "/usr/include/sys/time.h", FIT_END},
        {"\"../db/format.h\"", "db/format.h", FIT_WHOLE},
        {"db/format.h:12", "db/format.h", FIT_WHOLE},
        {"db/format.h:12:3", "db/format.h", FIT_WHOLE},
        {"odd:12", "odd:12", FIT_WHOLE},
        {"a.h > b/c.h > format.h", "db/format.h", FIT_END},
        {"/usr/…/bits/stl_vector.h", "/usr/include/c++/12/bits/stl_vector.h", FIT_SHORTENED},
        {"db/ve..._set.cc (core)", "db/version_set.cc (core)", FIT_SHORTENED},
        {"<boost/…/rule.hpp>", "/opt/boost/spirit/qi/rule.hpp", FIT_END},
        {"db/…/a.h", "util/db.h", FIT_NONE},
        {"a…a", "a", FIT_NONE},
        {"~/lib/a.h", "/home/al/lib/a.h", FIT_SHORTENED},
        {"", "a.h", FIT_PART},
    };
    assert_fits(name_pattern_of_file, examples, COUNT_OF(examples));
}
END_TEST

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

START_TEST(code_is_found_as_it_is_printed)
{
    static const struct example examples[] = {
        {"<int>", "std::vector<int>", FIT_PART},
        {"std::vector<…>", "std::vector<std::pair<int, int>>", FIT_SHORTENED},
        {"std::vector<…>", "std::vector<int>::emplace_back<int>", FIT_PART},
        {"std::vector<$>::emplace_back<$>", "std::vector<int>::emplace_back<int>", FIT_SHORTENED},
        {"std::vector<$>", "std::vector<$>", FIT_WHOLE},
        {"A<B<…>>::f(…)", "A<B<auto (int) -> int> >::f(void (*)(int))", FIT_SHORTENED},
        {"f(std::string, …)", "f(" STRING ", int)", FIT_SHORTENED},
        {"f(std::string, in…", "f(" STRING ", int)", FIT_SHORTENED},
        {"`f(std::string)`", "f(" STRING ")", FIT_WHOLE},
        {"log(char const*, ...)", "log(char const*, ...)", FIT_WHOLE},
        {"_ZN2ns1fEi", "ns::f(int)", FIT_WHOLE},
        {"ns::f", "void ns::f(int)", FIT_END},
        {"ns::f<…>", "void ns::f<int>(int)", FIT_END},
        {"Tree<.....insert(...)", "Tree<int, int>::do_insert(int)", FIT_SHORTENED},
        {"ns::g<…>", "ns::f<int>", FIT_NONE},
    };
    assert_fits(name_pattern_of_code, examples, COUNT_OF(examples));
}
END_TEST

SUITE("name_pattern", a_file_is_found_as_it_is_printed, code_is_found_as_it_is_printed)
