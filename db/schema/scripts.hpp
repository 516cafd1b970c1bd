#pragma once

// Raw facts are stored, and nodes by name: every figure of the model can be derived from them again.
// Times are seconds since 1970, and enumerations their public names.

namespace sadvise::db {

extern const char* const schema_1_base;
extern const char* const schema_2_fabrics;
extern const char* const schema_3_profiles;
extern const char* const schema_4_operations;
extern const char* const schema_5_confirmations;
extern const char* const schema_6_selector;
extern const char* const schema_7_timings;
extern const char* const schema_8_node_times;
extern const char* const schema_9_network_faults;
extern const char* const schema_10_group_runs;
extern const char* const schema_11_history;
extern const char* const schema_12_fitted_history;

}  // namespace sadvise::db
