-- Adding the table of ended console sessions
CREATE TABLE postroom.ended_sessions (
    id text COLLATE "C" PRIMARY KEY,
    expires_at bigint NOT NULL
);
