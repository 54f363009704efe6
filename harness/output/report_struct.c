#include "output/report_struct.h"

#include "output/struct_text.h"

static json_t *encode_line(const struct pictured_line *line) {
    static const char *const heats[] = {[HEAT_HOLE] = "hole",
                                        [HEAT_UNUSED] = "never",
                                        [HEAT_COLD] = "seldom",
                                        [HEAT_HOT] = "often"};
    json_t *segments = json_array();
    FOR_EACH(segment, line->segments) {
        json_array_append_new(
            segments,
            json_pack("{sosIss}", "name", encode_text(segment->field ? segment->field->name : NULL),
                      "bytes", (json_int_t)segment->bytes, "heat", heats[segment->heat]));
    }
    return json_pack("{sIsIso}", "offset", (json_int_t)line->offset, "lines",
                     (json_int_t)line->repeats + 1, "segments", segments);
}

static json_t *encode_field(const struct struct_result *described,
                            const struct field_result *field) {
    json_t *uses = json_array();
    FOR_EACH(system, described->systems) {
        json_array_append_new(uses, encode_text(describe_use(field, system->name).text));
    }
    return json_pack("{sososIsIso}", "name", encode_text(field->name), "type",
                     encode_text(field->type), "offset", (json_int_t)field->offset, "bytes",
                     (json_int_t)field->bytes, "uses", uses);
}

static json_t *encode_layout(const struct layout_result *layout) {
    json_t *arrays = json_array();
    FOR_EACH(array, layout->arrays) {
        json_array_append_new(arrays, encode_texts(array->fields));
    }
    return json_pack("{soso}", "variant", encode_text(layout->variant), "arrays", arrays);
}

json_t *words_for_struct(const struct struct_result *described, struct arena *arena) {
    if (!described) {
        return json_null();
    }
    json_t *lines = json_array(), *systems = json_array(), *fields = json_array(),
           *layouts = json_array();
    line_picture picture = picture_struct(described, arena);
    FOR_EACH(line, picture) {
        json_array_append_new(lines, encode_line(line));
    }
    FOR_EACH(system, described->systems) {
        json_array_append_new(systems,
                              json_pack("{soso}", "name", encode_text(system->name), "visits",
                                        encode_text(describe_visits(system).text)));
    }
    FOR_EACH(field, described->fields) {
        json_array_append_new(fields, encode_field(described, field));
    }
    FOR_EACH(layout, described->layouts) {
        json_array_append_new(layouts, encode_layout(layout));
    }
    return json_pack("{sosososososo}", "size", encode_text(describe_struct_size(described).text),
                     "kept_whole", encode_text(describe_whole_fields(described).text), "lines",
                     lines, "systems", systems, "fields", fields, "layouts", layouts);
}
