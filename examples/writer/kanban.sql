-- The part of a Hermes 0.20 kanban board that an audit looks at. Times are whole Unix seconds.
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, title TEXT, body TEXT, status TEXT, block_kind TEXT, result TEXT, priority INTEGER DEFAULT 0,
    assignee TEXT, created_by TEXT, session_id TEXT, skills TEXT, workspace_kind TEXT, workspace_path TEXT,
    created_at INTEGER, started_at INTEGER, completed_at INTEGER, last_heartbeat_at INTEGER,
    current_run_id INTEGER, consecutive_failures INTEGER DEFAULT 0, last_failure_error TEXT,
    max_retries INTEGER, max_runtime_seconds INTEGER
);

CREATE TABLE task_links (parent_id TEXT, child_id TEXT);

CREATE TABLE task_runs (
    id INTEGER PRIMARY KEY, task_id TEXT, profile TEXT, started_at INTEGER, ended_at INTEGER,
    status TEXT, outcome TEXT, summary TEXT, error TEXT, metadata TEXT
);

CREATE TABLE task_events (
    id INTEGER PRIMARY KEY, task_id TEXT, run_id INTEGER, created_at INTEGER, kind TEXT, payload TEXT
);

CREATE TABLE task_comments (id INTEGER PRIMARY KEY, task_id TEXT, created_at INTEGER, author TEXT, body TEXT);
