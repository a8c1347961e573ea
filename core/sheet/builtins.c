#include "sheet/builtins.h"

const ClewBuiltinGroup clew_builtin_groups[] = {
    {"Nodes", clew_selectors},           {"Attributes", clew_attributes},
    {"Lists", clew_list_functions},      {"Numbers", clew_number_functions},
    {"Sets", clew_set_functions},        {"Control", clew_control_functions},
    {"Order", clew_order_functions},     {"Stacks", clew_stack_functions},
    {"Machine", clew_machine_functions}, {NULL, NULL},
};

const ClewBuiltin *clew_builtin_find(const char *name) {
    for (const ClewBuiltinGroup *group = clew_builtin_groups; group->title; group++)
        for (const ClewBuiltin *builtin = group->rows; builtin->name; builtin++)
            if (g_ascii_strcasecmp(builtin->name, name) == 0)
                return builtin;
    return NULL;
}
