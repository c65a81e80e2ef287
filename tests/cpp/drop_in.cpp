// A C++98 program for the original NMI.cpp. The exit status is 0 if both scores have their expected values.
// With INCLUDE_NMI_CPP it includes that file, and depends on its headers. Otherwise it only declares the functions.
#ifdef INCLUDE_NMI_CPP
#include "NMI.cpp"
#else
#include <algorithm>
#include <cmath>
#include <set>
#include <vector>
using namespace std;
double NMI(vector<vector<int> >&, vector<vector<int> >&);
double NMI_max(vector<vector<int> >&, vector<vector<int> >&);
#endif

// These global names would conflict with POSIX headers, or with fastonmi's names outside its namespace.
int link, pipe, read, signal, n, h, H, error, detail, Cover, Community, VI, NMI_LFK;

// Template argument deduction fails if NMI or NMI_max is overloaded.
template <typename Function>
bool has_score(Function function, vector<vector<int> >& X, vector<vector<int> >& Y, double expected) {
    return fabs(function(X, Y) - expected) < 1e-12;
}

int main() {
    const int node_ids[] = {3, 0, 1, 2, 3, 4, 5, 6, -7};
    vector<vector<int> > X, Y;
    X.push_back(vector<int>(node_ids, node_ids + 4));
    X.push_back(vector<int>(node_ids + 4, node_ids + 8));
    Y.push_back(vector<int>(node_ids + 1, node_ids + 4));
    Y.push_back(vector<int>(node_ids + 4, node_ids + 9));
    reverse(X[1].begin(), X[1].end());
    const set<int> universe(node_ids, node_ids + 9);
    // NMI_max is called first, because the original NMI.cpp requires an earlier call of NMI.
    return !(has_score(NMI_max, X, Y, 0.5487949406953986) && has_score(NMI, X, Y, 0.5618950547870412) &&
             universe.size() == 8);
}
