// A second translation unit that includes NMI.cpp, to be linked with drop_in.cpp or header_api.cpp.
#include "NMI.cpp"

double compute_score_sum(vector<vector<int> >& X, vector<vector<int> >& Y) { return NMI(X, Y) + NMI_max(X, Y); }
