"""--tolerance lets rounding through, and nothing else."""

import pytest
from driver import call, checked, duel_file, edited_starter, entries, race, read

# A fifth of the values are near zero by cancellation, and most are a marker.
VALUES = """
struct state { float values[1000], error; uint8_t flag; };
static void *create(struct cd_duel *duel) { return calloc(1, sizeof(struct state)); }
static void fill(struct state *s, float error) {
    for (volatile int i = 0; i < 1000; i++)
        s->values[i] = i >= 100 ? FLT_MAX : i % 5 ? i * (1 + error) : 50 * error;
}
static void answer(const void *state, struct cd_duel *duel) {
    const struct state *s = state;
    cd_answer_floats(duel, "values", s->values, 1000);
    cd_answer_bytes(duel, "flag", &s->flag, 1);
}
#define CASE(name, ...) \\
    static void name(void *state, struct cd_duel *d) { struct state *s = state; __VA_ARGS__; } \\
    CD_CASE(floats, name, .create = create, .frame = name, .answer = answer);
CASE(exact, fill(s, 0))
CASE(minus_zero, fill(s, 0); s->values[0] = -0.0f)
CASE(rounded, fill(s, 2 * FLT_EPSILON))
CASE(coarse, fill(s, 2e-4f))
CASE(buggy, fill(s, 0); s->values[41] += 1)
CASE(not_a_number, fill(s, 0); s->values[41] = NAN)
CASE(discrete, fill(s, 2 * FLT_EPSILON); s->flag = 1)
CASE(drifting, fill(s, cd_frame_number(d) * FLT_EPSILON))
CASE(late_bug, fill(s, cd_frame_number(d) < 70 ? 2 * FLT_EPSILON : 0.01f))
"""


def verdicts(*options):
    return checked("--add", duel_file(VALUES), "--n", "1", *options, status=1)


def passing(said):
    return {name for name, text in said.items() if text.startswith("ok")}


def test_without_it_rounding_is_named_with_the_cure():
    said = verdicts()
    assert passing(said) == {"exact", "minus_zero"}
    assert "differs only by rounding in frame 0: values[0] is " in said["rounded"]
    assert "add --tolerance" in said["rounded"]
    assert "if that is rounding, --tolerance 0.001 allows it" in said["coarse"]
    for name in ("buggy", "not_a_number", "discrete"):
        assert "wrong answer" in said[name]
        assert "rounding" not in said[name]
    assert "byte 0 of flag is 0x01, but 0x00 in exact" in said["discrete"]


@pytest.mark.parametrize(
    ("option", "more"),
    [
        (("--tolerance",), set()),
        (("--tolerance", "0.001"), {"coarse"}),
        (("--tolerance=0.1%",), {"coarse"}),
    ],
)
def test_with_it_only_rounding_passes(option, more):
    said = verdicts(*option, "floats", "--frames", "200")
    assert passing(said) == {"exact", "minus_zero", "rounded", "drifting"} | more
    assert "values[41] is 42, but 41 in exact" in said["buggy"]
    assert "wrong answer in frame 70" in said["late_bug"]
    assert "--tolerance " in said["late_bug"].partition("To repeat it")[2]


def test_timed_frames_are_checked_too_and_the_results_say_what_was_allowed():
    adding = ("--add", duel_file(VALUES))
    variants = ("--variant", "exact,rounded,drifting,late_bug")
    duel = race(*adding, *variants, "--n", "1", "--tolerance", status=1)[1]["duels"][0]
    found = entries(duel)
    assert duel["verification"]["tolerance"] == 1e-5
    assert found["exact"]["rounding"] is None
    assert 1e-7 < found["rounded"]["rounding"] < 1e-6
    assert found["late_bug"]["reason_kind"] == "wrong"
    assert "frame 70:" in found["late_bug"]["reason"]
    assert "rounding" not in found["late_bug"]["reason"]
    assert found["drifting"]["status"] == "ok"
    assert any("errors of drifting grew past the tolerance" in it for it in duel["warnings"])
    race(*adding, "--resume", status=1)
    call("analyze", "--into", "results.json", *adding)
    assert entries(read("results.json")["duels"][0])["rounded"]["cache"]


@pytest.mark.parametrize(("factor", "status"), [("1.0000001f", 0), ("1.01f", 1)])
def test_it_holds_in_a_built_in_pattern(factor, status):
    edit = (
        "#include <cacheduel/particles.h>",
        "#include <cacheduel/particles.h>\n"
        + f"#define cd_particle_advance(p, s) cd_particle_advance(p, scaled(s))\n"
        "static struct cd_particle_step scaled(struct cd_particle_step step) {"
        f" step.dt *= {factor}; return step; }}",
    )
    mine = edited_starter("particles", "mine", edit)
    race("--add", mine, "--variant", "mine,bitset", "--n", "300", "--tolerance", status=status)


@pytest.mark.parametrize("value", ["-1", "0.5", "1e", "5%%"])
def test_a_bad_value_is_refused(value):
    assert "--tolerance takes a share" in call("check", "--tolerance", value, status=2).stderr
