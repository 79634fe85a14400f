from tests.readers.homes import read


def test_a_task_has_its_runs_comments_links_and_log(furnished):
    first, task = read(furnished).tasks
    assert (task.title, task.status, task.skills, task.waits_for) == ("Rotate the logs", "done", ["deploy"], [first.id])
    assert [(run.outcome, run.error or run.summary) for run in task.runs] == [
        ("crashed", "pid 42 exited with code 1"),
        ("completed", "Rotated."),
    ]
    assert ([comment.body for comment in task.comments], task.log_tail) == (["Thanks."], "No space left.")


def test_every_board_is_read_with_its_name(home):
    for slug, name in (("default", "Chores"), ("site", "Website"), ("_archived/old-1700000000", "Old")):
        home.board(slug, name).task(f"A task of {name}")
    assert [(board.name, board.archived, len(board.tasks)) for board in read(home).snapshot.boards] == [
        ("Chores", False, 1),
        ("Website", False, 1),
        ("Old", True, 1),
    ]


def test_a_crashed_run_finds_its_workers_session_in_the_assignees_profile(home):
    task = home.board().task("Research", assignee="scholar")
    task.run("crashed", work=lambda worker: worker.assistant("First try."))
    task.run("spawn_failed")
    task.run("completed", work=lambda worker: worker.assistant("Second try."))
    seen = read(home)
    said = [run.session_id and seen.texts(run.session_id)[-1] for run in seen.tasks[0].runs]
    assert said == ["First try.", None, "Second try."]


def test_a_task_knows_the_call_that_created_it(home):
    task, chat = home.board().task("Research"), home.session()
    chat.call("kanban_create", {"title": "Research"}, {"task_id": task.id})
    assert read(home).tasks[0].created_in.session_id == chat.id


def test_heartbeats_in_a_row_are_one_event(home):
    task = home.board().task("Long")
    for kind in ("heartbeat", "heartbeat", "heartbeat", "commented", "heartbeat"):
        task.event(kind)
    events = [(event.kind, event.count) for event in read(home).tasks[0].events]
    assert events == [("created", 1), ("heartbeat", 3), ("commented", 1), ("heartbeat", 1)]


def test_of_a_workers_log_the_end_is_kept_without_terminal_codes(home):
    home.board().task("Noisy").log("early\n" + "filler\n" * 10_000 + "\x1b[31mOut of memory\x1b[0m\r\n")
    tail = read(home).tasks[0].log_tail
    assert tail.endswith("filler\nOut of memory")
    assert "early" not in tail


def test_a_task_whose_runs_cannot_be_read_is_not_said_to_have_none(home):
    board = home.board()
    board.task("Research").run("crashed")
    board.db.execute("DROP TABLE task_runs")
    seen = read(home)
    assert seen.tasks[0].runs_unreadable
    assert seen.problems == ["kanban.db: task_runs: the table is missing"]


def test_a_run_that_belongs_to_no_task_is_named(home):
    board = home.board()
    board.task("Research").run("crashed")
    board.db.execute("UPDATE task_runs SET task_id = x'ff'")
    assert "kanban.db: task_runs, row 1: belongs to no task" in read(home).warnings
