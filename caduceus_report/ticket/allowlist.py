"""The fields that go on a ticket whenever their owner does. Any other stays behind unless `Cut` puts it in."""

from typing import Any, TypeVar

from msgspec import Struct

from caduceus_report import model

M = TypeVar("M", bound=Struct)

_FIELDS: dict[type[Struct], str] = {
    model.Snapshot: "format generator taken_at timezone home system is_demo transcripts_since",
    model.Profile: "name path read_at versions",
    model.Source: "kind name path topic state count first_at last_at problem_count",
    model.Problem: "item cause",
    model.Item: "name unit key",
    model.Cause: "code name count limit detail cause",
    model.Place: "session_id message call",
    model.Session: "id title source model started_at last_active_at end_reason parent_id relation stored_in "
    "message_count copy_count unreadable tokens cost pricing usage tools job_id task_id yolo",
    model.Tokens: "input output cache_read cache_write reasoning",
    model.ModelUsage: "model tokens purpose cost",
    model.ToolUse: "first_message calls failures",
    model.Transcript: "profile id",
    model.Message: "number role at reasoning undone in_review",
    model.ToolCall: "name finished_at outcome bridged carries withheld approved_by",
    model.Prompt: "profile",
    model.PromptPart: "text carries",
    model.Skill: "path name status origin category description disabled former_paths archived_in shipped counters uses "
    "hidden_by",
    model.Shipped: "verified intact upstream_text source installed_at",
    model.Counters: "views uses patches last_used_at last_patched_at created_at created_by archived_at state pinned",
    model.Use: "kind place at file",
    model.FileHistory: "path presence problem modified_at",
    model.Revision: "action certainty text encoding at since is_dated modified_at actor inferred unattended approved "
    "tool place proofs seen_at between_snapshots hints fragments absorbed_into masked secret_changed "
    "binary executable",
    model.Binary: "sha256 size",
    model.Attempt: "action setback at actor place error fragments",
    model.Rationale: "text voice",
    model.Hint: "kind count text at place",
    model.Fragment: "old new",
    model.SetupFile: "kind owner title",
    model.Soul: "stock",
    model.Memory: "target used limit",
    model.PendingWrite: "id subsystem target summary actor at fragments",
    model.Board: "slug name archived",
    model.Task: "id title body status assignee priority created_at completed_at created_in result last_error skills "
    "waits_for runs runs_unreadable events comments only_in_archive",
    model.TaskRun: "outcome profile started_at ended_at summary error session_id",
    model.TaskEvent: "kind at detail count",
    model.Comment: "author body at",
    model.Job: "id title prompt script schedule state enabled model skills created_at created_in next_run_at "
    "last_run_at last_status last_error delivery_error only_in_archive run_count is_endless paused_reason "
    "paused_by_hermes start_error lacks_script",
    model.JobRun: "outcome started_at ended_at error session_id only_in_archive",
    model.Plugin: "key name version description kind origin path enabled reason tools hooks env readme modified_at "
    "problem",
    model.EnvKey: "name required configured description",
    model.McpServer: "name enabled transport env_names tools",
    model.Hook: "name kind events description approved matcher",
}
ALLOWED = {kind: names.split() for kind, names in _FIELDS.items()}


def allowed(item: M, **more: object) -> M:
    """A copy of the allowed fields, at every depth, together with `more`."""
    return type(item)(**{name: _allowed_in(getattr(item, name)) for name in ALLOWED[type(item)]} | more)


def _allowed_in(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_allowed_in, value))
    if isinstance(value, dict):
        return {key: _allowed_in(item) for key, item in value.items()}
    return allowed(value) if isinstance(value, Struct) else value
