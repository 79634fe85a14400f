import json

import pytest

from caduceus_report.masking import Anonymiser, logins_in
from tests.masking.invented import hexadecimal, noise

JOB_ID = hexadecimal(32)
ANONYMISER = Anonymiser(
    homes=["/srv/agents/hermes", "C:/Users/ada/AppData/Local/hermes"],
    identities=["Ada Quill", "771234509", "王小明", "Zoë Brandt", "user", "7", "Will Ferreira", "Team Alerts"],
    keep=[JOB_ID],
    country="DE",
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
        ("Hi Zoë, hi Will", "Hi [masked:identity], hi [masked:identity]"),
        ("Ms BRANDT, ferreira_cv.pdf", "Ms [masked:identity], [masked:identity]_cv.pdf"),
        ("@AdaQuill", "@[masked:identity]"),
        ("小明说2点到", "[masked:identity]说2点到"),
        *(
            (f"ring\n{number}, or not", "ring\n[masked:phone], or not")
            for number in (
                *("+44 20 7946 0958", "+442079460958", "+1 (202) 555-0175", "+1 555 010 4477", "+86-139-1234-5678"),
                *("(202) 555-0175", "202-555-0175", "202.555.0175", "020 7946 0958", "030 901820", "139 1234 5678"),
            )
        ),
        ("打13912345678找我", "打[masked:phone]找我"),
        ("phone: 5550104477", "phone: [masked:phone]"),
        ("+44 20 7946 0958 24 hours", "[masked:phone] 24 hours"),
        ("ssh 151.101.7.9.", "ssh [masked:ip-address]."),
        ("http://151.101.7.9:8080/a", "http://[masked:ip-address]:8080/a"),
        ("inet6 2a04:4e42:200::81/64", "inet6 [masked:ip-address]/64"),
        ("[2a04:4e42:0:1:2:3:4:5]:22", "[[masked:ip-address]]:22"),
        ("pay with 5555 5555 5555 4444 12/29", "pay with [masked:card] 12/29"),
        ("5555555555554444 or 3782-822463-10005", "[masked:card] or [masked:card]"),
        ("Card no. 6222 0200 0000 0000 001", "Card no. [masked:card]"),
        ("at 07:30 202-555-0175 rang", "at 07:30 [masked:phone] rang"),
        ("to GB82 WEST 1234 5698 7654 32 now", "to [masked:account] now"),
        *(
            (f"it is {number}.", "it is [masked:id-number].")
            for number in ("11010519491231002X", "219-09-9999", "390.533.447-05", "54362315K", "AB 12 34 56 C")
        ),
        ("my passport number is E12345678", "my passport number is [masked:id-number]"),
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
        "it will send alerts to the Team, says Willow",
        "127.0.0.1, 10.1.2.3, 192.168.0.7:80, 0.0.0.0, 255.255.255.0, 224.0.0.251, ::1 and fe80::1",
        "opencv==4.9.0.80, Chrome/131.0.6778.85, Safari/17.4.1.2, version 1.2.3.4, v2.0.1.7, 1.3.6.1.4.1",
        "2026-12-20 07:30:07, 2026-12-20 0730, 20.12.2026, 2026:12:20 and std::vector",
        "1790000000, 1790000000123, 1790000000.123456, 2147483648 bytes, 0.4111111111111111, 1,234,567,890",
        "4096 4096 4096 4096, r = +4.0767416621 * l",
        "@@ -120,14 +120,16 @@ and +12345678",
        "-rw-r--r-- 1 1000 1000 4096 Dec 20",
    ],
)
def test_ids_and_ordinary_words_stay(text):
    assert ANONYMISER.mask(text) == text


@pytest.mark.parametrize("stored", [str, json.dumps], ids=["plain", "in JSON"])
@pytest.mark.parametrize(
    ("text", "logins"),
    [
        ("ls /home/tkoval/bin /Users/mireille.", {"tkoval", "mireille"}),
        ("ssh -p 22 tkoval@nas uptime", {"tkoval"}),
        ("ok\ntkoval@birchbook:~/src$ ls", {"tkoval", "birchbook"}),
        ("uid=1000(tkoval) gid=1000", {"tkoval"}),
        ("PATH=/bin\nUSER=tkoval", {"tkoval"}),
        ("https://shop.example/home/offers and npm i react@latest, DB_USER=shop", set()),
    ],
)
def test_logins_give_themselves_away(text, logins, stored):
    assert set(logins_in(stored(text))) == logins
