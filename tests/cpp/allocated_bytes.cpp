// Prints the number of bytes that NMI_max allocates for two small covers that contain the node ID argv[1].
#include <fastonmi.hpp>

static unsigned long long allocated_byte_count;

void* operator new(std::size_t byte_count) {
    allocated_byte_count += byte_count;
    return std::malloc(byte_count);
}

void operator delete(void* pointer) noexcept { std::free(pointer); }

int main(int, char** argv) {
    const int node_id = std::atoi(argv[1]);
    const fastonmi::Cover X = {{0, 1}, {2, node_id}}, Y = {{0, 1, 2}, {node_id}};
    allocated_byte_count = 0;
    NMI_max(X, Y);
    std::puts(std::to_string(allocated_byte_count).c_str());
}
