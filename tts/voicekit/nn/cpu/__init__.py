"""Networks on the processor, through one kernel that llvmlite compiles."""
