"""Random days on which a job, the settings and a script change, against what really happened."""

import random

import pytest

from tests.setup.reading import end_day, setup_of, values
from tests.setup.test_jobs import created, updated
from tests.setup.test_settings import back_up

SCRIPT = "scripts/tides.sh"
DAYS = 8


class Days:
    """`truth` has, for each path, every value that its one changing line took, with who gave it."""

    def __init__(self, home, seed):
        self.home, self.rng = home, random.Random(seed)
        home.write("config.yaml", "model:\n  default: v0\ndisplay:\n  skin: plain\n")
        self.chats = [home.session()]
        self.job = created(self.chats[0], "Sum up. " * self.rng.choice([1, 20]), model="v0")
        self.chats[0].write_file(SCRIPT, "value: v0\n")
        self.fields = {f"cron/jobs/{self.job.id}": "model", "config.yaml": "model.default", SCRIPT: "value"}
        self.truth = {path: {"v0": "unknown" if path == "config.yaml" else "agent"} for path in self.fields}

    def play(self, day):
        self.home.wait(hours=3)
        self.chats.append(chat := self.home.session())
        for path in self.rng.sample(sorted(self.truth), self.rng.randint(0, 3)):
            by_agent = self.rng.random() < 0.6
            self._change(path, list(self.truth[path])[-1], f"v{day}", chat if by_agent else None)
            self.truth[path][f"v{day}"] = "agent" if by_agent else "unknown"
            self.home.wait(hours=2)
        if self.rng.random() < 0.3:
            self.job.run("All quiet.")
        if self.rng.random() < 0.3:
            back_up(self.home)

    def _change(self, path, old, new, chat):
        if path.startswith("cron/"):
            updated(chat, self.job, model=new) if chat else self.job.update(model=new)
        else:
            chat.patch_file(path, old, new) if chat else self.home.replace(path, old, new)

    def seen(self, **options):
        files = {path: part.file for path, part in setup_of(self.home, **options).items()}
        return {
            path: list(zip(values(files[path], name), (each.actor for each in files[path].revisions), strict=True))
            for path, name in self.fields.items()
        }


@pytest.mark.parametrize("seed", range(8))
def test_daily_snapshots_keep_every_change_once_though_sessions_are_pruned(home, seed):
    days = Days(home, seed)
    for day in range(1, DAYS):
        archive = end_day(home)
        if days.rng.random() < 0.5:
            days.chats.pop(0).prune()
        days.play(day)
    assert days.seen(archive=archive) == {path: list(changes.items()) for path, changes in days.truth.items()}


@pytest.mark.parametrize("seed", range(30))
def test_with_no_archive_no_text_is_invented_and_no_author_is_wrong(home, seed):
    days = Days(home, seed)
    for day in range(1, DAYS):
        days.play(day)
    for path, revisions in days.seen().items():
        known = [value for value, _ in revisions if value is not None]
        assert known == [value for value in days.truth[path] if value in known]
        assert all(days.truth[path][value] == actor for value, actor in revisions if value and actor != "unknown")
