-- The part of a Hermes 0.20 cron/executions.db that an audit looks at. Times are ISO 8601.
CREATE TABLE executions (
    id TEXT PRIMARY KEY, job_id TEXT, source TEXT, status TEXT, error TEXT,
    claimed_at TEXT, started_at TEXT, finished_at TEXT
);
