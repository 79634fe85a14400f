"""Random days in the life of a home, and of the user who builds its report."""

from random import Random

from examples.home_writer import skill_text

WORDS = "deploy the backup now **twice** `ls -l` 周报 please\n\n- later | then".split(" ")
THEME = '{{% extends "built-in/session.html" %}}{{% block title %}}Theme {}{{% endblock %}}'


class Days:
    """`options` are those of the next build, and `secrets` the values that it has been given reason to mask."""

    def __init__(self, home, folder, seed):
        self.home, self.folder, self.dice = home, folder, Random(seed)
        self.chats, self.bare, self.secrets = [], [], []
        self.settings = {}
        self.release = 0
        home.skills.add("deploy", skill_text("deploy", "## Steps\n"))
        self.job = home.job("Digest", "Sum up.", skills=["deploy"])
        for _ in range(4):
            self.new_session()

    @property
    def options(self):
        return [word for option in self.settings.items() for word in option]

    def next(self):
        self.home.wait(days=self.dice.choice([1, 1, 1, 40]))
        events = self.dice.sample(EVENTS, 4)
        for event in events:
            event(self)
        self.home.wait(minutes=5)
        return [event.__name__ for event in events]

    def _text(self):
        return " ".join(self.dice.choices(WORDS, k=8))

    def _bare_value(self):
        """A value that stands in some session with nothing to say that it is a secret."""
        self.bare.append(value := f"Vq{self.dice.getrandbits(48):012x}Zt")
        return value

    def _reveal(self):
        if not self.bare:
            self.new_session()
        self.secrets.append(value := self.bare.pop(0))
        return value

    def new_session(self):
        chat = self.home.session(f"Chat {self.dice.getrandbits(20)}")
        chat.user(f"{self._text()} {self._bare_value()}")
        chat.terminal("ls", self._text())
        chat.spend(900, 80, cost=0.01)
        self.chats.append(chat)

    def continued(self):
        chat = self.dice.choice(self.chats)
        chat.user(self._text())
        chat.patch_skill("deploy", "## Steps\n", f"## Steps\nStep {self.dice.getrandbits(20)}.\n", why=self._text())

    def compacted(self):
        self.dice.choice(self.chats).compact(self._text())

    def pruned(self):
        if len(self.chats) > 1:
            self.chats.pop(0).prune()

    def job_ran(self):
        self.job.run(self._text())

    def named_in_a_session(self):
        self.dice.choice(self.chats).terminal("env", f"DB_PASSWORD={self._reveal()}")

    def named_in_env(self):
        self.home.env(**{f"SERVICE_{len(self.secrets)}_TOKEN": self._reveal()})

    def listed(self):
        with (path := self.folder / "values.txt").open("a") as values:
            print(self._reveal(), file=values)
        self.settings["--mask-from"] = path

    def another_theme(self):
        (templates := self.folder / "theme/templates").mkdir(parents=True, exist_ok=True)
        (templates / "session.html").write_text(THEME.format(self.dice.random()))
        self.settings["--theme"] = templates.parent

    def another_zone(self):
        self.settings["--tz"] = self.dice.choice(["Asia/Tokyo", "America/Lima", "UTC"])

    def another_language(self):
        self.settings["--lang"] = "en" if self.settings.get("--lang") == "zh" else "zh"

    def another_release(self):
        self.release += 1

    def output_damaged(self):
        files = sorted(path for path in (self.folder / "warm/out").rglob("*") if path.is_file())
        files = [path for path in files if path.name != ".gitignore"]  # one that is edited is the user's
        for path in self.dice.sample(files, min(len(files), 12)):
            if self.dice.random() < 0.5:
                path.unlink()
            else:
                path.write_bytes(path.read_bytes()[:-7] + b"changed")

    def killed(self):
        """Left to the test, which runs the builds."""


EVENTS = [
    *[Days.new_session, Days.continued] * 2,
    *(Days.compacted, Days.pruned, Days.job_ran, Days.named_in_a_session, Days.named_in_env, Days.listed),
    *(Days.another_theme, Days.another_zone, Days.another_language, Days.another_release),
    *(Days.output_damaged, Days.killed),
]
