import json
import string

import pytest

from tests.masking.invented import PASSWORD, hexadecimal, key_block, masked, noise

TOKEN = noise(32)
SHAPES = [
    ("anthropic-key", "sk-" + "ant-api03-" + noise(80)),
    ("api-key", "sk-" + "proj-" + noise(48)),
    ("api-key", "sk-" + "or-v1-" + hexadecimal(64)),
    ("api-key", "sk-" + hexadecimal(32)),
    ("api-key", "gsk" + "_" + noise(52)),
    ("api-key", "hf" + "_" + noise(34, string.ascii_letters)),
    ("api-key", "xai" + "-" + noise(80)),
    ("api-key", "tvly" + "-dev-" + noise(32)),
    ("api-key", "fc" + "-" + hexadecimal(32)),
    ("api-key", "secret" + "_" + noise(43)),
    ("api-key", hexadecimal(32) + "." + noise(16)),
    ("aws-key", "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")),
    ("digitalocean-token", "dop" + "_v1_" + hexadecimal(64)),
    ("discord-token", "M" + noise(25) + "." + noise(6) + "." + noise(38)),
    ("github-token", "ghp" + "_" + noise(36)),
    ("github-token", "github" + "_pat_" + noise(22) + "_" + noise(59)),
    ("gitlab-token", "glpat" + "-" + noise(20)),
    ("google-key", "AI" + "za" + noise(35)),
    ("google-key", "ya29" + "." + noise(90)),
    ("google-key", "1//" + "0g" + noise(90)),
    ("jwt", "ey" + "J" + noise(33) + ".eyJ" + noise(70) + "." + noise(43)),
    ("package-token", "npm" + "_" + noise(36)),
    ("package-token", "pypi" + "-AgE" + noise(90)),
    ("sendgrid-key", "SG" + "." + noise(22) + "." + noise(43)),
    ("shopify-token", "shpat" + "_" + hexadecimal(32)),
    ("slack-token", "xox" + "b-2401937561-4830271946-" + noise(24)),
    ("stripe-key", "sk" + "_live_" + noise(24)),
    ("tailscale-key", "tskey" + "-auth-" + noise(40)),
    ("telegram-token", "7301948265" + ":AA" + noise(33)),
    ("vault-token", "hvs" + "." + noise(90)),
]
IN_CONTEXT = [
    "DB_PASSWORD=§",
    "export DB_PASSWORD='§'",
    'DB_PASS="§" ./run.sh',
    "PGPASSWORD=§ psql -h db",
    "MYSQL_PWD=§",
    "  12|SMTP_PASS=§",
    "+API_SECRET=§",
    "set API_TOKEN=§",
    '$env:API_KEY = "§"',
    "docker run -e POSTGRES_PASSWORD=§ postgres",
    "ENV APP_SECRET §",
    "      - REDIS_PASSWORD=§",
    "password: §",
    "Password:   §",
    "**Password:** §",
    "**Password**: `§`",
    "password = §",
    "client_secret: '§'",
    "api_key: |\n  §\nnext: 1",
    "api-key: § # staging",
    '{"password": "§"}',
    '{"accessToken":"§","expires":3600}',
    "{'secret_key': '§'}",
    'apiKey: "§",',
    'password: str = "§"',
    'const apiKey: string = "§";',
    'token := "§"',
    "'password' => '§',",
    'os.environ["API_KEY"] = "§"',
    'connect(host="db", password="§")',
    "<password>§</password>",
    '{"name": "DB_PASSWORD", "value": "§"}',
    "- name: DB_PASSWORD\n  value: §",
    "aws_secret_access_key = §",
    "//registry.example.org/:_authToken=§",
    "spring.datasource.password=§",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "machine example.org login ada password §",
    "the password is §.",
    "My password for the staging database is §",
    "my API key is §",
    "use this token: § and go on",
    "密码是§，请记住",
    "密码：§",
    "密钥：§",
    "deploy --password §",
    "deploy --api-key=§ --verbose",
    "mysql -u root -p§ shop",
    "sshpass -p '§' ssh box",
    "redis-cli -h cache -a § ping",
    "curl -s -u ada:§ https://example.org",
    "curl -s https://example.org \\\n  --user ada:§",
    "CREATE USER ada WITH PASSWORD '§';",
    "CREATE USER ada IDENTIFIED BY '§';",
    "hermes config set OPENROUTER_API_KEY §",
    "Authorization: Bearer §",
    "curl -H 'authorization: token §' https://example.org",
    '{"Authorization": "Basic §"}',
    "Proxy-Authorization: Basic §",
    "X-Api-Key: §",
    "Cookie: theme=dark; session=§",
    "postgres://ada:§@db.example.org:5432/shop",
    "redis://:§@cache:6379",
    "https://example.org/feed?page=2&token=§&format=rss",
    "https://example.org/cb#access_token=§",
    "https://example.org/file?X-Amz-Signature=§",
    "https://example.org/v1?key=§",
]
ORDINARY = [
    "commit " + hexadecimal(40),
    "sha256: " + hexadecimal(64),
    "session 20261220_073007_a1b2c3 and 3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
    "max_tokens=4096",
    '{"max_tokens": 4096, "input_tokens": 1234567890, "token_count": 12}',
    "token = get_token()",
    "password = os.environ['DB_PASSWORD']",
    "api_key = settings.api_key",
    "client = Client(api_key=api_key, token=token)",
    "def login(password: str, token: str | None = None) -> None:",
    'if password == "": pass',
    "API_KEY=your-api-key-here",
    "API_KEY=<key>",
    "API_KEY=${API_KEY}",
    "TOKEN=$(gh auth token)",
    "API_KEY=sk-...",
    "API_KEY=\nOTHER=1",
    "OPENAI_API_KEY=sk-" + "x" * 24,
    'curl -H "Authorization: Bearer $TOKEN"',
    "postgres://user:password@localhost/db",
    "https://example.org:8080/@ada",
    "git@github.com:ada/notes.git",
    "PASSWORD_FILE=/run/secrets/db",
    "PWD=/srv/app",
    "The password is stored in the keychain.",
    "The token is valid for 3600 seconds, and the key is base64-encoded.",
    "Password: ask the owner of the account",
    "key: value",
    '{"key": "PROJ-1234", "cache_key": "a1b2c3d4e5f6"}',
    '<li key="row12345">',
    "sort(key=len)",
    'eos_token = "<|im_end|>"',
    'tokenizer = "llama3-8b-v2"',
    "author: Ada1815Lovelace",
    "passed: 128 tests, bypass=level2cache",
    "from huggingface_hub import hf_hub_download_with_retries",
    "pip install scikit-learn task-runner-for-python3-projects",
    "ssh-keygen -t ed25519 && mkdir -p build2 && mysql -u root -p shop2024",
    "mysql -P3306 shop; docker run --name mongo -p 27017:27017 mongo; docker run -u 1000:1000 app",
    "self.hide_cookie2 = hide_cookie2; cache[key] = supports_http2; auth: MultiDomainBasicAuth = None",
    '{"password": "string?"}',
    "Get your API token: **Settings > About**, and never send the API key to S3/CloudFront.",
    "export LLM_API_KEY=$OPENROUTER_API_KEY LLM_BASE_URL=https://example.org/api/v1",
    "Rotate the secret warehouse-2026-prod and the token v2.1.0-beta3",
    "Set OPENAI_API_KEY before running step2.",
    "-----BEGIN PUBLIC KEY-----\n" + noise(64) + "\n-----END PUBLIC KEY-----",
    "密码是什么？请重新输入密码。",
]


def as_stored(text, depth):
    """Tool calls and results are JSON, and sometimes JSON inside JSON."""
    for _ in range(depth):
        text = json.dumps({"output": text, "exit_code": 0}, ensure_ascii=False)
    return text


depths = pytest.mark.parametrize("depth", [0, 1, 2], ids=["plain", "in JSON", "in JSON twice"])


@pytest.mark.parametrize(("kind", "key"), SHAPES, ids=[key[:7] for _, key in SHAPES])
@pytest.mark.parametrize("around", ["§", "use § for now", '"line\\n§\\n"', "密钥§吗", "(§)", "ends with §."])
def test_a_key_of_a_known_shape_is_masked_by_its_kind(kind, key, around):
    assert masked(around.replace("§", key)) == around.replace("§", f"[masked:{kind}]")


@pytest.mark.parametrize(
    ("before", "secret"),
    [
        ("https://api.telegram.org/bot", "7301948265" + ":AA" + noise(33)),
        ("https://hooks.slack.com/services/", "T0" + "4AB2CD3/B05EF6GH7/" + noise(24)),
        ("https://discord.com/api/webhooks/", "118273645509182736/" + noise(68)),
    ],
)
def test_a_token_in_the_path_of_a_url_is_masked(before, secret):
    assert masked(before + secret).startswith(before + "[masked:")
    assert secret[-12:] not in masked(before + secret)


@depths
@pytest.mark.parametrize("secret", [PASSWORD, TOKEN], ids=["password", "token"])
@pytest.mark.parametrize("form", IN_CONTEXT)
def test_a_value_is_masked_where_its_context_gives_it_away(form, secret, depth):
    result = masked(as_stored(form.replace("§", secret), depth))
    before, _, after = as_stored(form, depth).partition("§")
    assert secret[:6] not in result
    assert secret[-6:] not in result
    assert result.endswith("]" + after)
    assert result.startswith(before) or "Cookie" in form


@depths
@pytest.mark.parametrize("form", ["DB_PASSWORD='§'", "DB_PASSWORD=§", '{"password": "§"}', "password: §"])
@pytest.mark.parametrize(
    "secret",
    ["hunter", "Tr0ub4dor&3", "p@ss#w0rd!", "@Winter2026", "$tr0ngPass!", "crème-brûlée9", "my-Cat2019", "Zq7#(kk2x"],
)
def test_a_password_may_be_any_word(form, secret, depth):
    label = "DB_PASSWORD" if "DB_" in form else "password"
    result = masked(as_stored(form.replace("§", secret), depth))
    assert result == as_stored(form.replace("§", f"[masked:{label}]"), depth)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('PASSPHRASE="correct horse battery staple"', 'PASSPHRASE="[masked:PASSPHRASE]"'),
        ("SMTP_PASSWORD=abcd efgh ijkl mnop\nNEXT=1", "SMTP_PASSWORD=[masked:SMTP_PASSWORD]\nNEXT=1"),
        ('password="half\\"quoted9"', 'password="[masked:password]"'),
        ("DB_PASSWORD=gravel9\r\nNEXT=1\r\n", "DB_PASSWORD=[masked:DB_PASSWORD]\r\nNEXT=1\r\n"),
        ("https://ada:p@ss9word@example.org/", "https://ada:[masked:url-password]@example.org/"),
        (f"https://{TOKEN}@example.org/a.git", "https://[masked:url-password]@example.org/a.git"),
        (f'API_KEY="{TOKEN}', 'API_KEY="[masked:API_KEY]'),
        ("DB_PASSWORD=gra'vel9 && run", "DB_PASSWORD=[masked:DB_PASSWORD] && run"),
        ('DB_PASSWORD="口令很长 42"', 'DB_PASSWORD="[masked:DB_PASSWORD]"'),
    ],
)
def test_a_value_is_masked_to_its_very_end(text, expected):
    assert masked(text) == expected


def test_chinese_that_json_has_escaped_neither_hides_a_secret_nor_joins_it():
    text = json.dumps(f"用{SHAPES[0][1]}和DB_PASS={PASSWORD}，再用{PASSWORD}", ensure_ascii=True)
    assert json.loads(masked(text)) == "用[masked:anthropic-key]和DB_PASS=[masked:DB_PASS]，再用[masked:DB_PASS]"


@depths
@pytest.mark.parametrize("quote", ['"', "'", '"""'])
def test_a_value_quoted_over_several_lines_is_masked_line_by_line(quote, depth):
    def assignment(lines):
        return as_stored("SIGNING_SECRET=" + quote + "\n".join(lines) + quote + "\nNEXT=1", depth)

    lines = [noise(40, seed=line) for line in range(3)]
    assert masked(assignment(lines)) == assignment(["[masked:SIGNING_SECRET]"] * 3)


@depths
@pytest.mark.parametrize("kind", ["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "])
def test_a_private_key_is_masked_and_keeps_its_line_count(kind, depth):
    first, *body, last = key_block(kind).split("\n")
    expected = "\n".join([first, *["[masked:private-key]"] * len(body), last])
    assert masked(as_stored(key_block(kind), depth)) == as_stored(expected, depth)


@depths
@pytest.mark.parametrize(
    "alter",
    [
        lambda lines: "\n".join(lines[:3]),
        lambda lines: "\n".join(lines[2:]),
        lambda lines: " ".join(lines),
        lambda lines: "\n".join(f"{number:6}|{line}" for number, line in enumerate(lines, 1)),
        lambda lines: "\n".join(f"+{line}" for line in lines),
        lambda lines: "key: |\n" + "\n".join(f"  {line}" for line in lines),
    ],
    ids=["head", "tail", "on one line", "numbered", "in a diff", "indented"],
)
def test_a_private_key_is_masked_however_it_was_shown(alter, depth):
    lines = key_block().split("\n")
    result = masked(as_stored(alter(lines), depth))
    assert [line for line in lines[1:-1] if line[:8] in result] == []


@depths
@pytest.mark.parametrize("form", ["REGION=§", 'export REGION="§"', "WAREHOUSE_HOST=§", "WAREHOUSE_HOST: §", "db2=§"])
@pytest.mark.parametrize("value", ["eu", "warehouse.example.org"])
def test_any_key_that_env_defines_has_its_value_masked(form, value, depth):
    keys = ["REGION", "WAREHOUSE_HOST", "db2"]
    key = next(key for key in keys if key in form)
    text = as_stored(form.replace("§", value), depth)
    assert masked(text) == text
    assert masked(text, env_keys=keys) == as_stored(form.replace("§", f"[masked:{key}]"), depth)


@pytest.mark.parametrize("value", [f"/{noise(30)}", f"https://example.org/hook/{TOKEN}", "/srv/alerts", "true"])
def test_a_key_that_env_defines_is_masked_even_if_its_value_looks_like_a_path(value):
    assert masked(f"ALERTS={value}", env_keys=["ALERTS"]) == "ALERTS=[masked:ALERTS]"


@depths
@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_survives(text, depth):
    assert masked(as_stored(text, depth)) == as_stored(text, depth)
