import json

import pytest

from caduceus_report.masking import Anonymiser
from tests.masking.invented import hexadecimal, noise

JOB_ID = hexadecimal(32)
ANONYMISER = Anonymiser(
    homes=["/srv/agents/hermes", "C:/Users/ada/AppData/Local/hermes"],
    identities=["Ada Quill", "771234509", "王小明", "Zoë Brandt", "user", "7"],
    keep=[JOB_ID],
)


@pytest.mark.parametrize("stored", [str, json.dumps], ids=["plain", "in JSON"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/srv/agents/hermes/skills/a", "$HERMES_HOME/skills/a"),
        ("C:\\Users\\ada\\AppData\\Local\\hermes\\SOUL.md", "$HERMES_HOME\\SOUL.md"),
        ("cd /home/ada/notes", "cd ~/notes"),
        ("\n/Users/ada.quill/notes", "\n~/notes"),
        ("C:\\Users\\Ada Byron\\Desktop", "~\\Desktop"),
        ("/mnt/c/Users/ada/Desktop", "~/Desktop"),
        ("ls /root/.ssh", "ls ~/.ssh"),
        ("file:///home/ada/a.png", "file://~/a.png"),
        ("write to\nada.quill+bugs@mail.example.org.", "write to\n[masked:email]."),
        ("?to=ada%40example.org", "?to=[masked:email]"),
        ("drwx------ ada ada", "drwx------ [masked:identity] [masked:identity]"),
        ("Ada Quill said so", "[masked:identity] said so"),
        ("thanks, ada quill", "thanks, [masked:identity]"),
        ("我是王小明。", "我是[masked:identity]。"),
        ("Zoë Brandt", "[masked:identity]"),
        ("sent to 771234509", "sent to [masked:identity]"),
        ("dm_771234509.json", "dm_[masked:identity].json"),
        ('{"chat_id": -1009876543210}', '{"chat_id": [masked:identity]}'),
        ("user_id=U04AB2CD3EF", "user_id=[masked:identity]"),
        ("telegram:dm:55512345", "telegram:dm:[masked:identity]"),
        ("hello <@118273645509182736>", "hello <@[masked:identity]>"),
        ("15550100123@s.whatsapp.net", "[masked:email]"),
        (f"it was\n{noise(24)}", "it was\n[masked:random-word]"),
        (f"tok-at-{noise(32)}", "[masked:random-word]"),
        (hexadecimal(40), "[masked:random-word]"),
        ("3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c", "[masked:random-word]"),
    ],
)
def test_what_says_who_the_user_is_goes(text, expected, stored):
    assert ANONYMISER.mask(stored(text)) == stored(expected)


@pytest.mark.parametrize(
    "text",
    [
        "session 20261220_073007_a1b2c3, task t_9f8e7d6c, run cron_63f1691fa954_20261220_073007",
        f"job {JOB_ID} failed",
        "the user asked 7 times",
        "AbstractSingletonProxyFactoryBean and test_a_long_and_ordinary_name",
        "claude-sonnet-4-5-20250929 and Qwen3-235B-A22B-Instruct-2507",
        "/usr/lib/python3/dist-packages and skills/home/lights/SKILL.md",
        "GET https://api.example.org/users/42/feed",
        "/srv/agents/hermes-tools/run",
        "react@18.2.0 and @decorator",
    ],
)
def test_ids_and_ordinary_words_stay(text):
    assert ANONYMISER.mask(text) == text
