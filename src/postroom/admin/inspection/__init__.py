"""The status, traces, dead letters and saga instances, as the API, the command and the console read them."""
