#include "buildtally/spelling.h"
#include "support/suite.h"

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

START_TEST(defaults_and_inline_namespaces_go)
{
    static const char *const cases[][2] = {
        {"f(" STRING " const&)", "f(std::string const&)"},
        {"std::basic_string<char>::append", "std::string::append"},
        {"std::__1::vector<int, std::__1::allocator<int>>", "std::vector<int>"},
        {"std::vector<" STRING ", std::allocator<" STRING " > >::~vector()",
         "std::vector<std::string>::~vector()"},
        {"std::map<" STRING ", int, std::less<" STRING " >, std::allocator<std::pair<" STRING
         " const, int> > >",
         "std::map<std::string, int>"},
        {"std::map<K, V, std::less<K>, std::allocator<std::pair<const K, V>>>", "std::map<K, V>"},
        {"std::map<K *, V, std::less<K *>, std::allocator<std::pair<K *const, V>>>", "std::map<K *, V>"},
        {"std::map<K, V, Order, std::allocator<std::pair<K const, V> > >", "std::map<K, V, Order>"},
        {"std::unique_ptr<void (*)(int, int), std::default_delete<void (*)(int, int)> >",
         "std::unique_ptr<void (*)(int, int)>"},
        {"operator<<(std::basic_ostream<char, std::char_traits<char> >&, A<B<int> >)",
         "operator<<(std::ostream&, A<B<int>>)"},
        {"std::basic_string<wchar_t, std::char_traits<wchar_t> >", "std::basic_string<wchar_t>"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(spelling_of(cases[i][0], &scratch), cases[i][1]);
}
END_TEST

START_TEST(what_is_not_a_default_stays)
{
    static const char *const names[] = {"std::vector<int, Pool<int>>",
                                        "std::vector<int, std::allocator<long>>",
                                        "std::set<int, std::less<int>, Pool<int>>",
                                        "std::set<int, std::less<void>>",
                                        "nonstd::vector<int, std::allocator<int>>",
                                        "my::std::basic_string<char>",
                                        "std::vector<$>",
                                        "std::vector<auto () -> int",
                                        "a.h > std::b.h"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ck_assert_str_eq(spelling_of(names[i], &scratch), names[i]);
}
END_TEST

START_TEST(no_text_grows)
{
    static const char *const pieces[] = {"<",
                                         ">",
                                         "> >",
                                         "(",
                                         ")",
                                         ", ",
                                         "->",
                                         "char",
                                         "operator",
                                         "std::",
                                         "__1::",
                                         "std::map<",
                                         "std::basic_string<",
                                         "std::char_traits<char>"};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        struct buffer text = {0};
        for (uint64_t left = random_below(&seed, 30); left > 0; left--)
            buffer_add_text(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        ck_assert_uint_le(strlen(spelling_of(buffer_text(&text), &scratch)), text.count);
        free(text.items);
    }
}
END_TEST

SUITE("spelling", defaults_and_inline_namespaces_go, what_is_not_a_default_stays, no_text_grows)
