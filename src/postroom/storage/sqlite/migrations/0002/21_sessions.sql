-- Adding the table of ended console sessions
CREATE TABLE postroom_ended_sessions (
    id TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) WITHOUT ROWID;
