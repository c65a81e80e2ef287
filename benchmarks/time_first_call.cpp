// Reads two covers from the file argv[1], and prints the seconds and the result of the process's first NMI_max.
// A cover is its community count, then each community's size and members, all as binary ints.
#include <chrono>
#include <cstdio>
#include <fstream>
#include <vector>

#ifdef ALL_PAIRS
#include "all_pairs_nmi.hpp"
#else
#include <fastonmi.hpp>
#endif

static std::vector<std::vector<int>> read_cover(std::istream& stream) {
    int count = 0;
    stream.read(reinterpret_cast<char*>(&count), sizeof count);
    std::vector<std::vector<int>> cover(count);
    for (std::vector<int>& community : cover) {
        stream.read(reinterpret_cast<char*>(&count), sizeof count);
        community.resize(count);
        stream.read(reinterpret_cast<char*>(community.data()), count * sizeof(int));
    }
    return cover;
}

int main(int, char** argv) {
    std::ifstream stream(argv[1], std::ios::binary);
    std::vector<std::vector<int>> X = read_cover(stream), Y = read_cover(stream);
    const auto start_time = std::chrono::steady_clock::now();
    const double score = NMI_max(X, Y);
    const std::chrono::duration<double> duration = std::chrono::steady_clock::now() - start_time;
    std::printf("%.9f %.17g\n", duration.count(), score);
}
