// A one-dimensional workgroup of THREADS, in teams of LANES. A team is a subgroup on matrices, else whole subgroups.

const uint TEAMS = THREADS / LANES;

#ifdef MATRICES
uint team_index() { return gl_SubgroupID; }
#else
// Built from the subgroup's number so that the compiler can prove it uniform. gl_SubgroupSize may overstate the size.
uint subgroup_start() { return gl_SubgroupID * (THREADS / gl_NumSubgroups); }
uint team_index() { return TEAMS == 1 ? 0 : subgroup_start() / LANES; }
uint team_lane() { return (subgroup_start() + gl_SubgroupInvocationID) % LANES; }
#endif

// Work that the whole workgroup shares is done in rounds of one item for each thread.
uint rounds(uint items) { return (items + THREADS - 1) / THREADS; }
uint nth_item(uint round) { return round * THREADS + gl_LocalInvocationIndex; }
bool has_item(uint round, uint items) { return (round + 1) * THREADS <= items || nth_item(round) < items; }
