// Scores two shared covers from several threads. The exit status is 0 if every result equals the serial result.
#include <atomic>
#include <fastonmi.hpp>
#include <thread>

int main() {
    fastonmi::Cover X(100), Y(100);
    for (int node = 0; node < 2000; node++) {
        X[node / 20].push_back(-node);
        Y[(node + 3) / 20 % 100].push_back(-node);
    }
    const auto compute_score_sum = [&] { return NMI(X, Y) + NMI_max(X, Y) + fastonmi::VI(X, Y); };
    const double expected = compute_score_sum();
    std::atomic<int> mismatch_count(0);
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back([&] {
            for (int j = 0; j < 20; j++) mismatch_count += compute_score_sum() != expected;
        });
    for (std::thread& thread : threads) thread.join();
    return mismatch_count != 0;
}
