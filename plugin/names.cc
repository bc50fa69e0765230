#include "names.h"

// NOLINTBEGIN(misc-no-recursion): names nest, and print_node() bounds the depth.
namespace buildtally
{

struct printer {
    char *out;
    size_t length;
    int depth;
    int nodes;
};

static void print_node(printer *to, tree node);

static bool is_exhausted(const printer *to)
{
    return to->length > NAME_MAX_BYTES / 2 || to->depth > 48 || to->nodes > 2000;
}

static void print_text(printer *to, const char *text)
{
    while (*text && to->length < NAME_MAX_BYTES - 1)
        to->out[to->length++] = *text++;
}

static void print_integer(printer *to, tree constant)
{
    unsigned HOST_WIDE_INT value = TREE_INT_CST_LOW(constant);
    if (TREE_CODE(TREE_TYPE(constant)) == BOOLEAN_TYPE) {
        print_text(to, value ? "true" : "false");
        return;
    }
    if (!TYPE_UNSIGNED(TREE_TYPE(constant)) && static_cast<HOST_WIDE_INT>(value) < 0) {
        print_text(to, "-");
        value = -value;
    }
    char digits[24] = "";
    char *first = &digits[sizeof digits - 1];
    do
        *--first = static_cast<char>('0' + value % 10);
    while (value /= 10);
    print_text(to, first);
}

/* One item of a list that starts at `list_start`. False once the list has been cut short. */
static bool print_item(printer *to, size_t list_start, tree item)
{
    const bool has_room = !is_exhausted(to);
    if (to->length > list_start)
        print_text(to, ", ");
    if (has_room)
        print_node(to, item);
    else
        print_text(to, "...");
    return has_room;
}

static bool print_arguments(printer *to, size_t list_start, tree arguments, int count, bool is_in_pack)
{
    for (int i = 0; i < count; i++) {
        tree argument = TREE_VEC_ELT(arguments, i);
        tree pack =
            argument && !is_in_pack && ARGUMENT_PACK_P(argument) ? ARGUMENT_PACK_ARGS(argument) : nullptr;
        if (pack ? !print_arguments(to, list_start, pack, TREE_VEC_LENGTH(pack), true)
                 : !print_item(to, list_start, argument))
            return false;
    }
    return true;
}

/* Nothing for a plain member of a class template, whose arguments are its class's. */
static void print_template_arguments(printer *to, tree info)
{
    if (!info || TREE_CODE(TI_TEMPLATE(info)) != TEMPLATE_DECL || !PRIMARY_TEMPLATE_P(TI_TEMPLATE(info)))
        return;
    tree arguments = TI_ARGS(info);
    if (TMPL_ARGS_HAVE_MULTIPLE_LEVELS(arguments))
        arguments = TREE_VEC_ELT(arguments, TREE_VEC_LENGTH(arguments) - 1);
    /* Default arguments are printed too: whether GCC knows them as such depends on how the unit first
     * spelled the type, and one instance must have one name in all units. */
    print_text(to, "<");
    print_arguments(to, to->length, arguments, TREE_VEC_LENGTH(arguments), false);
    print_text(to, ">");
}

static void print_scope(printer *to, tree scope)
{
    while (scope && TREE_CODE(scope) == NAMESPACE_DECL && DECL_NAMESPACE_INLINE_P(scope) &&
           to->nodes++ < NAME_MAX_BYTES)
        scope = DECL_CONTEXT(scope);
    if (!scope || TREE_CODE(scope) == TRANSLATION_UNIT_DECL)
        return;
    print_node(to, scope);
    print_text(to, TREE_CODE(scope) == FUNCTION_DECL ? "()::" : "::");
}

static void print_identifier(printer *to, tree name, const char *otherwise)
{
    if (name && TREE_CODE(name) == TYPE_DECL)
        name = DECL_NAME(name);
    print_text(to, name && !IDENTIFIER_ANON_P(name) ? IDENTIFIER_POINTER(name) : otherwise);
}

static void print_declaration(printer *to, tree declaration)
{
    tree name = DECL_NAME(declaration);
    tree scope = DECL_CONTEXT(declaration);
    print_scope(to, scope);
    if (name && IDENTIFIER_CDTOR_P(name) && scope && TYPE_P(scope)) {
        print_text(to, IDENTIFIER_DTOR_P(name) ? "~" : "");
        print_identifier(to, TYPE_NAME(scope), "(unnamed)");
    } else if (name && IDENTIFIER_CONV_OP_P(name)) {
        print_text(to, "operator ");
        print_node(to, TREE_TYPE(name));
    } else {
        print_identifier(to, name, TREE_CODE(declaration) == NAMESPACE_DECL ? "(anonymous namespace)" : "?");
    }
    if (TREE_CODE(declaration) == FUNCTION_DECL && DECL_LANG_SPECIFIC(declaration))
        print_template_arguments(to, DECL_TEMPLATE_INFO(declaration));
}

/* `declarator` is what stands between the result and the parameters, such as "(*)". */
static void print_function_type(printer *to, tree type, const char *declarator)
{
    print_node(to, TREE_TYPE(type));
    print_text(to, " ");
    print_text(to, declarator);
    print_text(to, "(");
    const size_t list_start = to->length;
    for (tree rest = TYPE_ARG_TYPES(type); rest && !VOID_TYPE_P(TREE_VALUE(rest)); rest = TREE_CHAIN(rest))
        if (!print_item(to, list_start, TREE_VALUE(rest)))
            break;
    print_text(to, ")");
}

static void print_pointer(printer *to, tree type)
{
    const bool is_pointer = TREE_CODE(type) == POINTER_TYPE;
    if (FUNC_OR_METHOD_TYPE_P(TREE_TYPE(type))) {
        print_function_type(to, TREE_TYPE(type), is_pointer ? "(*)" : "(&)");
        return;
    }
    print_node(to, TREE_TYPE(type));
    print_text(to, is_pointer ? " *" : TYPE_REF_IS_RVALUE(type) ? " &&" : " &");
    print_text(to, TYPE_READONLY(type) ? "const" : "");
}

static void print_named_type(printer *to, tree type)
{
    print_text(to, TYPE_READONLY(type) ? "const " : "");
    print_text(to, TYPE_VOLATILE(type) ? "volatile " : "");
    type = TYPE_MAIN_VARIANT(type); /* Not a typedef's name. */
    if (OVERLOAD_TYPE_P(type))
        print_scope(to, TYPE_CONTEXT(type));
    const bool is_class = CLASS_TYPE_P(type) && TYPE_LANG_SPECIFIC(type);
    const char *unnamed = TREE_CODE(type) == NULLPTR_TYPE ? "std::nullptr_t" : "(unnamed)";
    print_identifier(to, TYPE_NAME(type), is_class && CLASSTYPE_LAMBDA_EXPR(type) ? "(lambda)" : unnamed);
    if (is_class)
        print_template_arguments(to, CLASSTYPE_TEMPLATE_INFO(type));
}

static void print_type(printer *to, tree type)
{
    if (TYPE_PTRMEMFUNC_P(type)) {
        print_node(to, TREE_TYPE(TYPE_FIELDS(type)));
    } else if (POINTER_TYPE_P(type)) {
        print_pointer(to, type);
    } else if (FUNC_OR_METHOD_TYPE_P(type)) {
        print_function_type(to, type, "");
    } else if (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == VECTOR_TYPE) {
        print_node(to, TREE_TYPE(type));
        print_text(to, TREE_CODE(type) == ARRAY_TYPE ? "[]" : " __vector");
    } else {
        print_named_type(to, type);
    }
}

static void print_node(printer *to, tree node)
{
    to->nodes++;
    to->depth++;
    if (!node || to->depth > 64 || to->nodes > 4000)
        print_text(to, "...");
    else if (TYPE_P(node))
        print_type(to, node);
    else if (DECL_P(node))
        print_declaration(to, node);
    else if (TREE_CODE(node) == INTEGER_CST)
        print_integer(to, node);
    else if (TREE_CODE(node) == ADDR_EXPR || CONVERT_EXPR_P(node))
        print_node(to, TREE_OPERAND(node, 0));
    else
        print_text(to, "?");
    to->depth--;
}

size_t name_print(tree class_or_function, char *out)
{
    printer to = {out, 0, 0, 0};
    print_node(&to, class_or_function);
    out[to.length] = '\0';
    return to.length;
}

} // namespace buildtally
// NOLINTEND(misc-no-recursion)
