#include "race/machine/stopwatch.h"

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

struct stopwatch {
    benchmark::State *state;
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
    stopwatch handle{&state};
    while (state.KeepRunning()) {
        current_job.body(&handle, current_job.context);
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
            time = {run.real_accumulated_time * 1e9, run.cpu_accumulated_time * 1e9};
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
    stopwatch->state->PauseTiming();
}

void stopwatch_resume(stopwatch *stopwatch) {
    stopwatch->state->ResumeTiming();
}

bool stopwatch_start_up(void) {
    elapsed ignored{};
    return stopwatch_time([](stopwatch *, void *) {}, nullptr, &ignored);
}
