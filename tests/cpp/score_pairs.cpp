// Reads pairs of covers from standard input. A cover is its community count, then each community's size and members.
// Prints one line for each pair: NMI, NMI_max, and VI or its error message. Fails if a score changes a cover.
#include <fastonmi.hpp>

static bool read_cover(fastonmi::Cover* cover) {
    int count;
    if (std::scanf("%d", &count) != 1) return false;
    cover->assign(count, std::vector<int>());
    for (std::vector<int>& community : *cover) {
        if (std::scanf("%d", &count) != 1) return false;
        community.resize(count);
        for (int& member : community)
            if (std::scanf("%d", &member) != 1) return false;
    }
    return true;
}

int main() {
    for (fastonmi::Cover X, Y; read_cover(&X) && read_cover(&Y);) {
        const fastonmi::Cover original_x = X, original_y = Y;
        std::printf("%.17g %.17g ", NMI(X, Y), NMI_max(X, Y));
        try {
            std::printf("%.17g\n", fastonmi::VI(X, Y));
        } catch (const fastonmi::error& error) {
            std::puts(error.what());
        }
        if (X != original_x || Y != original_y) return 1;
    }
}
