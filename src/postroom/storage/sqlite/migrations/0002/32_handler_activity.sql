-- Adding the table of handlers' figures
CREATE TABLE postroom_handler_activity (
    minute INTEGER NOT NULL,
    handler TEXT NOT NULL,
    calls INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    run_time REAL NOT NULL,
    longest_run REAL NOT NULL,
    waits INTEGER NOT NULL,
    wait_time REAL NOT NULL,
    PRIMARY KEY (minute, handler)
) WITHOUT ROWID;
