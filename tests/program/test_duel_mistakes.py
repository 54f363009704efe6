"""Each mistake in a user's duel gets a message that names it."""

from pathlib import Path

import pytest
from driver import call, checked, duel_file, entries, is_sanitized, race

RIGHT = """
static void *create(struct cd_duel *duel) { return calloc(cd_size(duel), sizeof(int64_t)); }
static void frame(void *state, struct cd_duel *duel) {
    for (volatile size_t i = 0; i < cd_size(duel); i++) ((int64_t *)state)[i] += i;
}
static void answer(const void *state, struct cd_duel *duel) {
    for (size_t i = 0; i < cd_size(duel); i++)
        cd_answer_integer(duel, "sums", ((int64_t *)state)[i]);
}
CD_CASE(mine, right, .create = create, .frame = frame, .answer = answer, .destroy = free);
CD_PARAMETER(mine, walls, 0.2f, 0, 1, "walls");
"""

# The function that is changed, its body, and what is said of it.
WHILE_PLAYING = {
    "wrong": (
        "frame",
        "frame(s, d); ((int64_t *)s)[7]++;",
        "frame 0: sums[7] is 8, but 7 in right",
    ),
    "late": ("frame", "if (cd_frame_number(d) != 5) frame(s, d);", "wrong answer in frame 5"),
    "long": ("answer", 'answer(s, d); cd_answer_integer(d, "sums", 0);', "51 integers, but 50 in"),
    "renamed": ("answer", 'cd_answer_integer(d, "sum", 0);', "no answer called 'sums', but right"),
    "extra": ("answer", 'answer(s, d); cd_answer_integer(d, "x", 0);', "'x', but right does not"),
    "retyped": ("answer", 'cd_answer_bytes(d, "sums", s, 400);', "as bytes, but right gives int"),
    "mixed": ("answer", 'answer(s, d); cd_answer_bytes(d, "sums", s, 1);', "integers and as bytes"),
    "null_answer": ("answer", 'cd_answer_bytes(d, "sums", NULL, 1);', "as a null pointer"),
    "unnamed": ("answer", 'cd_answer_integer(d, "", 0);', "an answer needs a name"),
    "many_names": (
        "answer",
        "for (char n[2] = {1}; ; ++*n) cd_answer_integer(d, n, 0);",
        "at most 64 names",
    ),
    "early": ("frame", "frame(s, d); answer(s, d);", "'sums' outside its `answer` function"),
    "typo": ("frame", 'cd_parameter(d, "wals");', "parameter 'wals'; did you mean 'walls'"),
    "many_phases": ("frame", "for (char n[2] = {65}; ; ++*n) cd_phase(d, n);", "at most 11 phases"),
    "gives_up": ("create", 'cd_fail(d, "no assets");', "failed: stopped in create: no assets"),
    "declines": ("create", 'cd_skip(d, "needs a power of two");', "skipped: needs a power of two"),
    "greedy": ("create", "return malloc(-cd_size(d) / 4);", "skipped: too big: a block of"),
    "overrun": ("frame", "frame(s, d); ((volatile char *)s)[400] = 0;", "end of a 400-byte block"),
    "twice": ("destroy", "void *volatile p = s; free(p); free(p);", "bad free in destroy"),
    "middle": ("destroy", "char *volatile p = s; free(p + 16);", "bad free in destroy"),
    "trap": ("answer", "__builtin_trap();", "crashed answering after frame 0"),
    "endless": ("frame", "for (volatile int stay = 1; stay;) {}", "hung in frame 0"),
}
SIGNATURES = {
    "create": "void *{}(struct cd_duel *d)",
    "frame": "void {}(void *s, struct cd_duel *d)",
    "answer": "void {}(const void *s, struct cd_duel *d)",
    "destroy": "void {}(void *s)",
}


def case(name, function, body, pattern="mine"):
    functions = {"create": "create", "frame": "frame", "answer": "answer", "destroy": "free"}
    functions[function] = f"{name}_{function}"
    fields = ", ".join(f".{key} = {value}" for key, value in functions.items())
    definition = f"static {SIGNATURES[function].format(functions[function])} {{ {body} }}\n"
    return definition + f"CD_CASE({pattern}, {name}, {fields});\n"


def test_each_fault_of_a_case_is_named_and_costs_only_that_case():
    cases = "".join(case(name, *fault[:2]) for name, fault in WHILE_PLAYING.items())
    said = checked("--add", duel_file(RIGHT + cases), "--n=50", "--frame-limit=50ms", status=1)
    assert said.pop("right") == "ok in 1 trial"
    assert {name: text for name, text in said.items() if WHILE_PLAYING[name][2] not in text} == {}


@pytest.mark.skipif(is_sanitized(), reason="a sanitizer ends the process in its own way")
def test_a_crash_without_a_state_says_so():
    source = duel_file(RIGHT + case("stateless", "create", "return NULL;"))
    assert "its state is NULL" in checked("--add", source, "--n", "9", status=1)["stateless"]


@pytest.mark.parametrize("prepare", ["NULL", "frame"])
def test_a_frame_that_the_compiler_removed_is_not_ranked(prepare):
    source = duel_file(f"""{RIGHT}
static float sum(const int64_t *values, struct cd_duel *duel) {{
    float total = 0;
    cd_phase(duel, "sum");
    for (size_t i = 0; i < cd_size(duel); i++) total += values[i];
    return total;
}}
static void dropped(void *state, struct cd_duel *duel) {{ sum(state, duel); }}
static void kept(void *state, struct cd_duel *duel) {{ cd_keep(&(float){{sum(state, duel)}}); }}
static void seldom(void *state, struct cd_duel *duel) {{
    for (int i = 0; i < 99 && cd_frame_number(duel) % 99 == 98; i++) kept(state, duel);
}}
CD_CASE(mine, dropped, .create = create, .prepare = {prepare}, .frame = dropped);
CD_CASE(mine, kept, .create = create, .prepare = {prepare}, .frame = kept);
CD_CASE(mine, seldom, .create = create, .prepare = {prepare}, .frame = seldom);
""")
    said = checked("--add", source, "--n", "900")
    assert "skipped: not ranked: its frame takes no longer than an empty one" in said["dropped"]
    assert "cd_keep" in said["dropped"]
    assert [said[name].split(":")[0] for name in ("kept", "seldom")] == ["unverified"] * 2


def test_a_reference_that_does_not_repeat_itself_gets_the_blame():
    pointer = 'cd_answer_bytes(d, "state", &s, sizeof s);'
    source = (
        RIGHT + case("a", "answer", pointer, "pointers") + case("b", "answer", pointer, "pointers")
    )
    source = source.replace(
        "CD_CASE(pointers, b, .create = create", "CD_CASE(pointers, b, .create = far"
    )
    source = (
        "static void *far(struct cd_duel *d) { return (char *)calloc(cd_size(d) + 1, 8) + 8; }"
        + source
    )
    said = checked("pointers", "--add", duel_file(source), "--n", "9", status=1)
    assert "the reference does not repeat its own answers" in said["b"]
    assert "pointers" in said["b"]


def test_an_answer_that_changes_the_state_is_named():
    source = RIGHT + case("a", "answer", "answer(s, d); ++*(int64_t *)s;", "eager")
    done = call("check", "eager", "--add", duel_file(source), "--n", "9", status=1)
    assert "it must not change the state" in done.stdout
    assert "eager has only one case" in done.stderr


def test_a_leak_in_every_frame_and_a_case_that_quits_while_timed_are_noticed():
    leaky = case("leaky", "frame", "frame(s, d); cd_keep(malloc(100));")
    quitter = case("quitter", "frame", "if (cd_frame_number(d) < 60) frame(s, d);")
    duel = race("--add", duel_file(RIGHT + leaky + quitter), "--n", "900", status=1)[1]["duels"][0]
    assert any("leaky holds 100 B more after every frame" in text for text in duel["warnings"])
    assert entries(duel)["quitter"]["reason_kind"] == "wrong"
    assert "frame 60:" in entries(duel)["quitter"]["reason"]


def test_openmp_without_its_flag_is_named():
    parallel = case("parallel", "frame", "\n#pragma omp parallel\n{}\nframe(s, d);")
    done = call("check", "--add", duel_file(RIGHT + parallel), "--n", "9")
    assert "add --cflags -fopenmp" in done.stderr


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("CD_CASE(mine, idle, .create = create);", "idle has no .frame"),
        ("CD_CASE(mine, right, .frame = frame);", "cd_case_mine_right"),
        ("CD_CASE(particles, a, .frame = frame);", "particles is a built-in pattern"),
        ("CD_CASE(mine, 2d, .frame = frame);", "C identifier"),
        (
            'CD_PARAMETER(mien, a, 1, 0, 2, "");',
            "mien, which has no CD_CASE. There are cases of mine",
        ),
        ('CD_DUEL(mien, .item = "a");', "mien, which has no CD_CASE"),
        ('CD_PARAMETER(mine, a, 0, 1, 2, "");', "The order is default, least, most"),
        ('CD_PARAMETER(mine, a, 0, 0, INFINITY, "");', "finite numbers"),
        ('CD_INTEGER_PARAMETER(mine, a, 0.5, 0, 2, "");', "whole numbers"),
        ('CD_PARAMETER(mine, n, 1, 0, 2, "");', "read it with cd_size"),
        ('CD_PARAMETER(mine, heap, 1, 0, 2, "");', "every pattern has a parameter called heap"),
        ('CD_PARAMETER(mine, threads, 1, 0, 2, "");', "threads must be from 1"),
        ("".join(f'CD_PARAMETER(mine, a{i}, 0, 0, 1, "");' for i in range(11)), "at most 11 param"),
        ("CD_DUEL(mine, .least_size = 9, .most_size = 8);", "no size fits"),
        ("static int t; CD_VARIANT(mine, other, t, .kind = CD_USER);", "with CD_CASE, not"),
        ("__attribute__((constructor)) void f(void) { __builtin_trap(); }", "its globals"),
        ("void tick(); CD_CASE(mine, engine, .frame = tick);", "tick; name its source"),
    ],
)
def test_a_file_that_cannot_be_entered_says_why(line, complaint):
    assert complaint in call("check", "--add", duel_file(RIGHT + line), status=2).stderr


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ("A(int); void frame() {}", "constructor that takes a cd_duel *"),
        ("void frame() {} void prepare(cd_duel &) {}", "member functions that take a cd_duel *"),
        ("void run() {}", "frame"),
    ],
)
def test_a_class_of_the_wrong_shape_does_not_compile(members, complaint):
    source = duel_file(f"struct A {{ {members} }}; CD_CLASS(mine, a, A);", "a.cpp")
    assert complaint in call("check", "--add", source, status=2).stderr


def test_a_file_as_windows_saves_it_works_or_is_named():
    text = Path(duel_file(RIGHT)).read_text().replace("\n", "\r\n")
    Path("mine.c").write_bytes(text.encode("utf-8-sig"))
    assert checked("--add", "mine.c", "--n", "9") == {"right": "ok in 1 trial"}
    Path("mine.c").write_bytes(text.encode("utf-16"))
    assert "saved as UTF-16" in call("check", "--add", "mine.c", status=2).stderr
