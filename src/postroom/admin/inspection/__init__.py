"""The status, traces and saga instances, as `Admin`, the command line and the console read them."""
