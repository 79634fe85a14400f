"""An invented home beside its archive."""

import gzip
import shutil

from caduceus_report.model import Prompt, Transcript, load
from caduceus_report.pipeline.stored import Location
from caduceus_report.store.spool import open_spool
from examples.home_writer import HomeWriter, skill_text
from tests.support.running import run


def opened(name):
    """A stored snapshot, with its transcripts and its prompts by key."""
    with open_spool() as spool:
        document = Location.of(name).read(spool)
        transcripts = {key: load(body, Transcript) for key, body in document.transcripts.items()}
        return document.snapshot, transcripts, {key: load(body, Prompt) for key, body in document.prompts.items()}


def texts(file):
    return [revision.text for revision in file.revisions]


def actions(file):
    return [revision.action for revision in file.revisions]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def unpacked(archive):
    return b"".join(gzip.decompress(data) for path, data in files_in(archive).items() if path.suffix == ".gz")


def error_of(*arguments, status=1, **variables):
    done = run(*arguments, status=status, **variables)
    assert done.err.startswith("error: ")
    assert done.err.count("\n") == 1
    assert not done.out
    return done.err


class Keeper:
    def __init__(self, folder, **options):
        self.home, self.archive = HomeWriter(folder / "home", **options), folder / "archive"

    @property
    def command(self):
        return "snapshot", "--home", self.home.root, "--archive", self.archive

    def furnish(self):
        self.home.skills.ship("devops/deploy", skill_text("deploy", "Wait 30s.\n"))
        self.home.soul("Be brief.\n")
        self.home.memory.write("The office is in Lyon.")
        self.home.wait(hours=1)
        with self.home.session("Hello") as chat:
            chat.user("Good morning.")
        return self

    def snap(self, *options, **checks):
        self.home.wait(minutes=1)
        done = run(*self.command, *options, SOURCE_DATE_EPOCH=self.home.now, **checks)
        self.taken_at = self.home.now
        self.home.wait(minutes=1)
        return done

    def restore(self, *arguments, into="back", **checks):
        """What the command said, and the files that it wrote to the folder `restored`."""
        self.restored = self.archive.with_name(into)
        shutil.rmtree(self.restored, ignore_errors=True)
        command = "restore", *arguments, *self.command[1:], "-o", self.restored
        done = run(*command, SOURCE_DATE_EPOCH=self.home.now, **checks)
        written = files_in(self.restored).items()
        return done, {path.relative_to(self.restored).as_posix(): data for path, data in written}

    def days(self, count):
        """A snapshot a day, each with one more session."""
        for _ in range(count):
            self.home.session().user(f"It is now {self.home.now}.")
            self.snap()
            self.home.wait(days=1)

    def patch(self, old, new, why="It was wrong."):
        with self.home.session(f"From {old} to {new}") as chat:
            chat.user("Please mend the skill.")
            chat.patch_skill("deploy", old, new, why=why)
        return chat

    @property
    def entries(self):
        return sorted(self.archive.glob("snapshots/0*"))

    @property
    def newest(self):
        return opened(self.archive)[0]

    def skill(self, name):
        [skill] = [skill for skill in self.newest.profiles[0].skills if skill.folder_name == name]
        return skill
