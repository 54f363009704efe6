// A Box2D scene for docs/your-program.md: crates fall into a row of bins, and keep jostling.
#include <box2d/box2d.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

constexpr int bins = 40, columns = 15, rows = 10, frames = 100;
constexpr float spacing = 1.1f, bin_width = columns * spacing + 1;

void add_bin(b2World &world, float left) {
    b2BodyDef place;
    place.position.Set(left, 0);
    b2Body *bin = world.CreateBody(&place);
    b2PolygonShape part;
    part.SetAsBox(bin_width / 2, 0.5f, {bin_width / 2, -0.5f}, 0);
    bin->CreateFixture(&part, 0);
    part.SetAsBox(0.2f, rows, {0, rows}, 0);
    bin->CreateFixture(&part, 0);
}

void add_crate(b2World &world, b2Vec2 position) {
    b2BodyDef place;
    place.type = b2_dynamicBody;
    place.allowSleep = false;
    place.position = position;
    b2PolygonShape crate;
    crate.SetAsBox(0.5f, 0.5f);
    world.CreateBody(&place)->CreateFixture(&crate, 1);
}

} // namespace

int main() {
    b2World world({0, -10});
    for (int bin = 0; bin <= bins; bin++) {
        add_bin(world, float(bin) * bin_width);
    }
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            for (int bin = 0; bin < bins; bin++) {
                float x =
                    float(bin) * bin_width + float(column) * spacing + (row % 2 ? 1.15f : 0.9f);
                add_crate(world, {x, 0.6f + float(row) * spacing});
            }
        }
    }
    std::chrono::duration<double, std::milli> slowest{};
    for (int frame = 0; frame < frames; frame++) {
        auto start = std::chrono::steady_clock::now();
        world.Step(1.0f / 60, 8, 3);
        slowest = std::max<decltype(slowest)>(slowest, std::chrono::steady_clock::now() - start);
    }
    double checksum = 0;
    for (const b2Body *body = world.GetBodyList(); body; body = body->GetNext()) {
        checksum += body->GetPosition().x + 7 * body->GetPosition().y;
    }
    std::printf("checksum %.4f\nslowest frame: %.2f ms\n", checksum, slowest.count());
}
