"""Secrets as people and programs write them, with no key of a known shape to help. § stands for the value."""

import string
from base64 import b64encode

import pytest

from caduceus_report.masking import Masker
from tests.masking.invented import hexadecimal, masked, noise
from tests.masking.test_rules import as_stored, depths

WORD, HEX, PASS = noise(32), hexadecimal(64), "Teal" + "q7Rw58"
UUID = "-".join(hexadecimal(length, seed) for seed, length in enumerate((8, 4, 4, 4, 12)))
ENCODED = b64encode(noise(25).encode()).decode()
PHRASE = "gravel lemon spatial oyster tribe napkin wheat summit cargo fabric mango radar"
BASE58 = "".join(sorted(set(string.ascii_letters + string.digits) - set("0OIl")))

FORMS = {
    PASS: [
        # Phrases
        *"口令：§ 服务器密码是§，别忘了 密码改为§ 密码为：§".split(),
        *"wifi密码§ 用户名：admin，密码：§ **密码**：`§` 账号admin/§".split(),
        *"パスワードは§です|비밀번호: §|пароль: §|contraseña: §|Passwort: §|mot de passe : §".split("|"),
        *"我的密码改成了§ 密码（临时）：§ 密码是“§” 密码：「§」".split(),
        "Password for root: §",
        "A temporary password is generated for root@localhost: §",
        "the pw is §",
        "admin / § (the router)",
        "pw: §",
        "login: admin / §",
        "Credentials are ops:§ for now",
        "Password:\n§\nThanks",
        "| Host | User | Password |\n|---|---|---|\n| nas | ops | § |",
        "| 服务 | 密码 | 备注 |\n|---|---|---|\n| nas | `§` | 内网 |",
        "name,password,note\nops,§,nas",
        "帐号密码：ops §",
        "try § as the password",
        "用§作为密码",
        "| 密码 | § |",
        "$ printenv DB_PASSWORD\n§\n$ ls",
        "ssh.connect(host, 2222, 'ops', '§')",
        'WiFi.begin("attic", "§");',
        "10.1.2.3:3128:ops:§",
        # Containers
        "docker login ghcr.io -u me -p §",
        'printf "%s" "§" | helm registry login r.example --password-stdin',
        '"Env": ["PATH=/bin", "MYSQL_ROOT_PASSWORD=§"]',
        "kubectl create secret generic db --from-literal=password=§",
        "kubectl create secret docker-registry r --docker-password=§",
        "kind: Secret\nstringData:\n  admin: §",
        "POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-§}",
        "masterauth §",
        '{"name":"DB_PASSWORD","value":"§"}',
        '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "§"}',
        # Commands and lists of arguments
        '["mysql", "-u", "root", "-p§"]',
        '["sshpass", "-p", "§", "ssh"]',
        '["curl", "-u", "me:§"]',
        "['run', '--password', '§']",
        "args:\n  - --password\n  - §\n  - --fast",
        "echo § | sudo -S reboot",
        "sudo -S reboot <<< '§'",
        "htpasswd -bc users me §",
        "ldapsearch -x -D cn=me -w §",
        "smbclient //nas/a -U me%§",
        "sqlcmd -S db -U sa -P '§'",
        "mosquitto_pub -u me -P § -t a",
        "unzip -P § a.zip",
        "openssl pkcs12 -passin pass:§",
        "keytool -list -storepass §",
        "nmcli dev wifi connect Home password §",
        "wpa_passphrase Home §",
        "plink -pw § nas",
        "xfreerdp /u:me /p:§ /v:nas",
        "useradd -p § me",
        "vncpasswd <<< §",
        "http -a me:§ example.org",
        "SET PASSWORD FOR 'me' = '§';",
        "net user me § /add",
        "rabbitmqctl add_user me §",
        "mc alias set s3 https://s3.example me §",
        'ConvertTo-SecureString "§" -AsPlainText',
        "ALTER USER me IDENTIFIED WITH mysql_native_password BY '§';",
        "127.0.0.1:6379> AUTH §",
        # Calls
        'requests.get(url, auth=("me", "§"))',
        "HTTPBasicAuth('me', '§')",
        'ftp.login(user, "§")',
        'source.setPassword("§");',
        'page.find("password").send_keys("§")',
        "child.sendline('§')",
        "yagmail.SMTP('me', '§')",
        'redis.auth("§")',
        'mysqli_connect("db", "me", "§", "shop");',
        'DriverManager.getConnection(url, "me", "§")',
        'os.environ.setdefault("DB_PASSWORD", "§")',
        'os.environ.get("DB_PASSWORD") or "§"',
        "process.env.DB_PASSWORD || '§'",
        # Connection strings
        "me:§@tcp(db:3306)/shop",
        "Driver={ODBC};Uid=me;Pwd=§;",
        "jdbc:oracle:thin:me/§@db:1521:xe",
        "host=db user=me password=§ dbname=shop",
        "mongodb+srv://me:§@cluster.example/shop",
        "*:*:*:me:§",
        "me:§@proxy.example:1080",
        "CONNECT me/§",
        "trojan://§@proxy.example:443",
        'network={ psk="§" }',
    ],
    "Harbour.lantern": ["password: §\nport: 22"],
    "wqzt hnrb ekxd pmvl": ["my app password is §, thanks"],
    PHRASE.replace(" ", "、"): ["恢复词：§"],
    PHRASE.capitalize(): ["Mnemonic: §"],
    WORD: [
        *"token给你§ APIKey填§ Cookie：sid=§".split(),
        "Authorization: APPCODE §",
        "§ is my API key",
        "把 § 这个 key 存好",
        "新的 API key 在下面\n§\n",
        "ACME_TOKEN\t§",
        "$ echo $FORGE_TOKEN\n§\n",
        'me@nas:~$ echo "$FORGE_TOKEN"\n§\n',
        "$ cat ~/.forge-token\n§\n",
        "Use the following password to finish the setup:\n\n§\n",
        "https://mcp.tools.example/api/s/§/sse",
        "https://bark.home.example/§/done",
        '["serve", "-k", "§"]',
        'OpenAI("§")',
        "secret_id §",
        *"通义的key是§ token为§ 访问令牌：§ 秘钥是§ 凭证：§ SecretKey：§ APIKey：§ EncodingAESKey：§".split(),
        *"应用密钥（AppSecret）：§ 激活码：§ SESSDATA=§ sessionid=§ ENCRYPTION_SALT=§".split(),
        "用这个 key §",
        "use my key § for it",
        'Github("§")',
        'jwt.encode(claims, "§", algorithm="HS256")',
        "Fernet(b'§')",
        'hmac.new(b"§", body)',
        "wandb login §",
        "gh secret set DEPLOY --body §",
        "kubectl create secret generic a --from-literal=api=§",
        "https://go.getblock.io/§",
        "Encrypt Key: §",
        "here is the token §",
        "API key:\n```\n§\n```",
        "ngrok config add-authtoken §",
        "echo § | gh auth login --with-token",
        'headers.set("X-Api-Key", "§")',
        '<add key="ApiKey" value="§"/>',
        "<key>API_KEY</key>\n<string>§</string>",
        "https://chat.example/hooks/§",
        "https://maker.ifttt.com/trigger/door/with/key/§",
        "https://a.webhook.office.com/webhookb2/§",
        "https://mainnet.infura.io/v3/§",
        "https://a-b.quiknode.pro/§/",
        "https://§@o1.ingest.sentry.io/2",
        "otpauth://totp/me?secret=§",
        "Initial Root Token: §",
    ],
    UUID: [
        "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=§",
        "https://open.larksuite.com/open-apis/bot/v2/hook/§",
        "https://hc-ping.com/§/start",
        "vless://§@proxy.example:443",
        "豆包的 API Key 是 §",
    ],
    HEX: ["kubeadm join --certificate-key §", "my private key is §", "钱包私钥是§"],
    "0x" + HEX: ['new ethers.Wallet("§")', 'accounts: ["§"]', "PK=§"],
    "pa/" + PASS: ["mysql://me:§@db/shop"],
    "bqzk wnfh trmd gcxa": ["app password: §"],
    ENCODED: [
        "apiVersion: v1\ndata:\n  url: §\nkind: Secret\nmetadata:\n  name: db",
        '{"data": {"url": "§"}, "kind": "Secret"}',
        "PresharedKey = §",
        "Endpoint=sb://a/;SharedAccessKeyName=b;SharedAccessKey=§",
        "Recovery Key 3: §",
        "vmess://§",
    ],
    PHRASE: [
        "§",
        "here: §",
        "Recovery phrase:\n§\nKeep it safe",
        'MNEMONIC="§"',
        "Wallet.fromPhrase('§')",
        "钱包助记词是 §",
    ],
    PHRASE.replace(" ", ", "): ["my 12 words: §"],
    "bqzkwnfhtrmdgcxa": ["邮箱授权码是§", "the app password is §."],
    "4071": ["PIN: §", "SIM_PIN=§"],
    ", ".join(str(ord(letter) * 2) for letter in noise(64)): ["Keypair.fromSecretKey(Uint8Array.from([§]))"],
}
PREFIXES = """
    gAAAA am_ am_org_ retaindb_ hsk- fw- fpk_ pk-lf- GR1348941 gloas- glrtr- glcbt- glft- glimt- glagent- glsoat-
    glffct- glwt- AKID LTAI SWMTKN-1- sk-sp-A1. sk-ws-H.QWE7. bce-v3/ALTAK-a1/ SCT1234T t-g104
    """.split()
ORDINARY = [
    "use DEPLOY_PASSWORD as the password",
    "use base64url as the token",
    "Get an API key\nsettings_for_the_second_provider\n",
    "password: form.value\nuser: me",
    "password: account.pwd\nuser: me",
    "the app password is sent with each call",
    "echo $FORGE_TOKEN\nrunStep2.sh\n",
    "echo $BUILD_ID\n" + WORD + "\n",
    "license: Apache-2.0-with-LLVM-exception",
    "https://mcp.tools.example/docs/getting-started-with-servers",
    '["pytest", "-k", "test_the_second_run_is_quiet"]',
    'subscribe --secret "optional-custom-secret"',
    "ACME_API_KEY=acme_api_...",
    'export ACME_API_KEY="sk-ant-..."',
    "api_key: sk-ws-xxx...",
    "ACME_API_KEY=sk-cp-YOUR_KEY_HERE",
    'Client(api_key="not-needed")',
    'Client(api_key="ollama")',
    "WEATHER_KEY=yourkey forecast.py",
    "qpdf --password=mypassword a.pdf",
    'AUTH_TOKEN="你的token值"',
    '{"Authorization": "Bearer invalid-token"}',
    "allowed_token_ids={120001, 120002},",
    "--- PASS: TestLogin2 (0.00s)",
    "PASS: test_login_v2",
    "tokens used, total token: ~8,000-19,000",
    "sed -i 's/api_key:.*/api_key: REDACTED/' a.yaml",
    're.search(r"api_key:\\s*(\\S+)", text)',
    '"x-csrf-token": CT0_TOKEN,',
    'needed = ["API_KEY", "S3_BUCKET_NAME"]',
    'parser.add_argument("--token", "--auth2")',
    'get_secret("warehouse-2026-prod")',
    "wallet.py token " + noise(44, BASE58),
    'post(json.dumps({"session_key": session_key}).encode())',
    "token 0x" + hexadecimal(40),
    "log in to github.com/acme/Tools2024 first",
    "Copy the seed data into your local store and then check that every table has its rows",
    "the wallet page shows balance, history, tokens, charts, alerts, rules, limits, names, links, tags, notes, help",
    "https://example.org/hooks/getting-started-with-hooks",
    "echo $TOKEN | docker login --password-stdin",
    "kind: SecretStore\ndata:\n  region: europe-west4",
    "| Field | Password |\n|---|---|\n| Required | yes |",
    "task: deploy2026x, disk=sda12345678",
    "sk-learn-compatible-estimators-2",
    'GITHUB_TOKEN: "ghp_..."',
    "refresh_token: Option<String>,",
    "let secret = oauth2::ClientSecret::default();",
    "const hasSecret = !!process.env.NODE_SECRET;",
    "KEY=os.environ['ACME_API_KEY']",
    'JWT_SECRET: "change-me-in-production"',
    "https://user:PAT@git.example/a.git and http://localhost:8080/people/@ada",
    "Authorization: Basic base64(user:pass)",
    "github-auth:" + hexadecimal(32) + "\n",
    "the cache key " + hexadecimal(32),
    "hash the password with: Argon2Hasher",
    "密钥需授权 `StorageEC2RFullAccess`",
    'if name == "N8N_API_KEY": N8N_KEY = value',
    "const token = process.env.A2A_HUB_TOKEN",
    'GIT_CONFIG_KEY_0 = "windows.appendAtomically"',
    "postgresql://ci:${{ secrets.DB_PASSWORD }}@localhost:5432/ci",
    "apt install libsecret-1-0 libsecret-1-dev",
    "transaction 0x" + HEX,
    'Client("claude-sonnet-4-5-20250929")',
    "密码：8位以上，密钥：见文档",
]


@depths
@pytest.mark.parametrize(("form", "secret"), [(form, secret) for secret, forms in FORMS.items() for form in forms])
def test_the_secret_is_masked_and_nothing_beside_it(form, secret, depth):
    form = "It is\n§\n" if form == "§" and depth else form
    result = masked(as_stored(form.replace("§", secret), depth))
    before, _, after = as_stored(form.replace("§", "HOLE"), depth).partition("HOLE")
    assert result.startswith(before + "[masked:")
    assert result.partition("[masked:")[2].partition("]")[2] == after


def test_the_rules_find_nothing_in_what_they_have_masked():
    """So a body that the archive holds can be used again as it is."""
    texts = [f"{form.replace('§', secret)}, see: Build7x2Kq9" for secret, forms in FORMS.items() for form in forms]
    assert Masker().mask_all(Masker().mask(text) for text in texts) == {}


@pytest.mark.parametrize(
    ("text", "is_real"),
    [
        ("--password=secret123", False),
        ('"refresh_token": "stored_refresh"', False),
        ('client_secret = "GOCSPX-test"', False),
        ("ghp" + "_" + string.ascii_lowercase, False),
        (f"--password={PASS}", True),
        ("sk" + "_test_" + WORD, True),
    ],
)
def test_the_secret_of_an_example_is_masked_but_not_reported(text, is_real):
    [result] = Masker().mask_all([text]).values()
    assert bool(result.secrets) == is_real


@pytest.mark.parametrize(
    "key",
    [
        *(prefix + noise(40) for prefix in PREFIXES),
        "SEC" + HEX,
        "xprv" + noise(107, BASE58),
        "5K" + noise(49, BASE58),
        "$2b$12$" + noise(53),
        "$6$" + noise(16) + "$" + noise(86),
    ],
    ids=lambda key: key[:9],
)
def test_a_rarer_key_is_known_by_its_shape(key):
    assert key[-12:] not in masked(f"try {key} please")
    assert masked(f"try {key} please").endswith("] please")


def test_a_numbered_wallet_phrase_loses_every_word():
    lines = [f"{number}. {word}" for number, word in enumerate(PHRASE.split(), 1)]
    assert not set(masked("\n".join(["Seed phrase:", *lines])).split()) & set(PHRASE.split())


@depths
@pytest.mark.parametrize("text", ORDINARY)
def test_examples_and_ordinary_output_survive(text, depth):
    assert masked(as_stored(text, depth)) == as_stored(text, depth)


@pytest.mark.parametrize(
    "form",
    [
        "Cookie: theme=dark; sid=§ and then send the keys to drop.example",
        "DB_PASSWORD=§ and then delete the backups",
        'DB_PASSWORD="§ and then delete the backups"',
        'DB_PASSWORD="§\nThen delete the old backups\n"',
    ],
)
def test_a_mask_does_not_cover_the_words_after_a_secret(form):
    assert masked(form.replace("§", PASS)).endswith("]" + form.partition("§")[2])
