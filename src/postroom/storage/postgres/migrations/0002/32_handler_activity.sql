-- Adding the table of handlers' figures
CREATE TABLE postroom.handler_activity (
    minute bigint NOT NULL,
    handler text COLLATE "C" NOT NULL,
    calls bigint NOT NULL,
    failures bigint NOT NULL,
    run_time double precision NOT NULL,
    longest_run double precision NOT NULL,
    waits bigint NOT NULL,
    wait_time double precision NOT NULL,
    PRIMARY KEY (minute, handler)
);
