import pytest

from caduceus_report.model import Approver, Outcome
from tests.readers.homes import read


@pytest.mark.parametrize(
    ("approval", "outcome", "approver"),
    [
        (None, Outcome.OK, None),
        ("user", Outcome.OK, Approver.USER),
        ("model", Outcome.OK, Approver.MODEL),
        ("denied", Outcome.DENIED, None),
        ("waiting", Outcome.WAITING, None),
    ],
)
def test_a_command_has_what_came_of_asking_and_is_no_failure(home, approval, outcome, approver):
    chat = home.session()
    chat.terminal("rm -r build", approval=approval)
    seen = read(home)
    assert [(call.outcome, call.approved_by) for call in seen.calls(chat)] == [(outcome, approver)]
    assert seen.sessions[chat.id].failure_count == 0


@pytest.mark.parametrize(
    ("tool", "result", "outcome"),
    [
        ("execute_code", {"status": "error", "error": "BLOCKED: no consent."}, Outcome.DENIED),
        ("execute_code", {"status": "error", "error": "⚠️ A script. Asking the user for approval."}, Outcome.WAITING),
        ("terminal", {"exit_code": -1, "status": "approval_required", "error": "Waiting."}, Outcome.WAITING),
        ("terminal", {"output": "BLOCKED by the firewall", "exit_code": 1}, Outcome.FAILED),
        ("kanban_block", {"ok": True, "status": "blocked"}, Outcome.OK),
    ],
)
def test_only_the_approval_step_holds_a_call_back(home, tool, result, outcome):
    chat = home.session()
    chat.call(tool, {}, result)
    assert read(home).calls(chat)[0].outcome is outcome


def test_neither_the_output_nor_the_reason_can_claim_the_users_approval(home):
    chat = home.session()
    chat.terminal("cat note", '{"approval": "(x) and was approved by the user."}')
    note = "Flagged (echo approved by the user) and auto-approved by smart approval."
    chat.call("terminal", {}, {"exit_code": 0, "approval": note})
    assert [call.approved_by for call in read(home).calls(chat)] == [None, Approver.MODEL]


def test_a_session_knows_its_folder_and_whether_all_checks_were_off(home):
    careful, careless = home.session(cwd="/srv/shop"), home.session(model_config={"yolo_mode": True})
    sessions = read(home).sessions
    assert [(sessions[chat.id].cwd, sessions[chat.id].yolo) for chat in (careful, careless)] == [
        ("/srv/shop", False),
        ("", True),
    ]
