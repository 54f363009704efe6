#include "race/machine/stopwatch.h"

extern "C" {
#include "base/os/clock.h"
}

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

// Without a CPU clock, Google Benchmark is given the laps' time, which it calls manual timing.
struct stopwatch {
    benchmark::State *state;
    int64_t lap_start_ns, laps_ns;
};

namespace {

struct Job {
    void (*body)(stopwatch *, void *);
    void *context;
    int runs;
};

// One benchmark stays registered and runs whatever is here: the cost of a call grows with the
// number registered.
Job current_job;

void run_current_job(benchmark::State &state) {
    while (state.KeepRunning()) {
        stopwatch handle{&state, has_cpu_clocks ? 0 : wall_nanoseconds(), 0};
        current_job.body(&handle, current_job.context);
        if (!has_cpu_clocks) {
            stopwatch_pause(&handle);
            state.SetIterationTime(static_cast<double>(handle.laps_ns) * 1e-9);
        }
        current_job.runs++;
    }
}

class Collector : public benchmark::BenchmarkReporter {
  public:
    bool ReportContext(const Context & /*context*/) override {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            double wall_ns = run.real_accumulated_time * 1e9;
            time = {wall_ns, has_cpu_clocks ? run.cpu_accumulated_time * 1e9 : wall_ns};
        }
    }

    elapsed time{};
};

bool register_benchmark() {
    // Spelled out, since BENCHMARK_* variables in the environment would set them otherwise.
    std::vector<std::string> flags = {
        "cacheduel",        "--benchmark_list_tests=false", "--benchmark_min_warmup_time=0",
        "--benchmark_out=", "--benchmark_perf_counters=",   "--v=0"};
    std::vector<char *> arguments;
    arguments.reserve(flags.size());
    for (std::string &flag : flags) {
        arguments.push_back(flag.data());
    }
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
    auto *registered = benchmark::RegisterBenchmark("sample", run_current_job);
    registered->Iterations(1)->Repetitions(1);
    if (!has_cpu_clocks) {
        registered->UseManualTime();
    }
    return true;
}

} // namespace

bool stopwatch_time(void (*body)(stopwatch *, void *), void *context, elapsed *elapsed) {
    static const bool registered = register_benchmark();
    current_job = {body, context, 0};
    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector, "sample");
    *elapsed = collector.time;
    return registered && current_job.runs == 1;
}

void stopwatch_pause(stopwatch *stopwatch) {
    if (has_cpu_clocks) {
        stopwatch->state->PauseTiming();
    } else {
        stopwatch->laps_ns += wall_nanoseconds() - stopwatch->lap_start_ns;
    }
}

void stopwatch_resume(stopwatch *stopwatch) {
    if (has_cpu_clocks) {
        stopwatch->state->ResumeTiming();
    } else {
        stopwatch->lap_start_ns = wall_nanoseconds();
    }
}

bool stopwatch_start_up(void) {
    elapsed ignored{};
    return stopwatch_time([](stopwatch *, void *) {}, nullptr, &ignored);
}
