#include "advisor/protocol/benchmarks.hpp"

#include "advisor/protocol/json.hpp"

namespace sadvise::protocol {

SADVISE_MESSAGE(ImportBenchmark, file, nodelist)

}  // namespace sadvise::protocol
