// Two ways to do one job. Put in your own, and race them: cacheduel run --add starter.cpp
#include <cacheduel/duel.h>
#include <vector>
struct Unit {
    float health = 0, other_fields[31] = {};
};
CD_DUEL(starter, .item = "unit"); // what cd_size counts

struct Structs {
    std::vector<Unit> units;
    explicit Structs(cd_duel *duel) : units(cd_size(duel)) { // not timed
    }
    void frame() { // timed, over and over
        for (Unit &unit : units) {
            unit.health += 0.5f;
        }
    }
    void answer(cd_duel *duel) const { // all cases must agree
        for (const Unit &unit : units) {
            cd_answer(duel, "health", unit.health);
        }
    }
};
CD_CLASS(starter, structs, Structs);

struct Array {
    std::vector<float> health;
    explicit Array(cd_duel *duel) : health(cd_size(duel)) {
    }
    void frame() {
        for (float &value : health) {
            value += 0.5f;
        }
    }
    void answer(cd_duel *duel) const {
        cd_answer(duel, "health", health);
    }
};
CD_CLASS(starter, array, Array);
