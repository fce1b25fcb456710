import pytest

from checks.core.redaction import REDACTED, part_of, redact, unmarked
from checks.core.secrets import find_secrets
from checks.core.text import excerpt, safe_block, safe_line
from tests.support.secrets import generated, traces

SECRET = generated(1, 36)
KEY_BLOCK = "-----BEGIN RSA {0}-----\n@@\n@@\nAb==\n-----END RSA {0}-----".format("PRIVATE KEY")
FORMS = {
    "postgres://admin:@@@db/app": "password in a URL",
    "redis://:a/@@@db:6379": "password in a URL",
    "https://@@@example.org/a.git": "token in a URL",
    "https://@@:x-oauth-basic@example.org": "token in a URL",
    "https://example.org/?a=1&access_token=@@&b=2": "credential",
    "https://example.org/?sig=@@": "credential",
    "https://hooks.slack.com/services/T0/B0/@@": "webhook address",
    "export STRIPE_KEY=@@": "credential",
    "API_KEY_PROD='@@'": "credential",
    "Server=db;Pwd=@@;Port=1": "password",
    "  db_password: @@": "password",
    "**Token:** `@@`": "credential",
    '{"clientSecret": "@@"}': "credential",
    '"{\\"apiKey\\":\\"@@\\"}"': "credential",
    "run --api-key @@ --quiet": "credential",
    '["--token", "@@"]': "credential",
    "curl -u admin:@@ host": "password",
    "mysql -u root -p@@ shop": "password",
    "sshpass -p '@@' ssh host": "password",
    "ENV API_TOKEN @@": "credential",
    "machine host login me password @@": "password",
    "The admin password is @@.": "password",
    "Authorization: Basic @@": "authorization header",
    "Send Bearer @@ along.": "authorization header",
    "Use ghp_@@.": "GitHub token",
    "KEY=sk-ant-api03-@@": "Anthropic key",
    "(xoxb-@@)": "Slack token",
    "eyJ@@.eyJ@@.@@": "JSON web token",
    KEY_BLOCK: "private key",
    KEY_BLOCK.replace("\n", "\\n"): "private key",
    KEY_BLOCK.replace("\n", "\n+"): "private key",
    "TOKEN=" + "@@" * 200: "credential",
}


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form[:40])
def test_a_secret_is_named_by_its_kind_and_hidden_wherever_it_is_cut(form):
    text = form.replace("@@", SECRET)
    assert [found.kind for found in find_secrets(text)] == [FORMS[form]]
    assert traces(SECRET, hidden := safe_block(text)) == []
    assert redact(hidden) == hidden
    line = " ".join(text.split())
    for cut in range(20, min(len(line), 150), 3):
        assert traces(SECRET, safe_line(line, cut)) == []
        assert traces(SECRET, safe_line(f"It says '{excerpt(text, cut)}'.")) == []
        assert traces(SECRET, safe_line(part_of(line, cut, cut + 30))) == []
        assert unmarked(excerpt(text, cut)) == f"{line[: cut - 1]}…"


@pytest.mark.parametrize(
    "text",
    [
        "PASSWORD=@@",
        "qpdf --password=@@",
        "password: @@",
        '"password": "@@"',
        "API_KEY=@@",
        "mysql://root:@@@db",
    ],
)
@pytest.mark.parametrize("value", ["hunter", "super-secret-value", "$ecret123", "p@ss!9"])
def test_a_value_that_a_person_chose_is_hidden_and_the_rest_stays(text, value):
    assert redact(text.replace("@@", value)) == text.replace("@@", REDACTED)


@pytest.mark.parametrize(
    "text",
    [
        "TOKEN=${TOKEN} KEY=$API_KEY password: <password> secret: ${{ secrets.NPM }}",
        "mysql -u root -p shop; docker run mysql -p3306:3306; sshpass -f file ssh -p 22 host",
        "The token is base64url, the password is required, and API_KEY holds the secret sha256sum",
        "API_KEY=your-api-key-here GITHUB_TOKEN=ghp_... Authorization: Bearer YOUR_TOKEN",
        "postgres://user:${PASSWORD}@db postgres://user:password@db ssh://git@example.org",
        "http://localhost:8080/@scope/name and https://example.org/@someone",
        "tokens: 1,200; max_resident_tokens: 12000; 1 token: docs/a.md; src/auth:120",
        "Auth: the token is read once. The secret: keep it short. Use bearer authentication.",
        "token = os.environ['TOKEN']; Client(api_key=api_key); password: string",
        "id-token: write; persist-credentials: false; --token-file ~/.token; --token flag",
        "SSH_KEY=~/.ssh/id_ed25519 npm run auth:login task-runner-for-all-of-the-builds",
        "sha256:" + "0123456789abcdef" * 4,
    ],
)
def test_placeholders_prose_code_and_paths_stay(text):
    assert redact(text) == text
