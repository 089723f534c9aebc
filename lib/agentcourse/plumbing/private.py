"""What counts as a secret. This one list serves an agent's file tools and the sources of research."""

import re
from fnmatch import translate
from pathlib import PurePath

from agentcourse.plumbing.settings import redact

FOLDERS = (".agent", ".git", ".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", "gcloud", ".password-store")
SETTINGS = (".env", ".env[-_.]*", "*.env", "*.env.*", ".envrc", ".dev.vars", "*.tfvars", "*.tfstate", "*.tfstate.*")
LOGINS = ("[._]netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".s3cfg", "kubeconfig", ".*_history")
KEYS = ("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk")
STORES = ("*.jks", "*.keystore", "*.kdbx", "client_secret*.json", "service?account*.json")
# Data files and folders only: passwords.md and tokens.py are about secrets, and do not hold them.
DATA = r"(.*[-_.])?(secrets?|credentials?|passwords?|tokens?|api.?keys?)(\.(json|ya?ml|toml|ini|cfg|csv|txt))?\Z"
NAME = re.compile("|".join([*map(translate, FOLDERS + SETTINGS + LOGINS + KEYS + STORES), DATA]))
COPY = re.compile(r"(\.(bak|backup|old|orig|save|gz)|~|[. ])+\Z")  # Windows ignores a last dot or space

PRIVATE_KEY = r'-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[^"]{0,20000}?-----END [A-Z ]*-----|(?:[\w\s+/=]|\\n)*)'
PREFIX = r"sk-|[sr]k_live_|gh[opsu]_|github_pat_|glpat-|hf_|gsk_|AIza|AKIA|ASIA|xox[abps]-"
RANDOM = r"(?=[\w-]{0,200}?[A-Za-z0-9]{16})"  # sk-learn-for-beginners is no key
SHAPE = re.compile(rf"{PRIVATE_KEY}|(?:\b|(?<=\\[nt]))(?:{PREFIX}){RANDOM}[\w-]+", re.ASCII)


def is_private(path: PurePath) -> bool:
    """Whether any part of a relative path names a file or folder that holds secrets, or a backup of one."""
    return any(NAME.match(COPY.sub("", part.lower())) for part in path.parts)


def hide_secrets(text: str) -> str:
    """Blank out the keys that are set here, and anything that has the shape of a key."""
    return SHAPE.sub("[secret removed]", redact(text))
