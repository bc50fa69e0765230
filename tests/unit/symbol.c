#include "support/suite.h"

#include "model/symbol/symbol.h"

static const char *demangled(const char *symbol)
{
    struct buffer out = {0};
    buffer_add_text(&out, ">");
    symbol_demangle(symbol, &out);
    return (char *)arena_adopt(&scratch, buffer_text(&out)) + 1;
}

/* Template, class and namespace, with bars between. */
static const char *groups_of(const char *name)
{
    struct buffer room = {0};
    struct buffer out = {0};
    struct slice groups[SYMBOL_GROUP_COUNT];
    symbol_groups(slice_of(name), &room, groups);
    for (int i = 0; i < SYMBOL_GROUP_COUNT; i++)
        buffer_format(&out, "%s%.*s", i ? " | " : "", (int)groups[i].length, groups[i].bytes);
    free(room.items);
    return arena_adopt(&scratch, buffer_text(&out));
}

static const char *paths_in(const char *name)
{
    struct buffer out = {0};
    struct slice path;
    for (size_t from = 0; symbol_find_path(slice_of(name), from, &path);
         from = (size_t)(path.bytes - name) + path.length)
        buffer_format(&out, "[%.*s]", (int)path.length, path.bytes);
    return arena_adopt(&scratch, buffer_text(&out));
}

#define ASSERT_ROWS(function, ...) assert_rows(function, (const char *const[][2]){__VA_ARGS__, {NULL, NULL}})
static void assert_rows(const char *(*function)(const char *), const char *const (*rows)[2])
{
    for (; (*rows)[0]; rows++)
        ck_assert_str_eq(function((*rows)[0]), (*rows)[1]);
}

START_TEST(only_mangled_symbols_are_demangled)
{
    ASSERT_ROWS(demangled, {"_ZN2ns5twiceIiEET_S1_", "int ns::twice<int>(int)"}, {"__Z1fv", "f()"},
                {"_Z1fv.cold.1", "f() [clone .cold.1]"}, {"f", "f"}, {"", ""}, {"_Z", "_Z"},
                {"_ZN2ns", "_ZN2ns"}, {"_GLOBAL__sub_I_a.cpp", "_GLOBAL__sub_I_a.cpp"});
}
END_TEST

START_TEST(symbol_that_would_explode_stays_as_it_is)
{
    /* Only LLVM reads the second, whose function is attached to a module. */
    static const char *const cases[][3] = {
        {"_Z1f1AIiiE", "S_", "f(A<int, int>, A<A<int, int>, A<int, int> >)"},
        {"_ZW1M1f1AIiiE", "S0_", "f@M(A<int, int>, A<A<int, int>, A<int, int> >)"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *symbol = cases[i][0];
        for (const char *last = &"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i]; *last; last++) {
            const bool is_first = symbol == cases[i][0];
            symbol = arena_format(&scratch, "%s%sIS%c_S%c_E", symbol, cases[i][1], *last, *last);
            if (is_first)
                ck_assert_str_eq(demangled(symbol), cases[i][2]);
        }
        ck_assert_str_eq(demangled(symbol), symbol);
    }
}
END_TEST

START_TEST(deep_symbols_do_not_exhaust_the_stack)
{
    static const char *const pieces[] = {"P", "1AI", "F", "Z", "DTng"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        struct buffer symbol = {0};
        buffer_add_text(&symbol, "_ZW1M1f");
        for (size_t length = 8000; length < 1000000; length *= 100) {
            while (symbol.count < length)
                buffer_add_text(&symbol, pieces[i]);
            ck_assert(text_same(demangled(buffer_text(&symbol)), symbol.items));
        }
        free(symbol.items);
    }
}
END_TEST

START_TEST(newer_manglings_are_spelled_like_the_older)
{
    ASSERT_ROWS(demangled, {"_ZW1M1mv", "m@M()"}, {"_ZW1M1mv.resume", "m@M() [clone .resume]"},
                {"_ZN4shop5weighIiQ5smallIT_EEEiS1_", "int shop::weigh<int>(T)"},
                {"_Z1fITk1C1AI1BIiEEEvDn", "void f<A<B<int> > >(decltype(nullptr))"},
                {"_Z1fITk1CZ2govEUliE0_Evv", "void f<go()::{lambda(int)#2}>()"},
                {"_ZrsITk1CiEv1A", "void operator>><int>(A)"}, {"_ZlsITk1CiEv1A", "void operator<< <int>(A)"},
                {"_ZNH1A1fES_", "A::f(this A)"});
    ASSERT_ROWS(groups_of, {"void a::f<int>(int) requires b::C<T>", "a::f<$> | a | a"},
                {"a::B<int>::friend f(int) requires C<T>", "a::B<$>::friend f | a::B<int> | a"},
                {"a::B@M::f(int)", "a::B@M::f | a::B@M | a"});
}
END_TEST

static const char *identity_of(const char *symbol)
{
    return arena_copy(&scratch, symbol, symbol_identity(slice_of(symbol)).length);
}

START_TEST(numbered_copies_of_a_function_are_that_function)
{
    ASSERT_ROWS(identity_of, {"_ZL1fi.llvm.123", "_ZL1fi"}, {"f.__uniq.99.llvm.1", "f"},
                {"_Z1fv.12", "_Z1fv"}, {"f.constprop.0.isra.0", "f"}, {"_Z1fv.resume", "_Z1fv.resume"},
                {"f2", "f2"}, {".1", ".1"}, {"__cxx_global_var_init.1", "__cxx_global_var_init.1"},
                {".llvm.1", ".llvm.1"}, {"", ""});
}
END_TEST

START_TEST(msvc_symbols_give_their_qualified_names)
{
    ASSERT_ROWS(demangled, {"?go@ns@@YAHH@Z", "ns::go"}, {"??0Box@ns@@QEAA@XZ", "ns::Box::Box"},
                {"??1?$Vec@H@ns@@QEAA@XZ", "ns::Vec<...>::~Vec"}, {"??6ns@@YAXUA@0@H@Z", "ns::operator<<"},
                {"??$push@H@?$Vec@PEAVBox@ns@@$0BA@@ns@@QEAAXH@Z", "ns::Vec<...>::push<...>"},
                {"?run@?$Call@$$A6AXH_N@Z@@QEAAXXZ", "Call<...>::run"}, {"?a@b@0@YAXXZ", "a::b::a"},
                {"?f@?A0x1234ABCD@@YAXXZ", "(anonymous namespace)::f"},
                {"??R<lambda_1>@?0??go@@YAXXZ@QEBA?A?<auto>@@XZ", "go()::{lambda_1}::operator()"},
                {"??$call@V<lambda_1>@?0??go@@YAXXZ@@ns@@YAXXZ", "ns::call<...>"}, {"?", "?"},
                {"?f@5@YAXXZ", "?f@5@YAXXZ"}, {"??$f@V", "??$f@V"}, {"??__Ex@@YAXXZ", "??__Ex@@YAXXZ"});
}
END_TEST

START_TEST(front_end_names_are_grouped)
{
    ASSERT_ROWS(groups_of, {"main", "main | (global) | (global)"}, {"", " | (global) | (global)"},
                {"ns::Vec<int>::push<a::B>", "ns::Vec<$>::push<$> | ns::Vec<int> | ns"},
                {"ns::v1::Vec<int, ns::v1::Alloc<int> >", "ns::v1::Vec<$> | ns::v1 | ns"},
                {"V<void (*)(int)>::~V", "V<$>::~V | V<void (*)(int)> | V<$>"},
                {"Ch<'<'>::f", "Ch<$>::f | Ch<'<'> | Ch<$>"},
                {"Ch<'\\'', '>', '('>::f", "Ch<$>::f | Ch<'\\'', '>', '('> | Ch<$>"},
                {"S<F<4>{\"a>b\"}>::f", "S<$>::f | S<F<4>{\"a>b\"}> | S<$>"},
                {"C<(lambda at it's (x86)/a>b.cpp:9:19)>::f",
                 "C<$>::f | C<(lambda at it's (x86)/a>b.cpp:9:19)> | C<$>"},
                {"n::(unnamed struct at C:\\n.cpp:3:1)", "n::(unnamed struct at C:\\n.cpp:3:1) | n | n"},
                {"go(int)::(anonymous class)::operator()<int>",
                 "go()::(anonymous class)::operator()<$> | go(int)::(anonymous class) | go()"},
                {"go()::(lambda)::operator()", "go()::(lambda)::operator() | go()::(lambda) | go()"},
                {"(anonymous namespace)::X",
                 "(anonymous namespace)::X | (anonymous namespace) | (anonymous namespace)"},
                {"-[Shape drawIn:with:]", "-[Shape drawIn:with:] | (global) | (global)"});
}
END_TEST

START_TEST(operators_are_not_brackets)
{
    static const char *const operators[] = {"<",  "<<",  "<=",     "<<=",    "<=>",    ">",      ">>",
                                            ">=", ">>=", "->",     "->*",    "()",     "[]",     "*",
                                            "&",  ",",   " new[]", " int *", " ns::T", "\"\"_km"};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        static const char *const endings[][2] = {{"", ""},
                                                 {"<char>", "<$>"},
                                                 {"<>", "<$>"},
                                                 {"(int) const", ""},
                                                 {"<(lambda at a.cpp:1:2)>", "<$>"}};
        for (size_t j = 0; j < COUNT_OF(endings); j++)
            ck_assert_str_eq(
                groups_of(arena_format(&scratch, "V<int>::operator%s%s", operators[i], endings[j][0])),
                arena_format(&scratch, "V<$>::operator%s%s | V<int> | V<$>", operators[i], endings[j][1]));
        const char *holder = arena_format(&scratch, "Call<&A::operator%s>", operators[i]);
        ck_assert_str_eq(groups_of(arena_format(&scratch, "%s::f", holder)),
                         arena_format(&scratch, "Call<$>::f | %s | Call<$>", holder));
    }
}
END_TEST

START_TEST(demangled_names_lose_their_types)
{
    ASSERT_ROWS(
        groups_of, {"int ns::twice<int>(int)", "ns::twice<$> | ns | ns"},
        {"std::vector<int> const& a::B<c::D>::f<int>(e::F) const &&", "a::B<$>::f<$> | a::B<c::D> | a"},
        {"go(int)::{lambda(a::B)#1}::operator()(a::B) const",
         "go()::{lambda()#1}::operator() | go(int)::{lambda(a::B)#1} | go()"},
        {"A::f() const::{unnamed type#1}::g()",
         "A::f()::{unnamed type#1}::g | A::f() const::{unnamed type#1} | A"},
        {"a::B (anonymous namespace)::f<int>()",
         "(anonymous namespace)::f<$> | (anonymous namespace) | (anonymous namespace)"},
        {"A::name[abi:cxx11]() const [clone .cold]", "A::name | A | A"},
        {"non-virtual thunk to A::~A()", "A::~A | A | A"},
        {"A::operator std::vector<int>() const", "A::operator std::vector<$> | A | A"},
        {"A::operator void (*)(int)() const", "A::operator void (*)(int) | A | A"},
        {"bool a::operator< <char>(b::C)", "a::operator<<$> | a | a"},
        {"a::operator<<((anonymous namespace)::X&)", "a::operator<< | a | a"},
        {"operator new(unsigned long)", "operator new | (global) | (global)"},
        {"decltype (({parm#1}->x)()) a::f<int>(int)", "a::f<$> | a | a"},
        {"decltype(auto) a::f<int>(int)", "a::f<$> | a | a"},
        {"std::enable_if<(1)<(2), void>::type a::f<1>()", "a::f<$> | a | a"},
        {"std::enable_if<((1)>(2))&&((3)>=(4)), void>::type a::f<1>()", "a::f<$> | a | a"},
        {"void (*a::f<int>(int))(char)", "a::f<$> | a | a"});
}
END_TEST

START_TEST(paths_are_found_before_positions)
{
    ASSERT_ROWS(paths_in, {"std::map<int, std::vector<std::pair<long, a::b::c>>>::find", ""},
                {"f<(lambda at a.cpp:9:19), (unnamed struct at ../b c.h:1:2)>", "[a.cpp][../b c.h]"},
                {"f<(lambda at C:\\Program Files (x86)\\look at\\a.h:9:19)>",
                 "[C:\\Program Files (x86)\\look at\\a.h]"},
                {"a.h:2:1 <Spelling=b.h:3:4>", "[a.h][b.h]"}, {"<a.h:4:34, col:38>", "[a.h]"},
                {"<a.h:4:34, line:5:1>", "[a.h]"}, {"<a.h:4:34 <Spelling=line:1:2>, b.h:5:1>", "[a.h][b.h]"},
                {"a.h:2:1 <Spelling=<scratch space>:3:4>", "[a.h]"}, {"<<invalid sloc>>", ""},
                {"at:1:2.d/a.h:3:4", "[at:1:2.d/a.h]"});
    for (int padding = 0; padding < 100; padding++)
        ck_assert_str_eq(paths_in(arena_format(&scratch, "f<%*s(lambda at a:1:2)>", padding, "")), "[a]");
}
END_TEST

START_TEST(megabytes_of_any_piece_take_one_pass)
{
    static const char *const pieces[] = {"a<",  "(",         "(lambda at ", "(lambda ", ":1:2 ", "'",
                                         "a::", "operator<", "V?$a@",       "[",        "() "};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        struct buffer name = {0};
        buffer_add_text(&name, "n::f<");
        while (name.count < 4 << 20)
            buffer_add_text(&name, pieces[i]);
        ck_assert(text_starts(groups_of(buffer_text(&name)), "n::f<$>"));
        ck_assert_uint_lt(strlen(paths_in(name.items)), 10);
        memcpy(name.items, "??$f@", strlen("n::f<"));
        ck_assert(text_same(demangled(name.items), name.items));
        free(name.items);
    }
}
END_TEST

SUITE("symbol", deep_symbols_do_not_exhaust_the_stack, newer_manglings_are_spelled_like_the_older,
      numbered_copies_of_a_function_are_that_function, only_mangled_symbols_are_demangled,
      symbol_that_would_explode_stays_as_it_is, msvc_symbols_give_their_qualified_names,
      front_end_names_are_grouped, operators_are_not_brackets, demangled_names_lose_their_types,
      paths_are_found_before_positions, megabytes_of_any_piece_take_one_pass)
