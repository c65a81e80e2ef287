// The C++ scores. The syntax is that of C++98, so that existing build commands for NMI.cpp keep working.
// Inner loops use pointers, because iterators and std::vector::operator[] are function calls at -O0.
#ifndef FASTONMI_CORE_HPP
#define FASTONMI_CORE_HPP

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "fastonmi_formulas.hpp"

namespace fastonmi {

// A vector of communities. Any int is a node ID. Empty communities are ignored, and a duplicate member counts once.
typedef std::vector<std::vector<int> > Cover;

struct error : std::runtime_error {
    explicit error(const std::string& message) : std::runtime_error("fastonmi: " + message) {}
};

namespace detail {

inline void raise_error(const std::string& message) {
#if defined(__cpp_exceptions) || defined(__EXCEPTIONS) || defined(_CPPUNWIND)
    throw error(message);
#else
    std::fprintf(stderr, "%s\n", error(message).what());
    std::abort();
#endif
}

typedef std::vector<uint32_t> IndexVector;

// Assigns consecutive indices to node IDs, in a hash table with linear probing.
class NodeIndexMap {
public:
    NodeIndexMap() : node_count(0), slot_count(0), slots(0) {}

    uint32_t get_or_insert(int node_id) {
        if (node_count == slot_count / 2) grow_table();
        Slot* slot = find_slot(node_id);
        if (!slot->index_plus_one) {
            slot->node_id = node_id;
            slot->index_plus_one = ++node_count;
        }
        return slot->index_plus_one - 1;
    }

private:
    struct Slot {
        int node_id;
        uint32_t index_plus_one;  // 0 in an empty slot
    };

    Slot* find_slot(int node_id) const {
        uint32_t hash = uint32_t(node_id) * 2654435769u;
        hash = (hash ^ (hash >> 16)) * 2654435769u;
        uint64_t index = (hash * slot_count) >> 32;
        while (slots[index].index_plus_one && slots[index].node_id != node_id) index = (index + 1) & (slot_count - 1);
        return slots + index;
    }

    void grow_table() {
        slot_count = slot_count ? 2 * slot_count : 64;
        std::vector<Slot> old_storage(static_cast<std::size_t>(slot_count));
        old_storage.swap(storage);
        slots = storage.data();
        for (std::size_t i = 0; i < old_storage.size(); i++)
            if (old_storage[i].index_plus_one) *find_slot(old_storage[i].node_id) = old_storage[i];
    }

    uint32_t node_count;
    uint64_t slot_count;  // a power of 2
    Slot* slots;
    std::vector<Slot> storage;
};

struct Community {
    const uint32_t* members;  // distinct node indices
    uint32_t size;
    double max_information;  // the mutual information with the best match so far
};

struct CommunityRange {
    Community *begin, *end;
};

// Sort communities by increasing size, with a counting sort.
inline void sort_by_size(std::vector<Community>* communities) {
    const std::vector<Community> input(*communities);
    const Community *const begin = input.data(), *const end = begin + input.size();
    uint32_t max_size = 0;
    for (const Community* community = begin; community != end; community++)
        if (community->size > max_size) max_size = community->size;
    IndexVector offsets(max_size + 2);
    for (const Community* community = begin; community != end; community++) offsets[community->size + 1]++;
    for (uint32_t size = 0; size < max_size; size++) offsets[size + 1] += offsets[size];
    for (const Community* community = begin; community != end; community++)
        (*communities)[offsets[community->size]++] = *community;
}

inline bool is_strictly_increasing(const int* values, uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        if (values[i] <= values[i - 1]) return false;
    return true;
}

inline std::string to_decimal(int64_t value) {
    if (value < 0) return "-" + to_decimal(-value);
    return (value < 10 ? "" : to_decimal(value / 10)) + char('0' + value % 10);
}

// Two covers in one node index space, with their nonempty communities in order of increasing size.
// A community points into the caller's vector if that holds sorted, distinct node indices, and otherwise into a copy.
class CoverPair {
public:
    CoverPair(const Cover& X, const Cover& Y) : membership_count(0), max_id(0) {
        measure_cover(X);
        measure_cover(Y);
        if (membership_count > INT_MAX) {
            raise_error("X and Y must have fewer than 2^31 memberships in total; got " +
                        to_decimal(static_cast<int64_t>(membership_count)) + " memberships");
        }
        // Using IDs as indices saves the hashing, but requires memory in proportion to max_id.
        has_dense_ids = max_id < 4 * membership_count && max_id <= INT_MAX;
        member_storage.reserve(uint32_t(membership_count));  // so that pointers into it stay valid
        node_flags = std::vector<unsigned char>(has_dense_ids ? max_id + 1 : uint32_t(membership_count));
        x = build_communities(X, &storage_x);
        y = build_communities(Y, &storage_y);
        n = count_universe_nodes();
        node_index_bound = has_dense_ids ? max_id + 1 : n;
    }

    uint32_t get_node_index(int id) { return has_dense_ids ? uint32_t(id) : index_map.get_or_insert(id); }

    CommunityRange x, y;
    uint32_t n;  // the number of nodes in either cover
    uint32_t node_index_bound;

private:
    enum { in_universe = 1, in_current_community = 2 };  // the nonzero values of node_flags

    void measure_cover(const Cover& cover) {
        uint32_t maximum = max_id;  // The conversion to unsigned makes a negative ID exceed INT_MAX.
        for (std::size_t i = 0; i < cover.size(); i++) {
            membership_count += cover[i].size();
            for (const int *id = cover[i].data(), *end = id + cover[i].size(); id != end; id++)
                if (uint32_t(*id) > maximum) maximum = uint32_t(*id);
        }
        max_id = maximum;
    }

    // Return the community of the distinct node_ids, and add its nodes to the universe.
    Community build_community(const int* node_ids, uint32_t id_count) {
        unsigned char* const flags = node_flags.data();
        Community community = {reinterpret_cast<const uint32_t*>(node_ids), id_count, 0};
        if (!has_dense_ids || !is_strictly_increasing(node_ids, id_count)) {
            const std::size_t offset = member_storage.size();
            member_storage.resize(offset + id_count);
            uint32_t* const members = &member_storage[offset];
            community.members = members;
            community.size = 0;
            for (uint32_t i = 0; i < id_count; i++) members[i] = get_node_index(node_ids[i]);
            for (uint32_t i = 0; i < id_count; i++) {
                const uint32_t node = members[i];
                if (flags[node] != in_current_community) members[community.size++] = node;
                flags[node] = in_current_community;
            }
        }
        for (const uint32_t *member = community.members, *end = member + community.size; member != end; member++)
            flags[*member] = in_universe;
        return community;
    }

    CommunityRange build_communities(const Cover& cover, std::vector<Community>* storage) {
        storage->reserve(cover.size());
        for (std::size_t i = 0; i < cover.size(); i++)
            if (!cover[i].empty()) storage->push_back(build_community(cover[i].data(), uint32_t(cover[i].size())));
        sort_by_size(storage);
        const CommunityRange communities = {storage->data(), storage->data() + storage->size()};
        return communities;
    }

    uint32_t count_universe_nodes() const {
        uint32_t node_count = 0;
        for (const unsigned char *flag = node_flags.data(), *end = flag + node_flags.size(); flag != end; flag++)
            node_count += *flag == in_universe;
        return node_count;
    }

    uint64_t membership_count;
    uint32_t max_id;
    bool has_dense_ids;
    NodeIndexMap index_map;
    IndexVector member_storage;
    std::vector<unsigned char> node_flags;
    std::vector<Community> storage_x, storage_y;
};

// Counts the overlaps of one community, the row, with a sliding window of the other cover's communities, the columns.
// A posting is a column's index plus 1. Each posting list is in decreasing order and ends with 0, so a scan stops at
// the first column before the window.
class InvertedIndexCounter {
public:
    // The window is initially empty.
    InvertedIndexCounter(CommunityRange column_range, uint32_t node_index_bound)
        : columns(column_range.begin), list_offsets(node_index_bound), counts(column_range.end - columns + 1),
          candidates(counts.size()), count_base(0), previous_row_size(0) {
        window.begin = window.end = columns;
        uint32_t* const offsets = list_offsets.data();
        for (const Community* column = columns; column != column_range.end; column++)
            for (const uint32_t *member = column->members, *end = member + column->size; member != end; member++)
                offsets[*member]++;
        uint32_t terminator_offset = 0;  // An empty list shares the terminator of the preceding list.
        for (uint32_t node = 0; node < node_index_bound; node++) {
            const uint32_t degree = offsets[node];
            terminator_offset += degree + (degree != 0);
            offsets[node] = terminator_offset;
        }
        posting_storage.resize(std::size_t(terminator_offset) + 1);
    }

    // Add the next column to the end of the window.
    void push_column() {
        const Community column = *window.end++;
        const uint32_t posting = uint32_t(window.end - columns);
        uint32_t *const offsets = list_offsets.data(), *const postings = posting_storage.data();
        for (uint32_t start = 0; start < column.size; start += batch_size) {
            const uint32_t* const members = column.members + start;
            const uint32_t member_count = column.size - start < batch_size ? column.size - start : batch_size;
            uint32_t batch_offsets[batch_size];
            for (uint32_t i = 0; i < member_count; i++) batch_offsets[i] = --offsets[members[i]];
            for (uint32_t i = 0; i < member_count; i++) postings[batch_offsets[i]] = posting;
        }
    }

    // Return the number of candidates, which are the columns whose overlap with row is at least min_overlap >= 1.
    uint32_t count_overlaps(const Community& row, uint32_t min_overlap) {
        // Counts are relative to a base that no count of an earlier row exceeds, so they are never cleared.
        count_base += previous_row_size;
        previous_row_size = row.size;
        const uint32_t base = count_base, threshold = base + min_overlap;
        const uint32_t window_start = uint32_t(window.begin - columns);
        const uint32_t *const offsets = list_offsets.data(), *const postings = posting_storage.data();
        uint32_t *const column_counts = counts.data(), *output = candidates.data();
        for (uint32_t start = 0; start < row.size; start += batch_size) {
            const uint32_t* const members = row.members + start;
            const uint32_t member_count = row.size - start < batch_size ? row.size - start : batch_size;
            const uint32_t* lists[batch_size];
            uint32_t first_postings[batch_size];
            for (uint32_t i = 0; i < member_count; i++) lists[i] = postings + offsets[members[i]];
            for (uint32_t i = 0; i < member_count; i++) first_postings[i] = *lists[i];
            for (uint32_t i = 0; i < member_count; i++) {
                const uint32_t* list = lists[i];
                for (uint32_t posting = first_postings[i]; posting > window_start; posting = *++list) {
                    const uint32_t count = (column_counts[posting] > base ? column_counts[posting] : base) + 1;
                    column_counts[posting] = count;
                    if (count == threshold) *output++ = posting;
                }
            }
        }
        return uint32_t(output - candidates.data());
    }

    Community* get_candidate(uint32_t index) const { return columns + (candidates[index] - 1); }

    uint32_t get_overlap(const Community* column) const {
        const uint32_t count = counts[column - columns + 1];
        return count > count_base ? count - count_base : 0;
    }

    CommunityRange window;  // Increment window.begin to remove a column.

private:
    // Each level of indirection has its own loop over a batch of members, so that their cache misses overlap.
    static const uint32_t batch_size = 128;

    Community* columns;
    IndexVector list_offsets, posting_storage, counts, candidates;
    uint32_t count_base, previous_row_size;
};

inline void update_best_matches(const EntropyTerms* terms, Community* row, Community* column, uint32_t overlap) {
    const double information = compute_mutual_information(terms, row->size, column->size, overlap);
    if (information > row->max_information) row->max_information = information;
    if (information > column->max_information) column->max_information = information;
}

// Return whether a community of size nodes satisfies the LFK constraint with a subset of subset_size nodes.
inline bool is_subset_admissible(const EntropyTerms* terms, uint32_t size, uint32_t subset_size) {
    return subset_size >= size || compute_mutual_information(terms, size, subset_size, subset_size) > 0;
}

// Match communities of at most n / 8 nodes. For these, a pair satisfies the LFK constraint only if each community
// does so with their intersection (fastonmi's docs/design.md has the proofs). That bounds the overlap and the size of
// a match, and the bounds increase with the size of the row.
inline void match_small_communities(const EntropyTerms* terms, CommunityRange rows, CommunityRange columns,
                                    uint32_t node_index_bound) {
    if (rows.begin == rows.end || columns.begin == columns.end) return;
    InvertedIndexCounter counter(columns, node_index_bound);
    CommunityRange& window = counter.window;
    uint32_t min_overlap = 1;
    for (Community* row = rows.begin; row != rows.end; row++) {
        if (row == rows.begin || row->size != row[-1].size) {
            while (!is_subset_admissible(terms, row->size, min_overlap)) min_overlap++;
            while (window.end != columns.end && is_subset_admissible(terms, window.end->size, row->size))
                counter.push_column();
            while (window.begin != window.end && window.begin->size < min_overlap) window.begin++;
        }
        const uint32_t candidate_count = counter.count_overlaps(*row, min_overlap);
        for (uint32_t i = 0; i < candidate_count; i++) {
            Community* column = counter.get_candidate(i);
            update_best_matches(terms, row, column, counter.get_overlap(column));
        }
    }
}

// Match every row with every column. A disjoint pair satisfies the LFK constraint only if one size exceeds n / 2.
inline void match_all_pairs(const EntropyTerms* terms, CommunityRange rows, CommunityRange columns,
                            uint32_t node_index_bound) {
    if (rows.begin == rows.end || columns.begin == columns.end) return;
    InvertedIndexCounter counter(columns, node_index_bound);
    while (counter.window.end != columns.end) counter.push_column();
    for (Community* row = rows.begin; row != rows.end; row++) {
        counter.count_overlaps(*row, 1);
        for (Community* column = columns.begin; column != columns.end; column++) {
            const uint32_t overlap = counter.get_overlap(column);
            if (overlap || row->size > terms->n / 2 || column->size > terms->n / 2)
                update_best_matches(terms, row, column, overlap);
        }
    }
}

inline Community* find_first_larger_than(CommunityRange communities, uint32_t size) {
    while (communities.end != communities.begin && communities.end[-1].size > size) communities.end--;
    return communities.end;
}

struct EntropySums {
    double entropy;         // H(X)
    double information;     // H(X) - H(X|Y)
    double mean_lfk_ratio;  // the mean of H(x|Y) / H(x)
};

inline EntropySums sum_entropies(const EntropyTerms* terms, CommunityRange cover, CommunityRange other_cover) {
    FixedPointSum entropy_sum = {0, 0}, information_sum = {0, 0}, ratio_sum = {0, 0};
    for (const Community* community = cover.begin; community != cover.end; community++) {
        const double entropy = compute_community_entropy(terms, community->size);
        add_term(&entropy_sum, entropy);
        add_term(&information_sum, community->max_information);
        if (entropy == 0)  // A community of all n nodes matches only another community of all n nodes.
            add_term(&ratio_sum, other_cover.end[-1].size == terms->n ? 0 : 1);
        else if (entropy > community->max_information)
            add_term(&ratio_sum, (entropy - community->max_information) / entropy);
    }
    const double mean_lfk_ratio = convert_to_double(ratio_sum) / double(cover.end - cover.begin);
    const EntropySums sums = {convert_to_double(entropy_sum), convert_to_double(information_sum), mean_lfk_ratio};
    return sums;
}

// Find the best match of every community, and fill sums_x and sums_y. Return false if either cover is empty.
inline bool compute_entropy_sums(const Cover& X, const Cover& Y, EntropySums* sums_x, EntropySums* sums_y) {
    const CoverPair pair(X, Y);
    if (pair.x.begin == pair.x.end || pair.y.begin == pair.y.end) return false;

    const uint32_t max_table_length = 4096, table_length = pair.n < max_table_length ? pair.n : max_table_length;
    std::vector<double> tables(2 * table_length);
    EntropyTerms terms = {pair.n, table_length, tables.data(), tables.data() + table_length};
    fill_entropy_terms(&terms);

    // With few pairs of communities, one unfiltered scan is faster than up to three scans.
    const bool has_few_pairs = int64_t(pair.x.end - pair.x.begin) * (pair.y.end - pair.y.begin) < pair.n / 4;
    const uint32_t max_small_size = has_few_pairs ? 0 : pair.n / 8;
    const CommunityRange small_x = {pair.x.begin, find_first_larger_than(pair.x, max_small_size)};
    const CommunityRange small_y = {pair.y.begin, find_first_larger_than(pair.y, max_small_size)};
    const CommunityRange large_x = {small_x.end, pair.x.end}, large_y = {small_y.end, pair.y.end};
    match_small_communities(&terms, small_x, small_y, pair.node_index_bound);
    match_all_pairs(&terms, small_x, large_y, pair.node_index_bound);
    match_all_pairs(&terms, large_x, pair.y, pair.node_index_bound);
    *sums_x = sum_entropies(&terms, pair.x, pair.y);
    *sums_y = sum_entropies(&terms, pair.y, pair.x);
    return true;
}

// Raise an error unless every node of input_cover is in exactly one community of the cover named cover_name.
inline void check_partition(CoverPair& pair, CommunityRange communities, const char* cover_name,
                            const Cover& input_cover) {
    IndexVector degrees(pair.node_index_bound);
    for (const Community* community = communities.begin; community != communities.end; community++)
        for (uint32_t i = 0; i < community->size; i++) degrees[community->members[i]]++;
    for (std::size_t i = 0; i < input_cover.size(); i++)
        for (std::size_t j = 0; j < input_cover[i].size(); j++) {
            const uint32_t degree = degrees[pair.get_node_index(input_cover[i][j])];
            if (degree != 1)
                raise_error("VI requires two partitions of the same nodes; node " + to_decimal(input_cover[i][j]) +
                            " is in " + to_decimal(degree) + " communities of " + cover_name);
        }
}

inline double compute_partition_entropy(CommunityRange partition, uint32_t n) {
    FixedPointSum entropy = {0, 0};
    for (const Community* community = partition.begin; community != partition.end; community++)
        add_term(&entropy, compute_entropy_term(community->size, n));
    return convert_to_double(entropy);
}

inline double compute_joint_entropy(const CoverPair& pair) {
    InvertedIndexCounter counter(pair.y, pair.node_index_bound);
    while (counter.window.end != pair.y.end) counter.push_column();
    FixedPointSum entropy = {0, 0};
    for (const Community* row = pair.x.begin; row != pair.x.end; row++) {
        const uint32_t candidate_count = counter.count_overlaps(*row, 1);
        for (uint32_t i = 0; i < candidate_count; i++)
            add_term(&entropy, compute_entropy_term(counter.get_overlap(counter.get_candidate(i)), pair.n));
    }
    return convert_to_double(entropy);
}

}  // namespace detail

// Return the overlapping NMI of Lancichinetti, Fortunato and Kertesz, over the nodes of either cover.
inline double NMI_LFK(const Cover& X, const Cover& Y) {
    detail::EntropySums x, y;
    if (!detail::compute_entropy_sums(X, Y, &x, &y)) return 0;
    return 1 - (x.mean_lfk_ratio + y.mean_lfk_ratio) / 2;
}

// Return the overlapping NMI of McDaid, Greene and Hurley, over the nodes of either cover.
inline double NMI_max(const Cover& X, const Cover& Y) {
    detail::EntropySums x, y;
    if (!detail::compute_entropy_sums(X, Y, &x, &y)) return 0;
    if (x.entropy == 0 || y.entropy == 0) return x.entropy == y.entropy ? 1 : 0;
    const double score = (x.information + y.information) / 2 / (x.entropy > y.entropy ? x.entropy : y.entropy);
    return score < 1 ? score : 1;
}

// Return the variation of information in bits. Throw fastonmi::error unless X and Y are partitions of the same nodes.
inline double VI(const Cover& X, const Cover& Y) {
    detail::CoverPair pair(X, Y);
    if (pair.n == 0) detail::raise_error("VI requires at least one node; X and Y are empty");
    detail::check_partition(pair, pair.x, "X", X);
    detail::check_partition(pair, pair.x, "X", Y);
    detail::check_partition(pair, pair.y, "Y", X);
    const double joint_entropy = detail::compute_joint_entropy(pair);
    const double y_given_x = joint_entropy - detail::compute_partition_entropy(pair.x, pair.n);
    const double x_given_y = joint_entropy - detail::compute_partition_entropy(pair.y, pair.n);
    return (y_given_x + x_given_y) / pair.n / std::log(2.0);
}

}  // namespace fastonmi

// The signatures of the original NMI.cpp. The functions are inline so that several translation units can define them.
inline double NMI(fastonmi::Cover& X, fastonmi::Cover& Y) { return fastonmi::NMI_LFK(X, Y); }
inline double NMI_max(fastonmi::Cover& X, fastonmi::Cover& Y) { return fastonmi::NMI_max(X, Y); }

namespace fastonmi {
namespace detail {

// A compiler omits an unused inline function. Storing the addresses in volatile variables makes it emit both, so that
// a translation unit that only declares them can link.
inline bool emit_global_functions() {
    double (*volatile nmi_address)(Cover&, Cover&) = &::NMI;
    double (*volatile nmi_max_address)(Cover&, Cover&) = &::NMI_max;
    return nmi_address != nmi_max_address;
}

static const bool has_global_functions = emit_global_functions();

}  // namespace detail
}  // namespace fastonmi

#endif
