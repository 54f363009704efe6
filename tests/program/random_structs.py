"""Seeded random structs, with systems that use them, as C source."""

import random

INTEGERS = ("uint8_t", "int8_t", "int16_t", "uint32_t", "int64_t", "bool", "enum mood")
REALS = ("float", "float", "double")


class Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        self.definitions = ["enum mood { CALM, ANGRY, AFRAID };"]
        self.types = {}  # by path, for each value that a system can use
        self.wholes = []  # paths of nested structs

    def name(self):
        self.count += 1
        return f"f{self.count}"

    def value(self, prefix, types=INTEGERS + REALS):
        name, kind = self.name(), self.random.choice(types)
        self.types[prefix + name] = kind
        return f"{kind} {name};"

    def array(self, prefix, _depth):
        name, kind = self.name(), self.random.choice(("float", "uint8_t", "int16_t"))
        length = self.random.randint(1, 30)
        self.types[f"{prefix}{name}[{self.random.randrange(length)}]"] = kind
        return f"{kind} {name}[{length}];"

    def bits(self, prefix, _depth):
        members = []
        for _ in range(self.random.randint(1, 4)):
            name = self.name()
            kind, width = self.random.choice((("unsigned", 32), ("int", 32), ("uint64_t", 64)))
            self.types[prefix + name] = kind
            members.append(f"{kind} {name} : {self.random.randint(2, width - 1)};")
            members += ["unsigned : 3;"] * (self.random.random() < 0.2)
        return " ".join(members)

    def union(self, prefix, depth):
        name = self.random.choice(("", self.name()))
        inner = f"{prefix}{name}." if name else prefix
        values = [self.value(inner, INTEGERS[:5]) for _ in range(2)]
        return f"union {{ {' '.join(values)} struct {{ {self.bits(inner, depth)} }}; }} {name};"

    def nested(self, prefix, depth):
        name, tag = self.name(), self.name()
        members = self.members(f"{prefix}{name}.", self.random.randint(1, 4), depth + 1)
        self.definitions.append(f"typedef struct {{ {members} }} {tag}_t;")
        self.wholes.append(prefix + name)
        return f"{tag}_t {name};"

    def anonymous(self, prefix, depth):
        return f"struct {{ {self.members(prefix, 2, depth + 1)} }};"

    def aligned(self, prefix, _depth):
        return f"alignas({self.random.choice((8, 16, 32))}) {self.value(prefix)}"

    def pointer(self, _prefix, _depth):
        return self.random.choice(("const char *{};", "void (*{})(int);")).format(self.name())

    def members(self, prefix, count, depth=0):
        kinds = [self.array, self.bits, self.union, self.aligned, self.pointer]
        kinds += [self.nested, self.nested, self.anonymous] * (depth < 2)
        kinds += [lambda prefix, _: self.value(prefix)] * 6
        return "\n".join(self.random.choice(kinds)(prefix, depth) for _ in range(count))

    def assignment(self, item, path, number):
        kind = self.types[path]
        fitted = f"({number}) * 0.5f" if kind in REALS else f"({number}) % 3"
        return f"{item}->{path} = ({kind})({fitted});"

    def statement(self, items):
        item, other = self.random.choice(items), self.random.choice(items)
        target, source, condition = (self.random.choice(list(self.types)) for _ in range(3))
        if self.wholes and self.random.random() < 0.1:
            whole = self.random.choice(self.wholes)
            return f"{items[0]}->{whole} = {items[-1]}->{whole};"
        text = self.assignment(item, target, f"((uint64_t)(int64_t){other}->{source} + 1) % 100")
        return f"if ((*{other}).{condition}) {text}" if self.random.random() < 0.3 else text

    def systems(self):
        fill = [self.assignment("u", it, f"(i + {k}) % 7") for k, it in enumerate(self.types)]
        lines = [f"CD_FILL(u, i) {{ {' '.join(fill)} }}"]
        for number in range(self.random.randint(2, 5)):
            macro, items = self.random.choice(
                (
                    ("CD_EACH(s{}, a)", "a"),
                    ("CD_SOME(s{}, a, 0.3)", "a"),
                    ("CD_PAIRS(s{}, a, b, 1)", "ab"),
                )
            )
            body = (self.statement(items) for _ in range(self.random.randint(1, 5)))
            lines.append(f"{macro.format(number)} {{\n" + "\n".join(body) + "\n}")
        return "\n".join(lines)


def random_struct(seed):
    """Returns a header that defines struct thing, and a file of systems that includes thing.h."""
    maker = Maker(seed)
    members = maker.value("") + maker.members("", maker.random.randint(3, 16))
    header = "#pragma once\n#include <stdalign.h>\n#include <stdbool.h>\n#include <stdint.h>\n"
    header += "\n".join(maker.definitions) + f"\nstruct thing {{\n{members}\n}};\n"
    opening = '#include "thing.h"\n#define CD_STRUCT struct thing\n#include <cacheduel/layout.h>\n'
    return header, opening + maker.systems() + "\n"
