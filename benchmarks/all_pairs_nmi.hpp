// A direct implementation of NMI_max, as a reference for timing. It intersects every pair of communities once.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <vector>

inline double NMI_max(std::vector<std::vector<int>>& X, std::vector<std::vector<int>>& Y) {
    std::set<int> universe;
    for (auto* cover : {&X, &Y})
        for (std::vector<int>& community : *cover) {
            std::sort(community.begin(), community.end());
            universe.insert(community.begin(), community.end());
        }
    const double n = universe.size();
    const auto compute_term = [n](double count) { return count > 0 ? count * std::log(n / count) : 0; };
    const auto compute_entropy = [&](double size) { return compute_term(size) + compute_term(n - size); };

    std::vector<double> max_information_x(X.size()), max_information_y(Y.size());
    std::vector<int> intersection;
    for (std::size_t i = 0; i < X.size(); i++)
        for (std::size_t j = 0; j < Y.size(); j++) {
            intersection.clear();
            std::set_intersection(X[i].begin(), X[i].end(), Y[j].begin(), Y[j].end(), std::back_inserter(intersection));
            const double size_x = X[i].size(), size_y = Y[j].size(), overlap = intersection.size();
            const double agreement = compute_term(overlap) + compute_term(n - size_x - size_y + overlap);
            const double disagreement = compute_term(size_x - overlap) + compute_term(size_y - overlap);
            if (agreement < disagreement) continue;
            const double information = compute_entropy(size_x) + compute_entropy(size_y) - agreement - disagreement;
            max_information_x[i] = std::max(max_information_x[i], information);
            max_information_y[j] = std::max(max_information_y[j], information);
        }

    double entropy_x = 0, entropy_y = 0, information_sum = 0;
    for (const std::vector<int>& community : X) entropy_x += compute_entropy(community.size());
    for (const std::vector<int>& community : Y) entropy_y += compute_entropy(community.size());
    for (double information : max_information_x) information_sum += information;
    for (double information : max_information_y) information_sum += information;
    return information_sum / 2 / std::max(entropy_x, entropy_y);
}
