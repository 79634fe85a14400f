-- The part of a Hermes 0.20 state.db that an audit looks at.
CREATE TABLE schema_version (version INTEGER);
INSERT INTO schema_version VALUES (26);

CREATE TABLE state_meta (key TEXT PRIMARY KEY, value TEXT);

CREATE TABLE system_prompts (hash TEXT PRIMARY KEY, prompt TEXT);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY, parent_session_id TEXT, source TEXT, title TEXT, profile_name TEXT,
    started_at REAL, ended_at REAL, end_reason TEXT, last_activity_at REAL,
    model TEXT, model_config TEXT, system_prompt TEXT, system_prompt_hash TEXT,
    cwd TEXT, git_branch TEXT, git_repo_root TEXT,
    user_id TEXT, session_key TEXT, chat_id TEXT, chat_type TEXT, thread_id TEXT, display_name TEXT, origin_json TEXT,
    archived INTEGER DEFAULT 0, hidden INTEGER DEFAULT 0, pinned INTEGER DEFAULT 0, rewind_count INTEGER DEFAULT 0,
    message_count INTEGER DEFAULT 0, tool_call_count INTEGER DEFAULT 0, api_call_count INTEGER DEFAULT 0,
    input_tokens INTEGER DEFAULT 0, output_tokens INTEGER DEFAULT 0, reasoning_tokens INTEGER DEFAULT 0,
    cache_read_tokens INTEGER DEFAULT 0, cache_write_tokens INTEGER DEFAULT 0,
    estimated_cost_usd REAL, actual_cost_usd REAL, cost_status TEXT, cost_source TEXT,
    billing_provider TEXT, billing_base_url TEXT, billing_mode TEXT
);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, timestamp REAL, role TEXT, content TEXT,
    reasoning TEXT, reasoning_content TEXT, reasoning_details TEXT, finish_reason TEXT, token_count INTEGER,
    tool_calls TEXT, tool_call_id TEXT, tool_name TEXT, effect_disposition TEXT,
    active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0, observed INTEGER DEFAULT 0,
    api_content TEXT, display_kind TEXT, display_metadata TEXT, platform_message_id TEXT
);
CREATE INDEX messages_by_session ON messages (session_id, timestamp);

CREATE TABLE session_model_usage (
    session_id TEXT, model TEXT, task TEXT DEFAULT '', first_seen REAL, last_seen REAL,
    api_call_count INTEGER DEFAULT 0,
    input_tokens INTEGER DEFAULT 0, output_tokens INTEGER DEFAULT 0, reasoning_tokens INTEGER DEFAULT 0,
    cache_read_tokens INTEGER DEFAULT 0, cache_write_tokens INTEGER DEFAULT 0,
    estimated_cost_usd REAL, actual_cost_usd REAL, cost_status TEXT, cost_source TEXT,
    billing_provider TEXT, billing_base_url TEXT, billing_mode TEXT
);
