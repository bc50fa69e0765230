#include "model/language.h"

#include "buildtally/file.h"

enum file_role { FILE_OTHER, FILE_SOURCE, FILE_PREPROCESSED, FILE_HEADER, FILE_FRAGMENT };

struct file_type {
    enum language language;
    enum file_role role;
    const char *const *extensions;
};

static const struct file_type types[] = {
    {LANGUAGE_CXX, FILE_SOURCE, ANY_OF(".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CC", ".CPP")},
    {LANGUAGE_UNKNOWN, FILE_HEADER, ANY_OF(".h", ".hpp", ".hh", ".hxx", ".h++", ".H", ".cuh")},
    {LANGUAGE_C, FILE_SOURCE, ANY_OF(".c")},
    {LANGUAGE_UNKNOWN, FILE_FRAGMENT, ANY_OF(".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def")},
    {LANGUAGE_CXX, FILE_SOURCE, ANY_OF(".cppm", ".ccm", ".cxxm", ".c++m", ".ixx")},
    {LANGUAGE_OBJECTIVE_C, FILE_SOURCE, ANY_OF(".m")},
    {LANGUAGE_OBJECTIVE_CXX, FILE_SOURCE, ANY_OF(".mm", ".M")},
    {LANGUAGE_CUDA, FILE_SOURCE, ANY_OF(".cu")},
    {LANGUAGE_HIP, FILE_SOURCE, ANY_OF(".hip")},
    {LANGUAGE_C, FILE_PREPROCESSED, ANY_OF(".i")},
    {LANGUAGE_CXX, FILE_PREPROCESSED, ANY_OF(".ii")},
    {LANGUAGE_ASSEMBLY, FILE_OTHER, ANY_OF(".S", ".s", ".asm")},
};

static struct file_type type_of(const char *path)
{
    const char *extension = path + path_stem(path).length;
    for (size_t i = 0; *extension && i < COUNT_OF(types); i++)
        if (text_is_any(extension, types[i].extensions))
            return types[i];
    return (struct file_type){LANGUAGE_UNKNOWN, FILE_OTHER, NULL};
}

enum language language_of(const char *path)
{
    return type_of(path).language;
}

bool language_is_source(const char *path)
{
    return type_of(path).role == FILE_SOURCE;
}

bool language_is_header(const char *path)
{
    const enum file_role role = type_of(path).role;
    return role == FILE_HEADER || role == FILE_FRAGMENT;
}

bool language_is_compiler_input(const char *path)
{
    const enum file_role role = type_of(path).role;
    return role != FILE_OTHER && role != FILE_FRAGMENT;
}

bool language_is_other_than_cxx(const char *path)
{
    const enum language language = language_of(path);
    return language != LANGUAGE_UNKNOWN && language != LANGUAGE_CXX;
}
