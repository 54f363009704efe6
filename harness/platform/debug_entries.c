#include "platform/debug_entries.h"

size_t number_of(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, attribute, &found), &number);
    return number;
}

bool follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target) {
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

bool find_child(Dwarf_Die *die, int tag, Dwarf_Die *child) {
    FOR_EACH_CHILD(*child, die) {
        if (dwarf_tag(child) == tag) {
            return true;
        }
    }
    return false;
}

Dwarf_Die declaration_of(Dwarf_Die die) {
    Dwarf_Attribute found;
    while (dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &found), &die) ||
           dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &found), &die)) {
    }
    return die;
}

/* Not dwarf_decl_file, which in some versions takes DWARF 5's file 0 for none. */
const char *file_named_by(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    const char *file =
        dwarf_hasattr(die, attribute) &&
                dwarf_getsrcfiles(dwarf_diecu(die, &unit, NULL, NULL), &files, NULL) == 0
            ? dwarf_filesrc(files, number_of(die, attribute), NULL, NULL)
            : NULL;
    return file ? file : "?";
}
